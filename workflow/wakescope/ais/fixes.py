"""One source's fixes as arrays, for the rules that compare a fix with others of its ship."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wakescope.geo.boxes import wrap_lon
from wakescope.geo.earth import KNOT_M_S, Array, east_north_m
from wakescope.settings.ais import MAX_SPEED_KN

Rows = NDArray[np.int64]
Flags = NDArray[np.bool_]
DAY_S = 86_400
FASTEST_M_S = MAX_SPEED_KN["timeline"] * KNOT_M_S
SECOND = pl.col("timestamp").dt.epoch("s")


class Fixes:
    """Of one day, sorted by ship and second. Plane vectors are complex: east + i north."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.table = table
        self.second: Rows = table.select(SECOND).to_series().to_numpy()
        self.ship: Rows = table["mmsi"].rle_id().to_numpy().astype(np.int64)
        self.lon, self.lat, self.cog = (table[name].to_numpy() for name in ("lon", "lat", "cog"))
        self.sog_m_s: Array = table["sog"].to_numpy() * KNOT_M_S

    def __len__(self) -> int:
        return len(self.ship)

    def leg(self, start: Rows, end: Rows) -> tuple[NDArray[np.complex64], Array]:
        """Metres and seconds from one fix to another. NaN where they are one fix, or of two ships."""
        lat = self.lat[start]
        east_m, north_m = east_north_m(lat, wrap_lon(self.lon[end] - self.lon[start]), self.lat[end] - lat)
        is_leg = (self.ship[start] == self.ship[end]) & (start != end)
        seconds = self.second[end] - self.second[start]
        return np.where(is_leg, east_m + 1j * north_m, np.nan), np.where(is_leg, seconds, np.nan)

    def share_of_ship(self, flags: Flags) -> Array:
        """For each fix, the share of its ship's fixes that are flagged."""
        return (np.bincount(self.ship, flags) / np.bincount(self.ship))[self.ship]

    @cached_property
    def has_coarse_stamps(self) -> Flags:
        """Whether the ship's stamps are cut to the minute, or to some seconds that hold several fixes as a rule."""
        starts = np.flatnonzero(np.diff(self.ship, prepend=-1))
        resolution_s = np.gcd(np.gcd.reduceat(self.second % 60, starts), 60)[self.ship]
        shares_stamp = np.diff(self.ship * DAY_S + self.second, prepend=-1) == 0
        step_m = np.zeros(len(self))
        rows = np.flatnonzero(shares_stamp & (resolution_s > 1))
        step_m[rows] = np.abs(self.leg(rows - 1, rows)[0])
        sailed = shares_stamp & (step_m < FASTEST_M_S * resolution_s)
        return (resolution_s == 60) | ((resolution_s > 1) & (self.share_of_ship(sailed) > 0.25))
