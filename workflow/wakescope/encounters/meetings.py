"""Fragments of encounters: what one slice of one day shows of each meeting of two ships."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from wakescope.encounters.colreg import classify
from wakescope.geo.boxes import wrap_lon
from wakescope.geo.relative_motion import Array, collision_risk
from wakescope.settings.features import EncounterSettings, RiskSettings
from wakescope.storage.tables import TIMESTAMP
from wakescope.tracks.pair_search import close_pairs
from wakescope.tracks.scene import MeetingScene

SEARCH_ROUNDS = 16  # each leaves two thirds of a step: a hundredth of a second in the end


def find_fragments(
    tracks: pl.LazyFrame, vessels: pl.DataFrame, settings: EncounterSettings, risk: RiskSettings
) -> Iterator[pl.DataFrame]:
    """A fragment is an unbroken run of steps that two tracks spend within the radius."""
    scene = MeetingScene(tracks, vessels, settings)
    for pairs in close_pairs(scene, settings.radius_m):
        own_track, other_track = scene.track_of(pairs.own), scene.track_of(pairs.other)
        once = np.flatnonzero(scene.mmsi[own_track] < scene.mmsi[other_track])
        order = once[np.lexsort((pairs.own[once], other_track[once], own_track[once]))]
        own, other = pairs.own[order], pairs.other[order]
        begins = np.diff(own, prepend=-2) != 1
        for track in (own_track[order], other_track[order]):
            begins |= np.diff(track, prepend=-1) != 0
        yield _summarise(scene, own, other, np.cumsum(begins) - 1, settings, risk)


def _summarise(
    scene: MeetingScene, own: Array, other: Array, fragment: Array, settings: EncounterSettings, risk: RiskSettings
) -> pl.DataFrame:
    seen = scene.relative(own, other)
    step_s, tcpa_s = scene.step_us / 1e6, seen.tcpa_s
    apart_m = scene.by_heading(seen, own, other).hull_distance_m(0)
    in_company = (apart_m <= settings.together_m) & (seen.speed_m_s < settings.together_speed_m_s)
    attends = scene.ships["ship_type"].is_in(settings.attending_types).fill_null(False).to_numpy()
    alongside = (apart_m <= settings.alongside_m) & (seen.speed_m_s < settings.alongside_speed_m_s)
    steps = pl.DataFrame(
        {
            "fragment": fragment,
            "time": pl.Series(scene.time_us(own)).cast(TIMESTAMP),
            "apart_m": apart_m,
            "risk": collision_risk(tcpa_s, seen.hull_distance_m(tcpa_s), seen.course_diff_deg, risk),
            "company_s": in_company * step_s,
            "attended": alongside & (attends[scene.track_of(own)] | attends[scene.track_of(other)]),
        }
    )
    whole = steps.group_by("fragment", maintain_order=True).agg(
        pl.col("apart_m").min(),
        start=pl.col("time").min(),
        end=pl.col("time").max(),
        peak_risk=pl.col("risk").max(),
        together_s=pl.col("company_s").sum(),
        attended=pl.col("attended").any(),
    )
    # Ships pass closest between two steps. Only these steps can have it within half a step.
    near = np.flatnonzero(apart_m - seen.speed_m_s * step_s / 2 <= whole["apart_m"].to_numpy()[fragment])
    after_s, closest_m = _closest_within(scene, own[near], other[near], step_s / 2)
    ranked = np.lexsort((closest_m, fragment[near]))
    best = ranked[np.diff(fragment[near][ranked], prepend=-1) != 0]
    closest = _describe(scene, own[near[best]], other[near[best]], after_s[best], settings)
    unseen = _beyond_a_track(scene, own[near[best]], other[near[best]], after_s[best] / (step_s / 2))
    return closest.hstack(whole.drop("fragment", "apart_m")).with_columns(closest_m=closest_m[best], unseen=unseen)


def _beyond_a_track(scene: MeetingScene, own: Array, other: Array, half_steps: Array) -> Array:
    """Whether the ships were still closing where a track ends, or already parting where one begins."""
    edges = np.append(scene.first_row, scene.points.sum())
    at_edge = np.isin(np.stack([own, other]) + (half_steps > 0), edges).any(axis=0)
    return at_edge & (np.abs(half_steps) > 0.99)


def _closest_within(scene: MeetingScene, own: Array, other: Array, reach_s: float) -> tuple[Array, Array]:
    """When the hulls are closest, and how close. On straight courses their distance is convex in time."""
    seen = scene.by_heading(scene.relative(own, other), own, other)
    early, late = (np.full(len(own), limit, np.float32) for limit in (-reach_s, reach_s))
    for _ in range(SEARCH_ROUNDS):
        third = (late - early) / 3
        closing = seen.hull_distance_m(late - third) < seen.hull_distance_m(early + third)
        early, late = early + third * closing, late - third * ~closing
    return (early + late) / 2, seen.hull_distance_m((early + late) / 2)


def _describe(
    scene: MeetingScene, own: Array, other: Array, after_s: Array, settings: EncounterSettings
) -> pl.DataFrame:
    """The closest point, which is `after_s` from these rows."""
    own_track, other_track = scene.track_of(own), scene.track_of(other)
    since_both_began = np.minimum(own - scene.first_row[own_track], other - scene.first_row[other_track])
    back = np.minimum(since_both_began, round(settings.judge_before_s * 1e6 / scene.step_us))
    mmsi, mmsi_other = scene.mmsi[own_track], scene.mmsi[other_track]
    return pl.DataFrame(
        {
            "mmsi": mmsi,
            "mmsi_other": mmsi_other,
            "timestamp": pl.Series(scene.time_us(own) + np.rint(after_s).astype(np.int64) * 10**6).cast(TIMESTAMP),
            "lon": wrap_lon(scene.lon(own) + wrap_lon(scene.lon(other) - scene.lon(own)) / 2),
            "lat": (scene.lat(own) + scene.lat(other)) / 2,
            "speed": scene.speed[own],
            "speed_other": scene.speed[other],
            "rel_speed": scene.relative(own, other).speed_m_s,
            "time_diff": np.maximum(scene.time_diff[own], scene.time_diff[other]).astype(np.float32),
            "sizes_known": (scene.hulls.half_length_m[own_track] > 0) & (scene.hulls.half_length_m[other_track] > 0),
        }
    ).hstack(classify(scene.relative(own - back, other - back), mmsi, mmsi_other, settings))
