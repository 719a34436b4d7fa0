"""A ship's reports as one timeline: under way, stopped or silent, at whatever rate it is heard."""

import numpy as np
import polars as pl

from wakescope.geo.earth import KNOT_M_S
from wakescope.maps.shapes import Shapes
from wakescope.settings.tracks import PAPER, TrackSettings
from wakescope.tracks.ledger import Ledger
from wakescope.tracks.motion import UNDER_WAY_M_S
from wakescope.tracks.outliers import Reach, is_spike
from wakescope.tracks.points import DAY_S, Points
from wakescope.tracks.resting import NOWHERE_M, is_at_rest
from wakescope.tracks.ships import is_excursion, leaps_to, speed_limit_m_s, tell_ships_apart
from wakescope.tracks.silences import ends_silence
from wakescope.tracks.splitting import returns_to_area

# The longest reporting interval for each step. Class B reports every 30 s in a dense log.
STEP_UP_TO_S = {5: 35.0, 10: 55.0, 30: 150.0, 60: np.inf}
DENSE_SHARE = 0.25
LEAST_TRACK_S = 120.0  # a track needs as many reports as its ship sends in this time: from 2 to the paper's 10
SPIKE_LEG_S = 300.0


def clean_reports(
    reports: Points,
    positions: pl.DataFrame,
    slack_s: np.ndarray,
    shapes: Shapes,
    settings: TrackSettings,
    ledger: Ledger,
) -> tuple[Points, Points]:
    """The runs under way and the stops. Where one follows the other, they share a fix."""
    lon, lat, sog_kn, cog_deg = (positions[name].to_numpy() for name in ("lon", "lat", "sog", "cog"))
    fixes = _without_outliers(reports, slack_s, settings, ledger)
    fixes = ledger.cut(fixes, returns_to_area(fixes, positions["after_exit"].to_numpy()), "outside_area")
    # Whatever gap the user allows, a day knows no more than the days beside it.
    fixes = ledger.cut(fixes, np.diff(np.floor(fixes.time_s / DAY_S), prepend=0) > 1, "silence")

    # Stops come before land: a coarse coastline puts many a quay ashore.
    in_berth = shapes.in_berth(lon, lat)
    at_rest = is_at_rest(fixes, sog_kn[fixes.row], in_berth[fixes.row], settings)
    stops, moving = fixes.along(at_rest), fixes.along(~at_rest)
    ledger.drop(fixes, np.ones(len(fixes), bool), "too_short")  # until a stop or a track claims it
    on_land = shapes.on_land(lon[moving.row], lat[moving.row]) & ~in_berth[moving.row]
    moving = ledger.drop(moving, on_land, "on_land", split=False)
    moving = ledger.cut(moving, ends_silence(moving, sog_kn[moving.row], cog_deg[moving.row], settings), "silence")
    ledger.assign(stops, "stopped")
    ledger.assign(stops.along(in_berth[stops.row] & np.roll(in_berth[stops.row], 1)), "in_berth")
    return moving, stops


def steps_s(fixes: Points, settings: TrackSettings) -> np.ndarray:
    """For each run, the step that suits the interval within which a good part of its distance is reported."""
    if settings.step_s:
        return np.full(len(fixes.first), settings.step_s)
    within_m = np.add.reduceat([fixes.step_m * (fixes.interval_s <= s) for s in STEP_UP_TO_S.values()], fixes.first, 1)
    return np.array(list(STEP_UP_TO_S))[np.argmax(within_m >= DENSE_SHARE * within_m[-1], axis=0)]


def is_too_short(fixes: Points, settings: TrackSettings) -> np.ndarray:
    """For each run."""
    reports, duration_s = np.diff(fixes.edges), fixes.duration_s
    if settings.min_reports:
        too_few = reports < settings.min_reports
    else:
        too_few = (reports < PAPER["min_reports"]) & (reports * duration_s < LEAST_TRACK_S * (reports - 1))
    step_s = steps_s(fixes, settings)
    points = fixes.time_s[fixes.last] // step_s + -fixes.time_s[fixes.first] // step_s + 1
    goes_nowhere = False if settings.has_fixed_stop_rules else fixes.extent_m < NOWHERE_M
    return too_few | (duration_s < settings.min_duration_s) | (points < 2) | goes_nowhere


def _without_outliers(reports: Points, slack_s: np.ndarray, settings: TrackSettings, ledger: Ledger) -> Points:
    given_kn = settings.max_speed_kn
    limit_m_s = np.full(len(reports.first), given_kn * KNOT_M_S) if given_kn else speed_limit_m_s(reports)
    reach = Reach(reports.per_point(limit_m_s), slack_s)
    fixes, is_jump = tell_ships_apart(reports, reach, settings.fixed("min_reports"))
    fixes = ledger.drop(fixes, is_jump, "jump", split=False)
    fixes = ledger.drop(fixes, is_excursion(fixes, reach), "excursion", split=False)
    fixes = ledger.cut(fixes, leaps_to(fixes, reach), "jump")
    fixes = ledger.drop(fixes, (fixes.interval_s == 0) & ~fixes.starts_run, "same_time", split=False)

    # Between sparse reports there is time for a real trip from a berth and back.
    is_brief = np.maximum(fixes.interval_s, np.roll(fixes.interval_s, -1)) <= SPIKE_LEG_S
    is_fast = fixes.step_m > 2 * UNDER_WAY_M_S * fixes.interval_s
    is_passing = np.roll(is_fast, 1) & np.roll(is_fast, -2)
    spikes = is_spike(fixes, slack_s[fixes.row], settings) & (is_brief | is_passing)
    return ledger.drop(fixes, spikes, "jump", split=False)
