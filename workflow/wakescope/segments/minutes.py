"""Each ship's timeline at one point a minute: what the `context` encoder and the context trees read."""

import numpy as np
import polars as pl

MINUTE_US = 60 * 10**6
SERIES_SCHEMA = pl.Schema(
    {"mmsi": pl.Int64(), "minute": pl.Int64(), "lon": pl.Float64(), "lat": pl.Float64()}
    | dict.fromkeys(("speed", "course", "heading", "report_gap_s"), pl.Float32())
    | {"stopped": pl.Boolean()}
)
TRACK_COLUMNS = ("mmsi", "timestamp", "lon", "lat", "speed", "course", "heading", "report_gap_s")
SHIP_STRIDE = 2**32  # more minutes than any clock counts, so that one integer orders ships and times


def minute_series(tracks: pl.DataFrame, stops: pl.DataFrame) -> pl.DataFrame:
    """A row for each ship and minute since 1970 in which it is under way or stopped. A missing minute is a silence.

    Under way, a row is the track's first point in that minute. A stop has its position, speed 0 and no angles.
    """
    under_way = tracks.select(
        *(name for name in TRACK_COLUMNS if name in tracks and name != "timestamp"),
        minute=epoch_minute("timestamp"),
        stopped=False,
    )
    minutes = pl.int_ranges(epoch_minute("start"), epoch_minute("end") + 1)
    stopped = stops.select("mmsi", "lon", "lat", minute=minutes, speed=0.0, stopped=True).explode("minute")
    both = pl.concat([SERIES_SCHEMA.to_frame(), under_way, stopped], how="diagonal_relaxed").cast(SERIES_SCHEMA)
    repeated = (pl.col("mmsi").diff() == 0) & (pl.col("minute").diff() == 0)
    return both.sort("mmsi", "minute", maintain_order=True).filter(~repeated.fill_null(False))


def epoch_minute(column: str) -> pl.Expr:
    return pl.col(column).dt.epoch("us") // MINUTE_US


class Windows:
    """Finds the minutes around any ship and time in a minute series, which stays as sparse as it is."""

    def __init__(self, series: pl.DataFrame) -> None:
        self.series = series
        self._ships = series["mmsi"].unique(maintain_order=True).to_numpy()
        self.keys = self.keys_of(series["mmsi"].to_numpy(), series["minute"].to_numpy())

    def keys_of(self, mmsi: np.ndarray, minute: np.ndarray) -> np.ndarray:
        """Integers that rise with ship and minute, by one a minute. Those of an unknown ship are far from any row's."""
        ship = np.where(np.isin(mmsi, self._ships), np.searchsorted(self._ships, mmsi), -1)
        return ship * SHIP_STRIDE + minute

    def rows(self, mmsi: np.ndarray, minute: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """(windows, offsets): the series' row that many minutes from each window's own, or -1 in a silence."""
        wanted = self.keys_of(mmsi, minute)[:, None] + offsets
        if not len(self.keys):
            return np.full(wanted.shape, -1)
        found = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        return np.where(self.keys[found] == wanted, found, -1)

    def gather(self, rows: np.ndarray, columns: tuple[str, ...]) -> np.ndarray:
        """(*rows.shape, columns) as float32, NaN in a silence and where a value is unknown."""
        picked = self.series.select(pl.col(columns).gather(pl.Series(rows.ravel()).replace(-1, None)))
        return picked.cast(pl.Float32).to_numpy().reshape(*rows.shape, len(columns))
