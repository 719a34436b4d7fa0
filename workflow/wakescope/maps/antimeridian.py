"""Bring shapes that cross or lie beyond the 180th meridian into longitudes from -180 to 180."""

import numpy as np
import shapely

from wakescope.geo.boxes import Box, plain_boxes
from wakescope.maps.shapes import POLYGON, parts_of


def unwrapped(parts: np.ndarray) -> np.ndarray:
    """Edges that jump from 179 to -179 go the short way instead, to 181."""
    parts = parts.copy()
    west, _, east, _ = shapely.bounds(parts).T
    for index in np.flatnonzero(east - west > 180):
        if shapely.get_dimensions(parts[index]) == POLYGON:
            shell, *holes = (_unwrapped_ring(ring) for ring in shapely.get_rings(parts[index]))
            middle = (shell[:, 0].min() + shell[:, 0].max()) / 2
            holes = [hole - [360 * np.rint((hole[0, 0] - middle) / 360), 0] for hole in holes]
            parts[index] = shapely.Polygon(shell, holes)
        else:
            parts[index] = shapely.LineString(_unwrapped_line(parts[index]))
    return parts


def cut_to(parts: np.ndarray, bounds: Box) -> np.ndarray:
    """What lies within `bounds`, of valid parts whose longitudes may be off by a whole turn."""
    pieces = []
    for west, south, east, north in plain_boxes(bounds):
        for turn in (-360, 0, 360):
            box = shapely.box(west + turn, south, east + turn, north)
            cut = parts[shapely.intersects(box, shapely.envelope(parts))]
            dimensions = shapely.get_dimensions(cut)
            crossing = ~shapely.covers(box, shapely.envelope(cut))
            cut[crossing] = shapely.intersection(cut[crossing], box)
            for dimension in np.unique(dimensions):  # a polygon that touches the box must not leave a line
                kept = parts_of(cut[dimensions == dimension], dimension)
                pieces.append(shapely.transform(kept, lambda xy, turn=turn: xy - [turn, 0]))
    return np.concatenate([parts[:0], *pieces])


def _unwrapped_line(line: shapely.Geometry) -> np.ndarray:
    lon, lat = shapely.get_coordinates(line).T
    steps = np.diff(lon)
    turns = np.where(np.abs(steps) == 360, 0, np.rint(steps / 360))  # a whole turn is the edge of a world map
    return np.column_stack([lon - 360 * np.concatenate([[0], np.cumsum(turns)]), lat])


def _unwrapped_ring(ring: shapely.Geometry) -> np.ndarray:
    points = _unwrapped_line(ring)
    if abs(points[-1, 0] - points[0, 0]) < 180:
        return points
    pole = np.copysign(90, points[:, 1].mean())  # the ring goes round the world
    return np.vstack([points, [points[-1, 0], pole], [points[0, 0], pole]])
