import polars as pl
import pytest
from playwright.sync_api import expect

from tests.report.browser import check_report, drawn_tracks, lasso, opened
from tests.report.texts import MARKUP
from wakescope.clusters.names import attach_names, read_names
from wakescope.report.page import write_page
from wakescope.report.section import Section
from wakescope.report.sections.behaviours import behaviours_section
from wakescope.settings.clusters import ClusterSettings

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def results(behaviours_of):
    return behaviours_of()


@pytest.fixture(scope="module")
def report(results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    behaviours_section(results, ClusterSettings(), simulated=False).save(folder / "behaviours")
    numbers = Section("Numbers", simulated=False)
    numbers.table("numbers", pl.DataFrame({"count": [900, None, 10_000, -3]}), "Counts.")
    numbers.save(folder / "numbers")
    write_page(folder / "report.html", title="A", sections=[folder / "behaviours", folder / "numbers"], simulated=False)
    return folder / "report.html"


def test_the_report_works_offline_and_a_lasso_shows_the_tracks_of_its_points(report):
    assert f"0: {MARKUP}" in check_report(report)


@pytest.mark.parametrize("fault", ["<script>missing()</script>", "<img src='missing.png'>"])
def test_the_check_notices_an_error_and_a_file_that_is_not_in_the_page(tmp_path, fault):
    (tmp_path / "page.html").write_text(fault)
    with pytest.raises(AssertionError, match="missing"), opened(tmp_path / "page.html"):
        pass


def test_an_analyst_explores_a_behaviour_finds_a_ship_and_sees_its_name_as_text(report):
    with opened(report) as page:
        status = page.locator("#explorer-status")
        page.locator("#card-behaviour_2 button").click()
        expect(status).to_contain_text("12 segments of 3 ships, at a median of 3.2 kn")

        page.locator("#explorer-chart [data-title='Lasso Select']").click()
        lasso(page, "chart", 0.6, 0.995)
        expect(status).to_contain_text("40 segments of 10 ships")

        page.locator("#explorer-ship").fill("fähre")
        page.keyboard.press("Enter")
        expect(status).to_contain_text("4 segments of 1 ship,")
        assert page.locator("#explorer-selected td:nth-child(3)").all_inner_texts() == [MARKUP] * 4
        hover = "(plot, point) => Plotly.Fx.hover(plot, [{curveNumber: 0, pointNumber: point}])"
        page.mouse.move(0, 0)
        page.locator("#explorer-embedding").evaluate(hover, min(drawn_tracks(page)))
        expect(page.locator(".hovertext")).to_contain_text(f"0: {MARKUP}{MARKUP}")
        assert not page.locator("#bold").count()

        for colouring, colours in (("ship group", 1), ("behaviour", 3), ("turning (° a minute)", 2)):
            page.locator("#explorer-colour").select_option(label=colouring)
            fills = page.locator("#explorer-embedding .scatterlayer .point").evaluate_all(
                "points => points.map(point => point.style.fill)"
            )
            assert len(set(fills)) == colours


def test_names_typed_on_the_cards_are_saved_as_a_table_that_names_those_behaviours(report, results):
    typed = '=Circles, "slow"'
    with opened(report) as page:
        page.locator("#card-behaviour_2 input").fill(typed)
        with page.expect_download() as download:
            page.get_by_text("Save the names").click()
        download.value.save_as(path := report.with_name("names.csv"))
    assert pl.read_csv(path)["name"].to_list() == [MARKUP, "", f"'{typed}"]
    assert attach_names(read_names(path), results.members.with_columns(steps=120)) == ({0: MARKUP, 2: typed}, [])


def test_on_a_phone_the_page_fits_and_a_column_sorts_by_value_with_gaps_last(report):
    with opened(report, width=390) as page:
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        for expected in (["-3", "900", "10,000"], ["10,000", "900", "-3"]):
            page.locator("#numbers th").click()
            assert page.locator("#numbers td").all_inner_texts() == [*expected, "\N{EN DASH}"]
