"""Made-up tracks and stops, and their encounters."""

from datetime import timedelta

import numpy as np
import polars as pl

from tests.features.made_up import NOON, vessels_of
from tests.tracks.sailing import at_metres
from wakescope.encounters.listing import list_encounters
from wakescope.geo.earth import KNOT_M_S
from wakescope.settings.features import EncounterSettings, RiskSettings
from wakescope.storage.tables import TIMESTAMP

SETTINGS = EncounterSettings()
STOPS = {"mmsi": pl.Int64, "start": TIMESTAMP, "end": TIMESTAMP, "lon": pl.Float64, "lat": pl.Float64}


def encounters_of(tracks, vessels=None, stops=()):
    vessels = vessels_of() if vessels is None else vessels
    return list_encounters(tracks, pl.DataFrame(list(stops), STOPS, orient="row"), vessels, SETTINGS, RiskSettings())


def numbered(*ships):
    return pl.concat(ship.with_columns(traj_id=pl.lit(number, pl.Int64)) for number, ship in enumerate(ships))


def only(*ships, vessels=None, stops=()):
    (encounter,) = encounters_of(numbered(*ships), vessels, stops).rows(named=True)
    return encounter


def sail(mmsi, at, *orders, since_s=-600, until_s=900, step_s=5, zero=NOON):
    """A ship that is `at` (east, north) metres at `zero`. Its (second, course, knots) change evenly between orders."""
    time_s = np.arange(min(since_s, 0), max(until_s, 0) + 1)
    course, knots = (np.interp(time_s, [order[0] for order in orders], [order[k] for order in orders]) for k in (1, 2))
    way = np.cumsum(knots * KNOT_M_S * np.exp(1j * np.radians(course)))
    way -= way[time_s == 0]
    lon, lat = at_metres(at[0] + way.imag, at[1] + way.real)
    epoch_s = int(zero.timestamp()) + time_s
    return (
        pl.DataFrame({"lon": lon, "lat": lat, "speed": knots * KNOT_M_S, "course": course % 360})
        .with_columns(
            pl.col("speed", "course").cast(pl.Float32),
            mmsi=pl.lit(mmsi, pl.Int64),
            timestamp=pl.Series(epoch_s * 10**6).cast(TIMESTAMP),
            heading=pl.lit(None, pl.Float32),
            time_diff=pl.lit(step_s / 2, pl.Float32),
            report_gap_s=pl.lit(step_s, pl.Float32),
            step_s=pl.lit(step_s, pl.UInt8),
        )
        .filter((epoch_s % step_s == 0) & (time_s >= since_s) & (time_s <= until_s))
    )


def stop(mmsi, at, since_s, until_s, zero=NOON):
    lon, lat = at_metres(*at)
    return mmsi, zero + timedelta(seconds=since_s), zero + timedelta(seconds=until_s), float(lon), float(lat)
