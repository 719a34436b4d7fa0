"""Compiled kernels over Earth-centred points and vectors."""

import numpy as np

from wakescope.geo.earth import POLAR_SQUEEZE
from wakescope.kernels import kernel


@kernel(inline="always")
def distance_m(xyz: np.ndarray, i: int, j: int) -> float:
    return np.sqrt((xyz[i, 0] - xyz[j, 0]) ** 2 + (xyz[i, 1] - xyz[j, 1]) ** 2 + (xyz[i, 2] - xyz[j, 2]) ** 2)


@kernel(inline="always")
def _sines_and_cosines(xyz: np.ndarray, i: int) -> tuple[float, float, float, float]:
    from_axis_m = np.sqrt(xyz[i, 0] ** 2 + xyz[i, 1] ** 2)
    up_m = xyz[i, 2] / POLAR_SQUEEZE
    normal_m = np.sqrt(from_axis_m**2 + up_m**2)
    return xyz[i, 1] / from_axis_m, xyz[i, 0] / from_axis_m, up_m / normal_m, from_axis_m / normal_m


@kernel(error_model="numpy")
def from_compass(xyz: np.ndarray, length: np.ndarray, bearing_deg: np.ndarray) -> np.ndarray:
    """Earth-centred vectors that leave `xyz` on a true bearing."""
    vectors = np.empty_like(xyz)
    for i in range(len(xyz)):
        sin_lon, cos_lon, sin_lat, cos_lat = _sines_and_cosines(xyz, i)
        east, north = length[i] * np.sin(np.radians(bearing_deg[i])), length[i] * np.cos(np.radians(bearing_deg[i]))
        vectors[i, 0] = -east * sin_lon - north * sin_lat * cos_lon
        vectors[i, 1] = east * cos_lon - north * sin_lat * sin_lon
        vectors[i, 2] = north * cos_lat
    return vectors


@kernel(error_model="numpy")
def east_and_north(xyz: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The parts of earth-centred `vectors` along the surface at `xyz`."""
    east, north = np.empty(len(xyz)), np.empty(len(xyz))
    for i in range(len(xyz)):
        sin_lon, cos_lon, sin_lat, cos_lat = _sines_and_cosines(xyz, i)
        east[i] = vectors[i, 1] * cos_lon - vectors[i, 0] * sin_lon
        north[i] = vectors[i, 2] * cos_lat - (vectors[i, 0] * cos_lon + vectors[i, 1] * sin_lon) * sin_lat
    return east, north
