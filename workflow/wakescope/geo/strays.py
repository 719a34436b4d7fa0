"""Strays: the few ships that are far from all others, and must not decide where the maps lie or what is fitted."""

from itertools import product

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from wakescope.geo.boxes import Box, bounds_of
from wakescope.geo.earth import earth_centred

CUBE_M, CUBE_DAYS = 40_000, 365
CUBES_ACROSS = 512  # more than span the Earth
MAX_STRAY_SHARE = 1 / 3


def is_astray(ship: ArrayLike, lon: ArrayLike, lat: ArrayLike, day: ArrayLike = 0) -> NDArray[np.bool_]:
    """For each place: no other ship is in its cube of space and time, or in one next to it. `day` is a day's number.

    Where many ships have such places, as on an ocean, that is what the traffic is like, and none is astray.
    """
    strides = CUBES_ACROSS ** np.arange(4)
    cube = (earth_centred(lon, lat) // CUBE_M).astype(np.int64) @ strides[:3]
    cube += np.asarray(day, np.int64) // CUBE_DAYS * strides[3]
    places = pl.DataFrame({"ship": np.asarray(ship), "cube": cube})
    around = pl.DataFrame({"step": np.array(list(product((-1, 0, 1), repeat=4))) @ strides})
    shared = (
        places.group_by("cube")
        .agg(lowest=pl.min("ship"), highest=pl.max("ship"))
        .join(around, how="cross")
        .group_by(pl.col("cube") + pl.col("step"))
        .agg(is_shared=pl.min("lowest") != pl.max("highest"))
        .filter("is_shared")
    )
    astray = ~places["cube"].is_in(shared["cube"].implode())
    are_few = places["ship"].filter(astray).n_unique() <= MAX_STRAY_SHARE * places["ship"].n_unique()
    return astray.to_numpy() & are_few


def main_bounds(ship: ArrayLike, lon: ArrayLike, lat: ArrayLike, pad_m: float = 0) -> Box:
    """The box around the places that are not astray."""
    together = ~is_astray(ship, lon, lat)
    return bounds_of(np.asarray(lon)[together], np.asarray(lat)[together], pad_m)
