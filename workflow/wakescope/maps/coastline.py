"""Land polygons from OpenStreetMap's coastline, which is drawn with the land on its left."""

import numpy as np
import shapely

from wakescope.errors import InputError
from wakescope.geo.boxes import Box, bounds_of, continuous_lon, in_area, padded, width_deg, wrap_lon
from wakescope.maps.shapes import LINE, POLYGON, parts_of

PROBE_OFFSET_DEG = 1e-8  # a tenth of OpenStreetMap's precision
PROBE_SPACING_DEG = 0.002


def land_behind(coast: np.ndarray, water: np.ndarray, area: Box | None, reach_m: float) -> np.ndarray:
    """The land in a box around `area`, less the inland `water`, and the coast beyond that box as lines.

    With water and no coast at all, the area lies inland. Longitudes may run past 180.
    """
    water = parts_of(water, POLYGON)
    if not len(coast) and not len(water):
        return coast
    lon, lat = shapely.get_coordinates([*coast, *water]).T
    bounds = _closed_bounds(coast, area or bounds_of(lon, lat, 1000), reach_m)
    frame = shapely.box(bounds[0], bounds[1], bounds[0] + width_deg(bounds), bounds[3])
    coast, water = (
        shapely.transform(parts, lambda xy: np.column_stack([continuous_lon(xy[:, 0], bounds), xy[:, 1]]))
        for parts in (coast, water)
    )
    land = shapely.union_all(_faces_on_the_left(coast, frame)) if len(coast) else frame
    land = land.difference(shapely.union_all(shapely.make_valid(water, method="structure")))
    return np.concatenate([parts_of(land, POLYGON), parts_of(shapely.difference(coast, frame), LINE)])


def _closed_bounds(coast: np.ndarray, area: Box, reach_m: float) -> Box:
    """The widest of a few boxes around `area` in which the coast has no loose end, and so parts land from sea."""
    ends = shapely.get_coordinates([shapely.get_point(coast, 0), shapely.get_point(coast, -1)])
    ends[:, 0] %= 360
    places, meeting = np.unique(ends, axis=0, return_counts=True)
    lon, lat = wrap_lon(places[meeting % 2 == 1, 0]), places[meeting % 2 == 1, 1]
    for pad_m in (*(reach_m / 2 ** np.arange(12)), -0.01):
        bounds = padded(area, pad_m)
        inside = in_area(lon, lat, bounds)
        if not inside.any():
            return bounds
    raise InputError(
        f"its coastline breaks off at longitude {lon[inside][0]:.5f}, latitude {lat[inside][0]:.5f}, so land cannot be "
        "told from sea. Set an `area` that the coastline crosses unbroken, or give land polygons."
    )


def _faces_on_the_left(coast: np.ndarray, frame: shapely.Polygon) -> np.ndarray:
    faces = parts_of(shapely.polygonize(parts_of(shapely.union_all([*coast, frame.boundary]))))
    faces = faces[shapely.contains(frame, shapely.point_on_surface(faces))]

    points, line = shapely.get_coordinates(shapely.segmentize(coast, PROBE_SPACING_DEG), return_index=True)
    steps = np.diff(points, axis=0)
    lengths = np.hypot(*steps.T)
    real = (line[1:] == line[:-1]) & (lengths > 0)
    middles = (points[:-1] + steps / 2)[real]
    leftward = steps[real, ::-1] * [-1, 1] / lengths[real, None] * PROBE_OFFSET_DEG

    def probes_per_face(probes: np.ndarray) -> np.ndarray:
        face, _ = shapely.STRtree(shapely.points(probes)).query(faces, predicate="contains")
        return np.bincount(face, minlength=len(faces))

    return faces[probes_per_face(middles + leftward) > probes_per_face(middles - leftward)]
