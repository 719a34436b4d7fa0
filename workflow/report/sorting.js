// A click on a column's name sorts its table. Cells without a value stay last.
for (const head of document.querySelectorAll("table.sortable th")) {
  const sort = () => {
    const sign = head.ariaSort === "ascending" ? -1 : 1;
    for (const other of head.parentElement.cells) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    const text = row => row.cells[head.cellIndex].textContent;
    const number = row => parseFloat(text(row).replaceAll(",", ""));
    const order = head.classList.contains("number")
      ? (a, b) => number(a) - number(b)
      : (a, b) => text(a).localeCompare(text(b), "en", {numeric: true});
    const body = head.closest("table").tBodies[0];
    body.append(...[...body.rows].sort((a, b) => (text(a) === "–") - (text(b) === "–") || sign * order(a, b)));
  };
  head.tabIndex = 0;
  head.addEventListener("click", sort);
  head.addEventListener("keydown", event => event.key === "Enter" && sort());
}
