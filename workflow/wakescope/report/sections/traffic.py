"""The traffic as cleaned: where ships sail, how fast, where they stop, and the maps behind the features."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from wakescope.features.density import Density
from wakescope.geo.boxes import Box
from wakescope.maps.grids import Grids
from wakescope.maps.shapes import Shapes
from wakescope.report import traffic_figures as figures
from wakescope.report.section import Section
from wakescope.storage.tables import scan_table
from wakescope.tracks.coverage import held_sentence, loss_warning, time_sentence
from wakescope.tracks.summary import TrackSummary, most_turning, summarise

COMPARED_TRACKS = 100
CLOSE_UP_S = 600
LONGEST_STOPS = 15


@dataclass(frozen=True)
class TrafficTables:
    position_files: list[str]
    track_files: list[str]  # of the same days, in the same order
    vessels: pl.DataFrame
    stops: pl.DataFrame
    audit: pl.DataFrame  # the stages `tracks` and `validation`
    estimated_noise_m: float | None = None


def traffic_section(
    traffic: TrafficTables, shapes: Shapes, grids: Grids, density: Density, map_warnings: list[str], *, simulated: bool
) -> Section:
    section = Section("Traffic", simulated=simulated)
    summary = summarise(traffic.track_files, traffic.vessels)
    view = figures.view_of(summary.sample)
    for warning in filter(None, [*map_warnings, loss_warning(traffic.audit)]):
        section.text(warning, warning=True)

    _overview(section, summary, shapes, view)
    _cleaning(section, traffic, summary, shapes)
    _stops(section, traffic, shapes, summary)

    section.heading("Maps and density")
    if shapes.layers or grids.depth:
        depth = f" Depth is looked up in cells down to {grids.cell_m:,.0f} m." if grids.cell_m else ""
        exact = " Distances to the layers are exact." if grids.trees else ""
        section.figure("layers", figures.layers_map(shapes, grids.depth, view), f"The map layers.{depth}{exact}")
    else:
        section.text("No map layers were given, so no position was dropped for lying on land or in a berth.")
    caption = f"Density of the training traffic by ship group. Its finest cells are {density.cell_m:,.0f} m."
    section.figure("density", figures.density_maps(density, shapes, view), caption)
    return section


def _overview(section: Section, summary: TrackSummary, shapes: Shapes, view: Box) -> None:
    def speed_at(share: float) -> pl.Expr:
        return pl.col("speed_kn").filter(pl.col("hours").cum_sum() >= share * pl.sum("hours")).first()

    tracks = summary.tracks.group_by("traj_id", "mmsi", "ship_group").agg(pl.sum("hours", "km"))
    speeds = summary.speeds.group_by("ship_group").agg(median=speed_at(0.5), fast=speed_at(0.99))
    groups = (
        tracks.group_by("ship_group")
        .agg(pl.sum("hours", "km"), vessels=pl.n_unique("mmsi"), tracks=pl.len())
        .join(speeds, on="ship_group", nulls_equal=True)
        .sort("hours", "ship_group", descending=True)
        .select(
            pl.col("ship_group").fill_null("unknown").alias("group"),
            "vessels",
            "tracks",
            pl.col("hours", "km").round().cast(pl.Int64),
            pl.format("{}%", (100 * pl.col("hours") / pl.sum("hours")).round().cast(pl.Int64)).alias("share"),
            pl.col("median").round(1).cast(pl.String).alias("median speed (kn)"),
            pl.col("fast").round(1).cast(pl.String).alias("99th percentile (kn)"),
        )
    )
    section.finding(
        f"{tracks['mmsi'].n_unique():,} vessels sailed {tracks.height:,} tracks: {tracks['hours'].sum():,.0f} hours "
        f"and {tracks['km'].sum():,.0f} km under way. The group with most of that time is {groups['group'][0]} "
        f"({groups['share'][0]})."
    )
    caption = f"{summary.sample['traj_id'].n_unique():,} of the {tracks.height:,} tracks, by ship group."
    section.figure("traffic", figures.traffic_map(summary.sample, shapes, view), caption)
    section.table("groups", groups, "Time and distance under way.")
    section.figure("speeds", figures.speed_histograms(summary.speeds), "Speeds, measured from the cleaned positions.")


def _cleaning(section: Section, traffic: TrafficTables, summary: TrackSummary, shapes: Shapes) -> None:
    section.heading("From reports to tracks")
    section.text(f"{held_sentence(traffic.audit)} {time_sentence(traffic.audit)}")
    if traffic.estimated_noise_m is not None:
        section.text(
            f"The smoother used a position noise of {traffic.estimated_noise_m:.2g} m, estimated from the data."
        )

    busiest = summary.tracks.group_by("day").agg(pl.sum("hours")).sort("hours", "day")["day"][-1]
    ships = summary.tracks.filter(day=busiest).group_by("mmsi").len().sort("mmsi")
    ships = ships[np.random.default_rng(0).permutation(ships.height)]
    of_ships = pl.col("mmsi").is_in(
        ships.filter(pl.col("len").cum_sum() - pl.col("len") < COMPARED_TRACKS)["mmsi"].to_list()
    )
    positions = (
        scan_table(traffic.position_files[busiest]).filter(of_ships).select("mmsi", "timestamp", "lon", "lat").collect()
    )
    tracks = scan_table(traffic.track_files[busiest]).filter(of_ships).collect()
    caption = (
        f"{tracks['mmsi'].n_unique()} vessels on {tracks['timestamp'][0]:%Y-%m-%d}, the busiest day: their reports "
        f"joined in order, and their {tracks['traj_id'].n_unique()} tracks."
    )
    section.figure("raw_and_cleaned", figures.raw_and_cleaned(positions, tracks, shapes), caption)
    windows = most_turning(tracks, traffic.vessels, CLOSE_UP_S, count=2)
    caption = "The ten minutes with the most turning among those tracks, of sailing boats if there are any."
    section.figure("close_ups", figures.close_ups(windows, positions), caption)


def _stops(section: Section, traffic: TrafficTables, shapes: Shapes, summary: TrackSummary) -> None:
    section.heading("Stops")
    stops = traffic.stops.with_columns(hours=(pl.col("end") - pl.col("start")).dt.total_seconds() / 3600)
    if stops.is_empty():
        section.text("No stop was found.")
        return
    caption = (
        f"{stops.height:,} stops, by {stops['mmsi'].n_unique():,} vessels; "
        f"half of them lasted under {60 * np.median(stops['hours']):,.0f} minutes."
    )
    view = figures.view_of(pl.concat([stops["mmsi", "lon", "lat"], summary.sample["mmsi", "lon", "lat"]]))
    section.figure("stops", figures.stops_map(stops, shapes, view), caption)
    longest = stops.sort("hours", "mmsi", "start", descending=True).head(LONGEST_STOPS)
    named = longest.join(traffic.vessels, on="mmsi", how="left", maintain_order="left")
    columns = ["mmsi", "name", pl.col("ship_group").alias("group"), "start", "hours", "lon", "lat"]
    section.table("longest_stops", named.select(columns), "The longest stops; times are UTC.", folded=True)
