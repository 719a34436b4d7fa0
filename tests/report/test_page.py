import base64
import io
from datetime import UTC, datetime
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest
from PIL import Image

from tests.report.texts import MARKUP
from wakescope.report.page import write_page
from wakescope.report.section import MAX_TABLE_ROWS, Section
from wakescope.report.style import new_figure


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text.strip())


def page_of(folder, *sections, title="A run"):
    for place, section in enumerate(sections):
        section.save(folder / f"part{place}")
    parts = [folder / f"part{place}" for place in range(len(sections))]
    write_page(folder / "report.html", title=title, sections=parts, simulated=sections[0].simulated)
    return Parsed(folder / "report.html")


def figure_titled(title):
    figure, axes = new_figure(size_in=(2, 1))
    axes.set_title(title, in_layout=False)
    return figure


def test_text_stays_text_wherever_a_section_takes_it(tmp_path):
    section = Section(MARKUP, simulated=False)
    section.finding(MARKUP)
    section.heading(MARKUP)
    section.text(MARKUP)
    section.table("table", pl.DataFrame({MARKUP: [MARKUP]}), MARKUP)
    section.figure("figure", figure_titled(MARKUP), MARKUP, folded=True)
    section.card("card", MARKUP, figure_titled(""), [MARKUP, MARKUP])
    page = page_of(tmp_path, section, title=MARKUP)
    assert {text for text in page.texts if "Fähre" in text} == {MARKUP}
    assert page.texts.count(MARKUP) == 16
    assert [attributes["alt"] for tag, attributes in page.tags if tag == "img"] == [MARKUP, MARKUP]
    for side_file in ("table.html", "table.caption", "figure.caption", "card.caption"):
        beside = Parsed(tmp_path / "part0" / side_file)
        assert "b" not in dict(beside.tags) and MARKUP in " ".join(beside.texts)


def test_the_page_opens_with_the_findings_of_all_sections_in_their_order(tmp_path):
    first, second = Section("First", simulated=False), Section("Second", simulated=False)
    first.text("detail")
    first.finding("one")
    second.finding("two")
    texts = page_of(tmp_path, first, second).texts
    assert texts.index("one") < texts.index("two") < texts.index("detail")
    assert not any("simulated" in text.lower() for text in texts if "{" not in text)


def test_simulated_results_are_marked_in_the_title_the_captions_and_the_pictures(tmp_path):
    section, figure = Section("Part", simulated=True), figure_titled("")
    section.figure("figure", figure, "A figure.")
    texts = page_of(tmp_path, section).texts
    assert {"A run (simulated)", "A figure. (Simulated data.)"} <= set(texts)
    assert [text.get_text() for text in figure.texts] == ["simulated"]


def test_two_figures_of_one_name_keep_their_own_pictures(tmp_path):
    section = Section("Part", simulated=False)
    section.figure("chart", figure_titled("one"), "One.")
    section.figure("Chart", figure_titled("two"), "Two.")
    sources = [attributes["src"] for tag, attributes in page_of(tmp_path, section).tags if tag == "img"]
    files = [(tmp_path / f"part0/{name}.png").read_bytes() for name in ("chart", "Chart_2")]
    assert [base64.b64decode(source.partition(",")[2]) for source in sources] == files
    assert files[0] != files[1]


@pytest.mark.parametrize(
    ("column", "value", "shown"),
    [
        ("rows", 1234567, "1,234,567"),
        ("MMSI", 211000001, "211000001"),
        ("score", 0.12345, "0.123"),
        ("score", -1e-17, "0.000"),
        ("score", float("nan"), "\N{EN DASH}"),
        ("learning rate", 0.0003, "0.0003"),
        ("lat", 54.321987, "54.32199"),
        ("start", datetime(2024, 6, 1, 10, 5, tzinfo=UTC), "2024-06-01 10:05:00"),
    ],
)
def test_a_cell_shows_the_digits_that_matter(column, value, shown):
    section = Section("Part", simulated=False)
    section.table("table", pl.DataFrame({column: [value]}), "")
    assert section.blocks[0]["rows"] == [[shown]]


def test_numbers_written_as_text_are_treated_as_numbers():
    section = Section("Part", simulated=False)
    columns = {"share": ["28%", None], "km": ["1,140.5", "-2"], "ship": ["7", "Anna"], "day": ["2024-06-01"] * 2}
    section.table("table", pl.DataFrame(columns), "")
    assert section.blocks[0]["numeric"] == [True, True, False, False]


def test_pictures_too_large_for_the_page_lose_colours_and_keep_their_look(tmp_path, monkeypatch):
    section, (figure, axes) = Section("Part", simulated=False), new_figure(size_in=(3, 3))
    axes.scatter(*np.random.default_rng(0).random((2, 2000)), c=range(2000), s=5)
    section.figure("dots", figure, "Dots.")
    monkeypatch.setattr("wakescope.report.page.FULL_COLOUR_BYTES", 1000)
    shown = base64.b64decode(dict(page_of(tmp_path, section).tags)["img"]["src"].partition(",")[2])
    drawn = (tmp_path / "part0/dots.png").read_bytes()
    assert len(shown) < len(drawn) / 2
    first, second = (np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), float) for png in (shown, drawn))
    assert np.abs(first - second).mean() < 5


def test_a_long_table_is_cut_and_says_so(tmp_path):
    section = Section("Part", simulated=False)
    section.table("table", pl.DataFrame({"row": range(5000)}), "Rows.")
    page = page_of(tmp_path, section)
    assert sum(tag == "td" for tag, _ in page.tags) == MAX_TABLE_ROWS
    assert f"Rows. The first {MAX_TABLE_ROWS} of 5,000 rows." in page.texts
