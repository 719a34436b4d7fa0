"""Boxes and flat frames on the WGS 84 ellipsoid. A box whose west lies above its east crosses the 180th meridian."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Box = tuple[float, float, float, float]

EQUATOR_RADIUS_M = 6_378_137.0
ECCENTRICITY = 0.0818191908426215
METRES_PER_DEGREE = 111_195.0  # on the mean sphere: for sizes of cells and margins, not for measuring
SHORTEST_DEGREE_M = 110_574.0
KNOT_M_S = 1852 / 3600


def wrap_lon(lon: ArrayLike) -> Array:
    """Longitudes in [-180, 180]; those already there keep their exact value."""
    lon = np.asarray(lon, dtype=np.float64)
    return lon - 360 * np.rint(lon / 360)


def width_deg(bounds: Sequence[float]) -> float:
    west, _, east, _ = bounds
    return east - west + (360 if west > east else 0)


def centre_of(bounds: Sequence[float]) -> tuple[float, float]:
    return float(wrap_lon(bounds[0] + width_deg(bounds) / 2)), (bounds[1] + bounds[3]) / 2


def continuous_lon(lon: ArrayLike, bounds: Sequence[float]) -> Array:
    """Longitudes that rise without a jump from the box's west to its east, past 180 if need be."""
    lon = np.asarray(lon, dtype=np.float64)
    return lon - 360 * np.rint((lon - bounds[0] - width_deg(bounds) / 2) / 360)


def in_area(lon: ArrayLike, lat: ArrayLike, area: Sequence[float] | None) -> NDArray[np.bool_]:
    """Edges count as inside; no area holds everything."""
    lon, lat = np.asarray(lon), np.asarray(lat)
    if area is None:
        return np.ones(lon.shape, dtype=bool)
    west, south, east, north = area
    between = (lon >= west) & (lon <= east) if west <= east else (lon >= west) | (lon <= east)
    return between & (lat >= south) & (lat <= north)


def bounds_of(lon: ArrayLike, lat: ArrayLike, pad_m: float = 0) -> Box:
    """The narrowest box around the points, widened by `pad_m`."""
    lon, lat = wrap_lon(lon), np.asarray(lat, dtype=np.float64)
    known = np.isfinite(lon) & np.isfinite(lat)
    lon, lat = lon[known], lat[known]
    west, east = lon.min(), lon.max()
    if east - west > 180:
        ordered = np.unique(lon)
        widest_gap = np.diff(ordered, append=ordered[0] + 360).argmax()
        west, east = ordered[(widest_gap + 1) % len(ordered)], ordered[widest_gap]
    return padded((float(west), float(lat.min()), float(east), float(lat.max())), pad_m)


def padded(bounds: Sequence[float], pad_m: float) -> Box:
    """A box that holds every point within `pad_m` of `bounds`."""
    west, south, east, north = bounds
    pad_lat = pad_m / SHORTEST_DEGREE_M
    south, north = max(south - pad_lat, -90.0), min(north + pad_lat, 90.0)
    pad_lon = pad_lat / np.cos(np.radians(max(abs(south), abs(north))))
    if width_deg(bounds) + 2 * pad_lon >= 360:
        return -180.0, south, 180.0, north
    return float(wrap_lon(west - pad_lon)), south, float(wrap_lon(east + pad_lon)), north


def plain_boxes(bounds: Sequence[float]) -> list[Box]:
    """The box, or its two sides of the 180th meridian."""
    west, south, east, north = bounds
    spans = [(west, east)] if west <= east else [(west, 180.0), (-180.0, east)]
    return [(start, south, end, north) for start, end in spans]


def earth_centred(lon: ArrayLike, lat: ArrayLike) -> Array:
    """[n, 3] metres from the Earth's centre. Straight lines there are 0.004% shorter than geodesics at 200 km."""
    lon, lat = np.radians(lon, dtype=np.float64), np.radians(lat, dtype=np.float64)
    sin_lat = np.sin(lat)
    normal_m = EQUATOR_RADIUS_M / np.sqrt(1 - (ECCENTRICITY * sin_lat) ** 2)
    from_axis_m = normal_m * np.cos(lat)
    up_axis_m = normal_m * (1 - ECCENTRICITY**2) * sin_lat
    return np.stack([from_axis_m * np.cos(lon), from_axis_m * np.sin(lon), up_axis_m], axis=-1)


class LocalFrame:
    """Metres east and north of a box's centre: the ellipsoidal stereographic projection, which is conformal.

    Lengths are 0.01% too long 130 km from the centre and 1% at 1,300 km. Away from the centre, y is not true north.
    """

    def __init__(self, bounds: Sequence[float]) -> None:
        self.bounds = tuple(bounds)
        self.centre_lon, self.centre_lat = centre_of(bounds)
        lat = np.radians(self.centre_lat)
        self._sin, self._cos = _conformal_latitude(lat)
        parallel_radius_m = EQUATOR_RADIUS_M * np.cos(lat) / np.sqrt(1 - (ECCENTRICITY * np.sin(lat)) ** 2)
        self._diameter_m = 2 * parallel_radius_m / self._cos

    def to_metres(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Array, Array]:
        sin, cos = _conformal_latitude(np.radians(lat, dtype=np.float64))
        turn = np.radians(np.asarray(lon, dtype=np.float64) - self.centre_lon)
        along = cos * np.cos(turn)
        scale_m = self._diameter_m / (1 + self._sin * sin + self._cos * along)
        return scale_m * cos * np.sin(turn), scale_m * (self._cos * sin - self._sin * along)

    def to_degrees(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        u, v = np.asarray(x, dtype=np.float64) / self._diameter_m, np.asarray(y, dtype=np.float64) / self._diameter_m
        east, north, up = 2 * u, 2 * v, 1 - u**2 - v**2
        along = up * self._cos - north * self._sin
        conformal = np.arctan2(up * self._sin + north * self._cos, np.hypot(east, along))
        e2 = ECCENTRICITY**2
        lat = (
            conformal
            + (e2 / 2 + 5 * e2**2 / 24 + e2**3 / 12) * np.sin(2 * conformal)
            + (7 * e2**2 / 48 + 29 * e2**3 / 240) * np.sin(4 * conformal)
            + 7 * e2**3 / 120 * np.sin(6 * conformal)
        )
        return wrap_lon(self.centre_lon + np.degrees(np.arctan2(east, along))), np.degrees(lat)


def _conformal_latitude(lat_rad: Array) -> tuple[Array, Array]:
    """Its sine and cosine, in a form that stays finite at the poles."""
    sin = np.sin(lat_rad)
    shift = np.sinh(ECCENTRICITY * np.arctanh(ECCENTRICITY * sin))
    rise, run = sin * np.sqrt(1 + shift**2) - shift, np.cos(lat_rad)
    length = np.sqrt(rise**2 + run**2)
    return rise / length, run / length
