"""The legs whose path would cross known land."""

import numpy as np
import shapely

from wakescope.geo.earth import to_degrees
from wakescope.maps.shapes import Shapes
from wakescope.tracks.points import Points

LINE_POINTS = 32  # nearly all lines this long touch no land, which one call then settles


def crosses_land(path: Points, fixes: int, shapes: Shapes) -> np.ndarray:
    """For each of the `fixes`, whether the lines between the points of `path` touch land on the leg that it ends."""
    crossing = np.zeros(fixes, bool)
    if not len(path):
        return crossing
    lon_lat = np.column_stack(to_degrees(path.xyz))
    path = path.split_before(np.abs(np.diff(lon_lat[:, 0], prepend=0)) > 180)
    end = np.flatnonzero(~path.starts_run)
    line = np.cumsum((end % LINE_POINTS == 0) | path.starts_run[end - 1]) - 1
    opens = np.flatnonzero(np.diff(line, prepend=-1))
    points, lines = np.insert(end, opens, end[opens] - 1), np.insert(line, opens, line[opens])
    end = end[shapes.touches("land", shapely.linestrings(lon_lat[points], indices=lines))[line]]
    end = end[shapes.touches("land", shapely.linestrings(np.stack([lon_lat[end - 1], lon_lat[end]], axis=1)))]
    # A step may span several legs, and then takes them all.
    opened = np.bincount(path.row[end - 1] + 1, minlength=fixes + 1)
    return np.cumsum(opened - np.bincount(path.row[end] + 2, minlength=fixes + 1))[:-1] > 0
