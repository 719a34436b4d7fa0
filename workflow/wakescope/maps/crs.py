"""Which coordinate system a map file is in."""

from collections.abc import Sequence
from typing import Any

import pyproj

from wakescope.errors import InputError

DEGREES = pyproj.CRS("EPSG:4326")


def crs_of(configured: str | None, in_file: Any, bounds: Sequence[float]) -> pyproj.CRS:
    """The setting, else what the file names, else degrees if the coordinates within `bounds` can be degrees."""
    try:
        crs = pyproj.CRS.from_user_input(configured or in_file or DEGREES).to_2d()
    except pyproj.exceptions.CRSError as error:
        raise InputError(f"its coordinate system is not known ({error}). Set `crs`, such as EPSG:25832.") from error
    if not (configured or crs.is_geographic or crs.is_projected):
        crs = DEGREES  # GeoPackage's "undefined" systems
    west, south, east, north = bounds
    if crs.is_geographic and (max(abs(west), abs(east)) > 361 or max(abs(south), abs(north)) > 91):
        raise InputError(
            f"its coordinates (x {west:.6g} to {east:.6g}, y {south:.6g} to {north:.6g}) are not longitude and "
            "latitude, and no other system is named. Name it, as in `{file: ..., crs: EPSG:25832}`."
        )
    return crs


def from_degrees(crs: pyproj.CRS) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(DEGREES, crs, always_xy=True)
