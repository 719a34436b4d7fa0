"""Write map files as other programs do."""

import json

import numpy as np
import pyogrio
import pyproj
import rasterio
import shapely

from wakescope.maps.layers import read_shapes
from wakescope.settings.maps import MapSettings

AREA = (10.0, 54.0, 10.4, 54.4)
GEOD = pyproj.Geod(ellps="WGS84")


def write_vectors(path, geometries, crs="EPSG:4326", layer=None):
    """`geometries` are in degrees, and are written in `crs`."""
    to_file = pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True)
    wkb = shapely.to_wkb(shapely.transform(geometries, to_file.transform, interleaved=False))
    pyogrio.raw.write(path, wkb, [], [], crs=crs, geometry_type="Unknown", layer=layer)
    return str(path)


def write_geojson(path, *geometries):
    features = [{"type": "Feature", "properties": {}, "geometry": geometry} for geometry in geometries]
    collection = {"type": "FeatureCollection", "features": features}
    path.write_text(json.dumps(collection, default=lambda geometry: geometry.__geo_interface__))
    return str(path)


def write_geotiff(path, values, west, north, step, crs="EPSG:4326", *, ascending=False, **options):
    """Row 0 of `values` is the northernmost."""
    transform = rasterio.Affine(step, 0, west, 0, -step, north)
    if ascending:
        values, transform = values[::-1], rasterio.Affine(step, 0, west, 0, step, north - step * len(values))
    height, width = np.shape(values)
    with rasterio.open(path, "w", "GTiff", width, height, 1, crs, transform, values.dtype, **options) as file:
        file.write(values, 1)
    return str(path)


def shapes_of(area=AREA, **layers):
    return read_shapes(MapSettings.model_validate(layers), area)
