"""A flat frame around a place."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Proj

from wakescope.geo.boxes import centre_of
from wakescope.geo.earth import Array


class LocalFrame:
    """Metres east and north of a box's centre: the ellipsoidal stereographic projection, which is conformal.

    Lengths are 0.01% too long 130 km from the centre and 1% at 1,300 km. Away from the centre, y is not true north.
    """

    def __init__(self, bounds: Sequence[float]) -> None:
        lon, lat = centre_of(bounds)
        self._projection = Proj(proj="stere", lon_0=lon, lat_0=lat, ellps="WGS84")

    def to_metres(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Array, Array]:
        return self._project(lon, lat, inverse=False)

    def to_degrees(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        return self._project(x, y, inverse=True)

    def _project(self, first: ArrayLike, second: ArrayLike, *, inverse: bool) -> tuple[Array, Array]:
        projected = np.array(self._projection(np.asarray(first), np.asarray(second), inverse=inverse))
        # PROJ gives infinity for a missing place; the rest of the library uses NaN.
        projected[np.isinf(projected)] = np.nan
        return projected[0], projected[1]
