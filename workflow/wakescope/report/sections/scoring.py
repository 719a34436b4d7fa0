"""What a saved model finds in traffic that it has not seen, and how far to trust it."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from wakescope.classifiers.stretches import HOURS
from wakescope.geo.earth import KNOT_M_S
from wakescope.geo.frame import LocalFrame
from wakescope.readers.ship_ids import ship_title
from wakescope.report.page import write_page
from wakescope.report.section import Section
from wakescope.report.voyage_charts import comparison_figure, overview_figure
from wakescope.scoring.anomaly import ALARM_PERCENTILE, FEWEST_FOR_ALARM
from wakescope.scoring.card import score_lines
from wakescope.scoring.description import PATH_POINTS
from wakescope.scoring.measures import Planted
from wakescope.scoring.model import Model
from wakescope.scoring.scores import Scores
from wakescope.scoring.similar import SegmentIndex, archived_copies

NORMAL_SHOWN = 3
OUTSIDE = "outside the area"


def write_scoring_report(model: Model, scores: Scores, path: str | Path) -> list[str]:
    """A page of its own. Returns its findings."""
    section = scoring_section(model, scores, "new")
    with TemporaryDirectory() as scratch:
        section.save(folder := Path(scratch, "scoring"))
        title = f"New traffic, scored by the model {model.settings.name}"
        write_page(path, title=title, sections=[folder], simulated=model.settings.simulated)
    return section.findings


def scoring_section(model: Model, scores: Scores, traffic: str, planted: Planted | None = None) -> Section:
    """`traffic` says which it is, "new" or "test". `planted` is for simulated traffic."""
    section = Section("Unusual traffic", simulated=model.settings.simulated)
    _findings(section, model, scores, traffic)
    _unusual_tracks(section, model, scores)
    _contradictions(section, scores.voyages)
    _classified(section, scores)
    _behaviours(section, model, scores.segments, traffic)
    if scores.audit.height:
        audit = scores.audit.group_by("stage", "reason", maintain_order=True).agg(pl.sum("rows"))
        section.table("scored_audit", audit, "What was read, dropped and kept before scoring.", folded=True)
    if planted is not None:
        _planted(section, planted, model.settings.scoring.anomaly.method)
    _card(section, model)
    return section


def _findings(section: Section, model: Model, scores: Scores, traffic: str) -> None:
    count, calibrated_on = scores.segments.height, model.card["calibrated_on"]
    unusual = (scores.segments["anomaly"] > ALARM_PERCENTILE).sum()
    section.finding(
        f"{unusual:,} of {count:,} segments of {traffic} traffic ({unusual / count:.1%}) are more unusual than 99% of "
        "normal traffic."
        if calibrated_on >= FEWEST_FOR_ALARM
        else f"{count:,} segments of {traffic} traffic are ranked by how unusual they are. None can raise an alarm: "
        f"the 99th percentile needs {FEWEST_FOR_ALARM} held-out segments, and the model had {calibrated_on}."
    )
    checked = scores.voyages.drop_nulls("declared_probability")
    unchecked = scores.voyages.height - checked.height
    section.finding(
        f"{checked['contradicts'].sum():,} of {checked.height:,} voyages move unlike the type that they declare."
        + f" Not checked, as the type is unknown or was not learnt: {unchecked:,} more." * bool(unchecked)
        if checked.height
        else "No declared type could be checked: the types are unknown, or the model did not learn them."
    )
    if outside := scores.audit.filter(reason=OUTSIDE)["rows"].sum():
        section.finding(f"{outside:,} reports lie outside the model's area and were not scored.")
    if trained_on := archived_copies(model, scores).filter(split="train").height:
        section.finding(f"The model was trained on {trained_on:,} segments of this traffic, so those look too normal.")


def _unusual_tracks(section: Section, model: Model, scores: Scores) -> None:
    ranked = scores.voyages.sort("peak_score", descending=True, maintain_order=True)
    top = ranked.head(model.settings.scoring.unusual_tracks)
    segments = scores.segments.drop("embedding")
    peaks = top.select("traj_id", start="peak_at").join(segments, ["traj_id", "start"], maintain_order="left")
    section.heading("The most unusual tracks")
    caption = "Segments above the 99th percentile (orange) among the others. Bold and numbered: the tracks below."
    section.figure("unusual_overview", overview_figure(model, segments, peaks), caption)
    section.text(
        "Orange is a voyage, with its most unusual segment in bold. Blue are the training segments whose paths lie "
        "nearest to that one, from its declared group where there are any. Times are UTC."
    )
    training = model.archive.filter(split="train").drop("embedding").collect()
    index = SegmentIndex(training.with_columns(source=pl.lit("archive"), embedding=_outline_m(model, training)))
    for rank, (row, peak) in enumerate(zip(top.iter_rows(named=True), peaks.iter_slices(1), strict=True), 1):
        voyage = segments.filter(traj_id=row["traj_id"])
        same_group = pl.col("ship_group").eq_missing(row["ship_group"])
        allowed = same_group if row["ship_group"] and index.segments.select(same_group.any()).item() else pl.lit(True)
        itself = (pl.col("mmsi") == row["mmsi"]) & pl.col("end").is_between(row["start"], row["end"])
        normal = index.nearest(_outline_m(model, peak)[0], itself, NORMAL_SHOWN, allowed)
        speeds = ", ".join(f"{speed / KNOT_M_S:.1f}" for speed in normal["speed"])
        lines = [
            f"{ship_title(row['mmsi'], row['name'])}, {row['ship_group'] or 'type unknown'}, "
            f"{row['peak_at']:%Y-%m-%d %H:%M}",
            f"Percentile {row['peak_anomaly']:.1f} (score {row['peak_score']:.2f}), driven by {row['drivers']}",
            f"{peak['speed'][0] / KNOT_M_S:.1f} kn; the normal ones: {speeds} kn",
            *([row["contradiction"].capitalize()] if row["contradicts"] else []),
        ]
        figure = comparison_figure(model, peak, voyage, normal, index, 3.6)
        section.card(f"unusual_{rank}", f"{rank}. {row['name'] or row['mmsi']}", figure, lines)


def _outline_m(model: Model, segments: pl.DataFrame) -> np.ndarray:
    """The start, middle and end of each path."""
    lon, lat = (segments[f"path_{axis}"].to_numpy()[:, [0, PATH_POINTS // 2, -1]] for axis in ("lon", "lat"))
    return np.hstack(LocalFrame(model.settings.area).to_metres(lon, lat)).astype(np.float32)


def _behaviours(section: Section, model: Model, segments: pl.DataFrame, traffic: str) -> None:
    counts = segments.group_by("cluster", "behaviour").agg(
        segments=pl.len(), vessels=pl.n_unique("mmsi"), unusual=(pl.col("anomaly") > ALARM_PERCENTILE).sum()
    )
    described = pl.col("cluster").replace_strict(model.behaviours.descriptions, default=None, return_dtype=pl.String)
    table = counts.sort("cluster").with_columns(description=described).drop("cluster")
    section.heading("Behaviours")
    section.table("scored_behaviours", table, f"The behaviours of the {traffic} traffic.", folded=True)


def _contradictions(section: Section, voyages: pl.DataFrame) -> None:
    flagged = voyages.filter("contradicts").sort("declared_probability", "traj_id")
    if flagged.height:
        section.heading("Declared type against motion")
        table = flagged.select("mmsi", "name", "start", "segments", "contradiction", "probability")
        section.table("contradictions", table, "Voyages that move unlike their declared group, the clearest first.")


def _classified(section: Section, scores: Scores) -> None:
    for name, predictions in (scores.classifiers or {}).items():
        totals = predictions.stretches.group_by("label").agg(hours=HOURS.sum(), ships=pl.n_unique("mmsi")).sort("label")
        section.heading(f"Classifier: {name}")
        section.table(f"scored_{name}", totals, f"Time heard, by predicted label. classifiers/{name}/ has the rest.")


def _planted(section: Section, planted: Planted, method: str) -> None:
    measures = planted.anomalies
    if measures.is_empty():
        return
    overall = {
        row["method"]: f"{row['auc']:.2f} with {row['false_alarms']:.1%} false alarms"
        for row in measures.filter(planted="all").iter_rows(named=True)
    }
    section.finding(
        f"On simulated, planted anomalies the method in use, {method}, has a ROC AUC of {overall[method]}; "
        f"an isolation forest on expert features has {overall['isolation_forest']}."
    )
    section.heading("Planted anomalies")
    caption = "ROC AUC against normal segments (0.5 is chance), and the shares of planted and normal segments above 99."
    section.table("planted_anomalies", measures, caption)
    section.table(
        "planted_types",
        planted.types.rename({"false_type": "type is false"}),
        "Voyages flagged as contradicting their declared type.",
    )


def _card(section: Section, model: Model) -> None:
    card = model.card
    section.heading("The model")
    for line in score_lines(card, model.settings.scoring.anomaly.method):
        section.text(line)
    section.text(" ".join(card["limits"]), warning=True)
    section.table("model_data", pl.DataFrame(card["data"]), "The traffic that the model was made from.", folded=True)
    alarms = pl.DataFrame(list(card["test"]["alarm_share"].items()), ["method", "share above 99"], orient="row")
    section.table("model_alarms", alarms, "Test segments above the 99th percentile, by method.", folded=True)
    if "reliability" in card["test"]:
        caption = "Test voyages: the stated probability of the predicted group, and how often it was right."
        section.table("model_reliability", pl.DataFrame(card["test"]["reliability"]), caption, folded=True)
