"""Which reports make tracks, and which interpolated points stay (Al-Falouji et al., section 3.3)."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from wakescope.geo.earth import KNOT_M_S, earth_centred
from wakescope.maps.shapes import Shapes
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.outliers import follow_ships, is_spike
from wakescope.tracks.points import Points
from wakescope.tracks.splitting import ends_gap, returns_to_area, too_short
from wakescope.tracks.stops import is_stopped

DAY_US = 86_400_000_000


@dataclass
class Tally:
    """The points that a stage read, dropped and kept."""

    read: int = 0
    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)

    def drop(self, points: Points, flagged: np.ndarray, reason: str, *, split: bool = True) -> Points:
        self.dropped[reason] += int(np.count_nonzero(flagged))
        return points.without(flagged, split=split)


def clean_reports(
    positions: pl.DataFrame, shapes: Shapes, settings: TrackSettings, tally: Tally
) -> tuple[Points, Points]:
    """The runs of one day's reports that become tracks, and those that are stops."""
    mmsi, lon, lat = (positions[name].to_numpy() for name in ("mmsi", "lon", "lat"))
    time_s = positions["timestamp"].dt.epoch("us").to_numpy() % DAY_US / 1e6
    in_berth = shapes.in_berth(lon, lat)
    on_land = shapes.on_land(lon, lat) & ~in_berth

    # A fix on land splits nothing: the fixes around it rejoin if the ship could have sailed between them.
    tally.dropped["on_land"] += int(np.count_nonzero(on_land))
    row = np.flatnonzero(~on_land)
    fixes = Points(row, time_s[row], earth_centred(lon[row], lat[row]), np.diff(mmsi[row], prepend=-1) != 0)
    fixes, is_jump = follow_ships(fixes, settings)
    fixes = tally.drop(fixes, is_jump, "jump")

    repeated = (np.diff(fixes.time_s, prepend=0.0) == 0) & ~fixes.starts_run
    fixes = tally.drop(fixes, repeated, "same_time", split=False)
    fixes = tally.drop(fixes, is_spike(fixes, settings), "jump", split=False)

    fixes = fixes.split_before(returns_to_area(fixes, positions["after_exit"].to_numpy()))
    fixes = tally.drop(fixes, in_berth[fixes.row], "in_berth")

    # Stops come before gaps: a moored ship reports every three minutes, which the gap rule would cut to single fixes.
    stopped = is_stopped(fixes, settings)
    stops = fixes.without(~stopped)
    fixes = tally.drop(fixes, stopped, "stopped")
    fixes = fixes.split_before(ends_gap(fixes, positions["cog"].to_numpy()[fixes.row], settings))
    fixes = tally.drop(fixes, too_short(fixes, np.diff(fixes.edges), settings), "too_short")
    tally.read += positions.height
    tally.kept += len(fixes)
    return fixes, stops


def validate_grid(
    grid: Points, lon: np.ndarray, lat: np.ndarray, shapes: Shapes, settings: TrackSettings, tally: Tally
) -> tuple[Points, Points, np.ndarray]:
    """The interpolated runs that stay, those that are stops, and the indices of the points that stay."""
    points = Points(np.arange(len(grid)), grid.time_s, grid.xyz, grid.starts_run)
    points = tally.drop(points, shapes.in_berth(lon, lat), "in_berth")
    points = tally.drop(points, shapes.on_land(lon, lat)[points.row], "on_land")
    points = tally.drop(points, points.step_m > settings.max_speed_kn * KNOT_M_S * settings.step_s, "too_fast")
    stopped = is_stopped(points, settings)
    stops = points.without(~stopped)
    points = tally.drop(points, stopped, "stopped")
    reports = grid.row[points.row[points.last]] - grid.row[points.row[points.first]] + 2
    was_cut = ~(grid.starts_run[points.row[points.first]] & np.roll(grid.starts_run, -1)[points.row[points.last]])
    points = tally.drop(points, too_short(points, np.where(was_cut, reports, np.inf), settings), "too_short")
    tally.read += len(grid)
    tally.kept += len(points)
    points_left, stops = (Points(grid.row[p.row], p.time_s, p.xyz, p.starts_run) for p in (points, stops))
    return points_left, stops, points.row
