"""A card for each behaviour: where it happens, what it looks like, and who does it."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from wakescope.clusters.behaviour_map import NOISE
from wakescope.clusters.names import example_text
from wakescope.geo.frame import LocalFrame
from wakescope.report.charts import draw_chart
from wakescope.report.section import Section
from wakescope.report.sections.behaviour_results import BehaviourResults
from wakescope.report.style import GROUP_COLOURS, PALETTE
from wakescope.ship_types import SHIP_GROUPS

TRACKS_ON_A_CARD = 200
TRACK_COLOUR, TYPICAL_COLOUR = PALETTE[0], PALETTE[5]
FEW_VESSELS = 2
CARD_IN = (5.2, 3.8)
# Left, bottom, width and height of the chart, the close-up, the ship mix and the hours, by the shape of the waters.
UPRIGHT = ((0.005, 0.01, 0.33, 0.98), (0.46, 0.42, 0.52, 0.51), (0.49, 0.07, 0.2, 0.22), (0.73, 0.11, 0.25, 0.16))
BROAD = ((0.005, 0.34, 0.6, 0.65), (0.71, 0.42, 0.27, 0.51), (0.14, 0.07, 0.44, 0.22), (0.71, 0.11, 0.27, 0.16))
PLAIN_FEATURES = {
    **dict.fromkeys(["lon", "lat", "x", "y"], "position"),
    **dict.fromkeys(["rel_x", "rel_y"], "the way made good"),
    **dict.fromkeys(["rel_bearing", "rel_bearing_cat"], "neighbours' bearings"),
    **dict.fromkeys(["tcpa", "dcpa", "collision_risk"], "closest approaches"),
    **dict.fromkeys(["course_diff", "rel_speed"], "neighbours' motion"),
    "dist": "distance to neighbours",
    "acc": "acceleration",
    "angular_difference": "turning",
    "density_all": "traffic density",
}


def overview(results: BehaviourResults) -> pl.DataFrame:
    """A row for each behaviour. Counts are of all segments; the rest is of the pool."""
    counts = results.behaviours.group_by("cluster").agg(segments=pl.len(), vessels=pl.col("mmsi").n_unique())
    profiles, names = results.of_named(results.profiles).filter(pl.col("cluster") != NOISE), results.map.names
    return profiles.join(counts, on="cluster", maintain_order="left").select(
        pl.col("cluster").alias("no."),
        *[pl.col("cluster").replace_strict(names, default="").alias("name")] * bool(names),
        "segments",
        "vessels",
        pl.col("speed_kn").cast(pl.Decimal(scale=1)).alias("knots"),
        pl.col("turn_deg_min").round().cast(pl.Int64).alias("° a minute"),
        (100 * pl.col("risk_share")).round().cast(pl.Int64).alias("% at close quarters"),
        "description",
    )


def add_cards(section: Section, results: BehaviourResults) -> None:
    typical = results.typical.select("segment_id").join(results.named, on="segment_id", maintain_order="left")
    effects = None if results.importance is None else results.of_named(results.importance)
    for cluster in results.shown:
        segments, examples = results.behaviours.filter(cluster=cluster), typical.filter(cluster=cluster)
        vessels = segments["mmsi"].n_unique()
        share = segments.height / results.behaviours.height
        lines = [
            results.map.descriptions[cluster],
            f"{segments.height:,} segments ({share:.1%}) of {vessels:,} {'vessel' if vessels == 1 else 'vessels'}."
            + (" So few that this may be a ship's habit rather than a behaviour." if vessels <= FEW_VESSELS else ""),
        ]
        if effects is not None and (drivers := _drivers(effects.filter(cluster=cluster))):
            lines.append(f"Set apart by: {', '.join(drivers)}.")
        lines += [
            f"Typical {place}: {text}" + (f" ({name})" if name else "")
            for place, (text, name) in enumerate(examples.select(example_text(), "ship_name").rows(), 1)
        ]
        figure = _card_figure(results, results.named.filter(cluster=cluster), examples, segments)
        section.card(f"behaviour_{cluster}", results.title(cluster), figure, lines)


def _drivers(effects: pl.DataFrame) -> list[str]:
    plain = pl.col("feature").replace(PLAIN_FEATURES).str.replace("dist_", "distance_").str.replace_all("_", " ")
    summed = effects.group_by(plain, maintain_order=True).agg(pl.col("effect").sum())
    return summed.filter(pl.col("effect") > 0).sort("effect", descending=True)["feature"].head(3).to_list()


def _card_figure(
    results: BehaviourResults, members: pl.DataFrame, examples: pl.DataFrame, segments: pl.DataFrame
) -> Figure:
    # Fixed places: a layout engine would double the time that each card takes.
    figure, (width_m, height_m) = Figure(figsize=CARD_IN), results.size_m
    places = UPRIGHT if width_m < 0.7 * height_m else BROAD
    chart, close_up, ship_mix, hours = (figure.add_axes(place) for place in places)
    draw_chart(chart, results.shapes, results.bounds)
    chart.set(xticks=[], yticks=[])
    tracks = results.tracks(members["row"].head(TRACKS_ON_A_CARD))
    chart.add_collection(LineCollection(list(tracks), colors=TRACK_COLOUR, linewidths=0.8, alpha=0.45))
    typical = results.tracks(examples["row"], results.store.steps)
    chart.add_collection(LineCollection(list(typical), colors=TYPICAL_COLOUR, linewidths=1.8))
    chart.scatter(typical[:, -1, 0], typical[:, -1, 1], s=10, color=TYPICAL_COLOUR, zorder=3)
    _draw_close_up(close_up, typical, LocalFrame(results.bounds))
    _draw_ship_mix(ship_mix, segments["ship_group"])
    _draw_hours(hours, segments["start"])
    return figure


def _draw_close_up(axes: Axes, tracks: np.ndarray, frame: LocalFrame) -> None:
    metres = np.stack(frame.to_metres(tracks[..., 0], tracks[..., 1]), axis=2)
    metres -= metres[:, :1]
    for place, track in enumerate(metres, 1):
        axes.plot(*track.T, color=TYPICAL_COLOUR, linewidth=1.2, marker="o", markersize=3, markevery=[-1])
        axes.annotate(str(place), track[-1], xytext=(3, 2), textcoords="offset points", fontsize=8)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.15)
    axes.locator_params(nbins=3)
    axes.tick_params(labelsize=7)
    axes.set_title("Typical, metres from start", fontsize=8)


def _draw_ship_mix(axes: Axes, groups: pl.Series) -> None:
    order = [*SHIP_GROUPS, *[None] * groups.has_nulls()]
    shares = [groups.eq_missing(group).to_numpy().mean() for group in order]
    bars = axes.barh([group or "unknown" for group in order], shares, color=[GROUP_COLOURS[group] for group in order])
    axes.bar_label(bars, [f"{share:.0%}" for share in shares], padding=2, fontsize=8)
    axes.set(xlim=(0, 1.45), xticks=[])
    axes.invert_yaxis()
    axes.tick_params(labelsize=8, length=0)
    axes.spines["bottom"].set_visible(False)


def _draw_hours(axes: Axes, starts: pl.Series) -> None:
    axes.stairs(np.bincount(starts.dt.hour(), minlength=24), fill=True, color=TRACK_COLOUR)
    axes.set(xlim=(0, 24), xticks=[0, 6, 12, 18, 24], yticks=[])
    axes.tick_params(labelsize=7, length=2)
    axes.spines["left"].set_visible(False)
    axes.set_title("Hour of day, UTC", fontsize=8, pad=2)
