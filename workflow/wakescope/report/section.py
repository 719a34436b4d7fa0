"""One part of a report. A stage says what to show; every piece of text stays text on the page."""

import html
from itertools import chain, count
from pathlib import Path
from typing import Any

import polars as pl
from matplotlib.figure import Figure

from wakescope.report.page import templates
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import write_record

MAX_TABLE_ROWS = 400
# Figures are drawn finer than they are shown, to stay sharp on a dense screen.
DRAWN_DPI, SHOWN_DPI = 150, 100


class Section:
    def __init__(self, title: str, *, simulated: bool) -> None:
        self.title = title
        self.simulated = simulated
        self.findings: list[str] = []
        self.blocks: list[dict[str, Any]] = []
        self._figures: dict[str, Figure] = {}

    def finding(self, sentence: str) -> None:
        """A result in plain words, for the top of the page."""
        self.findings.append(sentence)

    def heading(self, title: str) -> None:
        self.blocks.append({"kind": "heading", "text": title})

    def text(self, paragraph: str, *, warning: bool = False) -> None:
        self.blocks.append({"kind": "text", "text": paragraph, "warning": warning})

    def table(self, name: str, table: pl.DataFrame, caption: str, *, folded: bool = False) -> None:
        """Column names are shown as they are. A folded table opens on a click."""
        if table.height > MAX_TABLE_ROWS:
            caption += f" The first {MAX_TABLE_ROWS} of {table.height:,} rows."
        self.blocks.append(
            {
                "kind": "table",
                "name": self._unused(name),
                "caption": self._marked(caption),
                "folded": folded,
                "columns": table.columns,
                "numeric": [_is_numeric(column) for column in table],
                "rows": [
                    [_cell(column, value) for column, value in row.items()]
                    for row in table.head(MAX_TABLE_ROWS).iter_rows(named=True)
                ],
            }
        )

    def figure(self, name: str, figure: Figure, caption: str, *, folded: bool = False) -> None:
        self._picture(name, figure, {"kind": "figure", "caption": self._marked(caption), "folded": folded})

    def card(self, name: str, title: str, figure: Figure, lines: list[str]) -> None:
        """Cards that follow each other share a grid. The first line stands above the figure."""
        self._picture(name, figure, {"kind": "card", "title": title, "lines": lines})

    def widget(self, template: str, data: dict[str, Any]) -> None:
        """An interactive part: a template in workflow/report that gets `data` and may use plotly.js."""
        self.blocks.append({"kind": "widget", "template": template, "data": data})

    def save(self, folder: str | Path) -> None:
        with atomic_folder(folder) as partial:
            for name, figure in self._figures.items():
                if self.simulated:
                    figure.text(0.998, 0.002, "simulated", ha="right", va="bottom", color="#b34700", weight="bold")
                figure.savefig(partial / f"{name}.png", dpi=DRAWN_DPI)
            for block in self.blocks:
                _write_for_snakemake_report(block, partial)
            record = {"title": self.title, "findings": self.findings, "blocks": self.blocks}
            write_record(record, partial / "section.json")

    def _picture(self, name: str, figure: Figure, block: dict[str, Any]) -> None:
        name = self._unused(name)
        self._figures[name] = figure
        self.blocks.append({**block, "name": name, "width": round(figure.get_figwidth() * SHOWN_DPI)})

    def _unused(self, name: str) -> str:
        """A name becomes a file's, and some disks ignore case."""
        taken = {block["name"].casefold() for block in self.blocks if "name" in block}
        choices = chain([name], (f"{name}_{number}" for number in count(2)))
        return next(choice for choice in choices if choice.casefold() not in taken)

    def _marked(self, caption: str) -> str:
        return f"{caption} (Simulated data.)" if self.simulated else caption


def _write_for_snakemake_report(block: dict[str, Any], folder: Path) -> None:
    """`snakemake --report` takes a file and a caption for each figure and table."""
    if "name" in block:
        caption = block.get("caption") or " ".join([f"{block['title']}.", *block["lines"]])
        (folder / f"{block['name']}.caption").write_text(f"<p>{html.escape(caption)}</p>", encoding="utf-8")
    if block["kind"] == "table":
        page = templates().get_template("table_page.html.j2").render(block=block)
        (folder / f"{block['name']}.html").write_text(page, encoding="utf-8")


def _is_numeric(column: pl.Series) -> bool:
    """Numbers that a section has already written out, such as 28% or 1,140.5, align and sort as numbers too."""
    if column.dtype == pl.String:
        return column.count() > 0 and column.str.contains(r"^(-?[0-9][0-9,]*(\.[0-9]+)?%?|\u2013)$").all()
    return column.dtype.is_numeric()


def _cell(column: str, value: object) -> str:
    if value is None or value != value:
        return "\N{EN DASH}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        is_identifier = any(word in column.lower() for word in ("mmsi", "_id", "year"))
        return str(value) if is_identifier else f"{value:,}"
    if isinstance(value, float):
        return f"{value:.5f}" if column.lower() in ("lon", "lat", "longitude", "latitude") else _number(value)
    return str(value).removesuffix("+00:00")


def _number(value: float) -> str:
    size = abs(value)
    if 1e-9 < size < 0.001:  # a learning rate is not 0; what is smaller still is rounding error
        return f"{value:.1g}"
    return f"{value:,.0f}" if size >= 1000 else f"{value:.1f}" if size >= 100 else f"{value:z.3f}"
