"""Read GeoJSON, GeoPackage and Shapefile, in any coordinate system, into longitude and latitude."""

from pathlib import Path

import numpy as np
import pyogrio
import pyproj
import shapely

from wakescope.errors import InputError
from wakescope.geo.boxes import Box
from wakescope.maps.crs import crs_of, from_degrees
from wakescope.maps.shapes import parts_of
from wakescope.settings.maps import VectorSource

LONGEST_EDGE_M = 500  # an edge that is straight in the file's system is a curve in degrees


def read_vector_file(path: Path, source: VectorSource, name: str, window: Box | None) -> np.ndarray:
    """Single points, lines and polygons: at least all that touch `window`."""
    try:
        layer = _choose_layer(path, source.layer, name)
        facts = pyogrio.read_info(path, layer=layer, force_total_bounds=True)
        if facts["features"] == 0 or facts["total_bounds"] is None:
            raise InputError("it holds no shapes.")
        crs = crs_of(source.crs, facts["crs"], facts["total_bounds"])
        wkb = pyogrio.raw.read(path, layer=layer, columns=[], force_2d=True, bbox=_file_window(window, crs))[2]
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(f"it cannot be read as GeoJSON, GeoPackage, Shapefile or Overpass JSON ({error}).") from error

    parts = parts_of(shapely.from_wkb(wkb, on_invalid="fix"))
    if crs.is_projected:
        parts = shapely.segmentize(parts, LONGEST_EDGE_M / crs.axis_info[0].unit_conversion_factor)
    transformer = from_degrees(crs)
    parts = shapely.transform(parts, lambda x, y: transformer.transform(x, y, direction="INVERSE"), interleaved=False)
    if not np.isfinite(shapely.bounds(parts)).all():
        raise InputError(f"some of its coordinates are impossible in {crs.name}. Set the right `crs`.")
    return parts


def _choose_layer(path: Path, configured: str | None, name: str) -> str:
    layers = [layer for layer, geometry_type in pyogrio.list_layers(path) if geometry_type]
    if not layers:
        raise InputError("it holds no shapes.")
    if configured is None and len(layers) == 1:
        return layers[0]
    for layer in layers:
        if layer.lower() == (configured or name).lower():
            return layer
    fault = f"it has no layer `{configured}`" if configured else "it has several layers"
    raise InputError(f"{fault}. Choose with `{{file: ..., layer: ...}}` from: {', '.join(layers)}.")


def _file_window(window: Box | None, crs: pyproj.CRS) -> Box | None:
    """A box in the file's system that holds `window`, which spares reading most of a map of the world."""
    if window is None or window[0] > window[2]:
        return None
    west, south, east, north = from_degrees(crs).transform_bounds(*window, densify_pts=100)
    if not np.isfinite([west, south, east, north]).all():
        return None
    # Longitudes may be written from 0 to 360, or jump at 180.
    return (-361, south, 361, north) if crs.is_geographic else (west, south, east, north)
