"""Which reports make tracks, and which interpolated points stay, by the rules of Al-Falouji et al., section 3.3."""

import numpy as np
import polars as pl

from wakescope.geo.earth import KNOT_M_S, to_degrees
from wakescope.maps.shapes import Shapes
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.ledger import Ledger, Tally
from wakescope.tracks.outliers import Reach, follow_chains, is_spike
from wakescope.tracks.points import Points
from wakescope.tracks.splitting import ends_gap, returns_to_area
from wakescope.tracks.stops import rests_by_fixed_rules


def clean_reports(
    reports: Points,
    positions: pl.DataFrame,
    slack_s: np.ndarray,
    shapes: Shapes,
    settings: TrackSettings,
    ledger: Ledger,
) -> tuple[Points, Points]:
    """The runs of one day's reports that become tracks, and those that are stops."""
    lon, lat = positions["lon"].to_numpy(), positions["lat"].to_numpy()
    in_berth = shapes.in_berth(lon, lat)
    turning_s, straight_s = settings.fixed("turning_gap_s"), settings.fixed("straight_gap_s")

    # A fix on land splits nothing: the fixes around it rejoin if the ship could have sailed between them.
    fixes = ledger.drop(reports, shapes.on_land(lon, lat) & ~in_berth, "on_land", split=False)
    reach = Reach(np.full(len(reports), settings.fixed("max_speed_kn") * KNOT_M_S), slack_s)
    memory_s = max(straight_s, settings.fixed("stop_gap_s"))
    fixes, is_jump = follow_chains(fixes, reach, memory_s, settings.fixed("min_reports"))
    fixes = ledger.drop(fixes, is_jump, "jump")
    fixes = ledger.drop(fixes, (fixes.interval_s == 0) & ~fixes.starts_run, "same_time", split=False)
    fixes = ledger.drop(fixes, is_spike(fixes, slack_s[fixes.row], settings), "jump", split=False)

    fixes = ledger.cut(fixes, returns_to_area(fixes, positions["after_exit"].to_numpy()), "outside_area")
    fixes = ledger.drop(fixes, in_berth[fixes.row], "in_berth")

    # Stops come before gaps: a moored ship reports every three minutes, which the gap rule would cut to single fixes.
    stopped = _is_stopped(fixes, settings)
    stops = _stops(fixes.without(~stopped), settings)
    ledger.assign(stops, "stopped")
    fixes = fixes.without(stopped)
    cog_deg = positions["cog"].to_numpy()[fixes.row]
    fixes = ledger.cut(fixes, ends_gap(fixes, cog_deg, turning_s, straight_s, settings), "silence")
    return ledger.drop(fixes, _too_short(fixes, np.diff(fixes.edges), settings), "too_short"), stops


def validate_grid(grid: Points, shapes: Shapes, settings: TrackSettings, tally: Tally) -> tuple[Points, Points]:
    """The interpolated runs that stay, and those that are stops."""

    def drop(points: Points, flagged: np.ndarray, reason: str) -> Points:
        left = points.without(flagged)
        tally.dropped[reason] += len(points) - len(left)
        tally.sailed[reason] += [
            points.step_m.sum() - left.step_m.sum(),
            points.duration_s.sum() - left.duration_s.sum(),
        ]
        return left

    lon, lat = to_degrees(grid.xyz)
    points = drop(grid.numbered(), shapes.in_berth(lon, lat), "in_berth")
    points = drop(points, shapes.on_land(lon, lat)[points.row], "on_land")
    points = drop(
        points, points.step_m > settings.fixed("max_speed_kn") * KNOT_M_S * settings.fixed("step_s"), "too_fast"
    )
    stopped = _is_stopped(points, settings)
    stops = _stops(points.without(~stopped), settings)
    points = drop(points, stopped, "stopped")
    reports = grid.row[points.row[points.last]] - grid.row[points.row[points.first]] + 2
    was_cut = ~(grid.starts_run[points.row[points.first]] & np.roll(grid.starts_run, -1)[points.row[points.last]])
    points = drop(points, _too_short(points, np.where(was_cut, reports, np.inf), settings), "too_short")
    points, stops = (Points(grid.row[p.row], p.time_s, p.xyz, p.starts_run) for p in (points, stops))
    return points, stops


def _is_stopped(points: Points, settings: TrackSettings) -> np.ndarray:
    at_rest = rests_by_fixed_rules(points, settings)
    return at_rest | np.roll(at_rest, -1)


def _stops(stopped: Points, settings: TrackSettings) -> Points:
    """Split where the ship moved unheard."""
    drift_m = settings.fixed("slow_speed_kn") * KNOT_M_S * stopped.interval_s
    return stopped.split_before(stopped.step_m > np.maximum(2 * settings.fixed("stop_radius_m"), drift_m))


def _too_short(points: Points, reports: np.ndarray, settings: TrackSettings) -> np.ndarray:
    """The points of runs that are too brief, or that rest on too few `reports` (a count for each run)."""
    min_duration_s = max(settings.min_duration_s, settings.fixed("step_s"))
    return points.per_point((reports < settings.fixed("min_reports")) | (points.duration_s < min_duration_s))
