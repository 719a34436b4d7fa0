"""Ship-to-ship features (Table A3): for every close pair, or for each point's riskiest neighbours."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from wakescope.features.table import SECTORS
from wakescope.geo.relative_motion import Array, bearing_sector, collision_risk, direction_deg, on_circle
from wakescope.settings.features import FeatureSettings
from wakescope.storage.tables import TIMESTAMP
from wakescope.tracks.pair_search import ClosePairs, close_pairs
from wakescope.tracks.scene import Scene


def measure_pairs(scene: Scene, own: Array, other: Array, settings: FeatureSettings) -> pl.DataFrame:
    seen = scene.relative(own, other)
    tcpa, course = seen.tcpa_s, scene.course[own]
    dcpa, antenna_dcpa = seen.hull_distance_m(tcpa), seen.antenna_distance_m(tcpa)
    rel_bearing = direction_deg(seen.ahead_m, seen.starboard_m)
    sector = bearing_sector(rel_bearing, settings.neighbours.bow_sector_deg)
    return pl.DataFrame(
        {
            "mmsi_other": scene.mmsi[scene.track_of(other)],
            "dist": seen.dist_m,
            "rel_speed": seen.speed_m_s,
            "course_of_rel_motion": on_circle(direction_deg(seen.ahead_m_s, seen.starboard_m_s) + course),
            "course_diff": seen.course_diff_deg,
            "true_bearing": on_circle(rel_bearing + course),
            "rel_bearing": rel_bearing,
            "rel_bearing_cat": pl.Series(SECTORS, dtype=pl.Enum(SECTORS)).gather(sector),
            "tcpa": tcpa,
            "dcpa": dcpa,
            "collision_risk": collision_risk(tcpa, dcpa, seen.course_diff_deg, settings.risk),
            "antenna_dcpa": antenna_dcpa,
            "antenna_risk": collision_risk(tcpa, antenna_dcpa, seen.course_diff_deg, settings.risk),
        }
    )


def pair_table(tracks: pl.LazyFrame, vessels: pl.DataFrame, settings: FeatureSettings) -> Iterator[pl.DataFrame]:
    """Every pair of neighbours at every step, from both sides, in slices."""
    scene = Scene(tracks, vessels)
    for pairs in close_pairs(scene, settings.neighbours.radius_m):
        order = np.lexsort((pairs.other, pairs.own))
        own, other = pairs.own[order], pairs.other[order]
        yield (
            scene.ships.select("traj_id", "mmsi")[scene.track_of(own)]
            .with_columns(timestamp=pl.Series(scene.time_us(own)).cast(TIMESTAMP))
            .hstack(measure_pairs(scene, own, other, settings))
        )


def riskiest_neighbours(scene: Scene, pairs: ClosePairs, hidden: Array, settings: FeatureSettings) -> pl.DataFrame:
    """A row for each of `pairs.rows`. `hidden` marks the tracks whose type and group their neighbours may not see."""
    measured = measure_pairs(scene, pairs.own, pairs.other, settings)
    other_track = scene.track_of(pairs.other)
    # A second ship with the own MMSI would show the own type.
    unseen = hidden[other_track] | (scene.mmsi[other_track] == scene.mmsi[scene.track_of(pairs.own)])
    labels = scene.ships.select(ship_type_other="ship_type", ship_group_other="ship_group")
    known_track = pl.Series(other_track).set(pl.Series(unseen), None)
    point, points = pairs.own - pairs.rows.start, pairs.rows.stop - pairs.rows.start
    columns = []
    for slot, chosen in enumerate(_ranked(measured, point, points, settings.neighbours.count)):
        neighbour = measured.select(pl.all().gather(chosen))
        neighbour = neighbour.hstack(labels.select(pl.all().gather(known_track.gather(chosen))))
        columns += [column.alias(f"{column.name}_{slot}") for column in neighbour]
    return pl.DataFrame(columns)


def _ranked(measured: pl.DataFrame, point: Array, points: int, count: int) -> Iterator[pl.Series]:
    """Each point's first pair by risk, then distance, then MMSI; then its second, and so on. Null where it has none."""
    keys = (-measured["collision_risk"].to_numpy(), measured["dist"].to_numpy(), measured["mmsi_other"].to_numpy())
    waiting = np.ones(len(point), bool)
    for _ in range(count):
        tied = np.flatnonzero(waiting)
        for key in (*keys, np.arange(len(point))):
            values, owners = key[tied], point[tied]
            best = np.full(points, values.max(initial=0))
            np.minimum.at(best, owners, values)
            tied = tied[values == best[owners]]
        waiting[tied] = False
        chosen = pl.Series(np.full(points, -1))
        chosen.scatter(point[tied], tied)
        yield chosen.set(chosen < 0, None)
