"""What each classifier says, and how far to trust it."""

from pathlib import Path
from typing import Any

import polars as pl

from wakescope.classifiers.classifier import DEFAULT, MAJORITY, RECORD
from wakescope.classifiers.models import CONTROL
from wakescope.maps.shapes import Shapes
from wakescope.readers.ship_ids import is_hashed
from wakescope.report.section import Section
from wakescope.report.sections.classifier_figures import errors_figure, hours_figure
from wakescope.storage.records import read_record
from wakescope.storage.tables import read_table

TITLES = {
    DEFAULT: "The classifier: a blend of the models below",
    CONTROL: "Context trees: boosted trees on motion (control)",
    "trees_with_place": "Boosted trees on motion and place",
    "random_trees": "Random trees on motion and place",
    "linear_on_embedding": "Linear, on the embedding",
    "linear_on_all": "Linear, on all inputs",
    MAJORITY: "Always the commonest label (control)",
}
UNITS = {"ship": "per ship", "ship_under_way": "per ship that was under way", "report": "per report"}
SHIPS_SHOWN = 30
SHIP = (
    pl.concat_str("name", pl.when(~is_hashed(pl.col("mmsi"))).then("mmsi"), separator=", ", ignore_nulls=True)
).alias("ship")


def classifiers_section(folders: list[Path], shapes: Shapes, *, simulated: bool) -> Section:
    """The user's own classifiers come first."""
    section = Section("Classifiers", simulated=simulated)
    summaries = {folder: read_record(folder / "summary.json") for folder in folders}
    for folder, summary in sorted(summaries.items(), key=lambda item: item[1]["built_in"]):
        title = "Ship type" if summary["built_in"] else folder.name
        section.heading(title)
        if not summary["ships_taught"]:
            section.text(f"No ship type is predicted: {summary['no_headline']}.")
            continue
        _labels(section, folder, summary, title)
        _scores(section, folder, summary, title)
        _hours(section, folder, summary, shapes)
    return section


def _labels(section: Section, folder: Path, summary: dict[str, Any], title: str) -> None:
    unused = read_table(folder / "unused_labels.parquet")
    source = "the types that ships declare" if summary["built_in"] else "your labels"
    used = summary["labels_given"] - unused.height
    section.text(" ".join([f"Taught by {source}: {used:,}, for {summary['ships_taught']:,} ships.", *summary["notes"]]))
    if unused.height:
        if not summary["built_in"]:
            section.finding(f"{title}: {unused.height:,} of {summary['labels_given']:,} labels could not be used.")
        section.text(" ".join(summary["faults"]), warning=not summary["built_in"])
        section.table(f"{folder.name}_unused", unused, "Labels that were not used.", folded=True)


def _scores(section: Section, folder: Path, summary: dict[str, Any], title: str) -> None:
    scores, doubt = read_table(folder / "scores.parquet"), summary["no_headline"]
    if doubt:
        section.finding(f"{title}: there are predictions, but no score to trust: {doubt}.")
        section.text("With so few ships the probabilities are hardly calibrated, either.", warning=True)
    else:
        section.finding(_headline(scores.filter(unit=scores["unit"][0]), title))
    if scores.is_empty():
        return
    weights = read_record(folder / RECORD)["weights"]
    table = scores.select(
        pl.col("model").replace(TITLES),
        pl.col("unit").replace(UNITS).alias("scored"),
        pl.col("macro_f1").alias("macro-F1"),
        _interval("macro_f1", "{:.2f} to {:.2f}").alias("95% interval"),
        pl.when(pl.col("model") != CONTROL)
        .then(_interval("difference", "{:+z.2f} to {:+z.2f}"))
        .alias("gain over context trees"),
        "accuracy",
        "ships",
        pl.col("model").replace_strict(weights, default=None, return_dtype=pl.Float64).alias("weight in the blend"),
    )
    caption = "Each ship is scored by models that were taught other ships. Macro-F1 gives every label the same weight."
    section.table(
        f"{folder.name}_scores", table, caption + " Too few ships to trust." * bool(doubt), folded=bool(doubt)
    )
    figure = errors_figure(read_table(folder / "confusion.parquet"), read_table(folder / "calibration.parquet"))
    caption = (
        f"Left: {'ships' if summary['whole_ships'] else 'reports'} by given and predicted label, shaded by their share "
        "of the row. Right: how often a stated probability came true; on the line it is honest. Larger dots hold more."
    )
    section.figure(f"{folder.name}_errors", figure, caption, folded=bool(doubt))


def _headline(scores: pl.DataFrame, title: str) -> str:
    ours, trees, majority = (
        scores.row(by_predicate=pl.col("model") == name, named=True) for name in (DEFAULT, CONTROL, MAJORITY)
    )
    return (
        f"{title}: macro-F1 {ours['macro_f1']:.2f} {UNITS[ours['unit']]} (95% interval {ours['macro_f1_low']:.2f} to "
        f"{ours['macro_f1_high']:.2f}), on {ours['ships']:,} ships, each left out of the teaching in turn. "
        f"Trees on motion alone score {trees['macro_f1']:.2f}, and the commonest label {majority['macro_f1']:.2f}."
    )


def _interval(column: str, pattern: str) -> pl.Expr:
    def written(ends: dict[str, float | None]) -> str | None:
        return None if None in ends.values() else pattern.format(*ends.values())

    return pl.struct(f"{column}_low", f"{column}_high").map_elements(written, return_dtype=pl.String)


def _hours(section: Section, folder: Path, summary: dict[str, Any], shapes: Shapes) -> None:
    vessels, hours = read_table(folder / "vessels.parquet"), read_table(folder / "hours.parquet")
    totals = hours.group_by("label").agg(pl.sum("hours"), ships=pl.n_unique("mmsi"), days=pl.n_unique("day"))
    section.table(
        f"{folder.name}_hours", totals.sort("label"), "All the time that ships were heard, by predicted label."
    )
    figure, cell_m = hours_figure(read_table(folder / "hours_by_place.parquet"), shapes, summary["grid"]["cell_m"])
    caption = (
        f"Where those hours were spent, in cells of {cell_m:,.0f} m. "
        f"The GeoTIFFs in classifiers/{folder.name}/ have cells of {summary['grid']['cell_m']:,.0f} m."
    )
    section.figure(f"{folder.name}_places", figure, caption)
    if summary["whole_ships"]:
        others = vessels.filter(pl.col("label") != pl.col("given_label")).sort("probability", "mmsi", descending=True)
        if others.height:
            table = others.head(SHIPS_SHOWN).select(
                SHIP, pl.col("given_label").alias("given"), pl.col("label").alias("predicted"), "probability"
            )
            caption = f"{others.height:,} ships get another label than they were given. The surest of them."
            section.table(f"{folder.name}_ships", table, caption, folded=True)
    else:
        by_ship = (
            hours.with_columns(pl.col("label") + " (h)")
            .sort("label")
            .pivot("label", index="mmsi", values="hours", aggregate_function="sum")
        )
        table = vessels.select("mmsi", SHIP).join(by_ship, "mmsi", maintain_order="left").drop("mmsi").sort("ship")
        section.table(f"{folder.name}_ships", table, "Hours by ship. hours.parquet has them by day too.", folded=True)
