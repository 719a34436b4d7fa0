"""Map look-ups beside shapely's nearest-edge query, on a simulated coast and simulated tracks."""

import numpy as np
import pyproj
import shapely

from tests.benchmarks.measure import show, timed
from wakescope.maps.grids import Grids
from wakescope.maps.raster import Raster
from wakescope.maps.shapes import Shapes

PLANE = pyproj.Proj(proj="aeqd", lon_0=10.2, lat_0=54.4, ellps="WGS84")
TRACKS, STEPS, COMPARED = 4000, 120, 20_000


def bay(vertices, random):
    """In metres: land around a rough bay about 16 km wide."""
    angle = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    waves = np.geomspace(3, vertices / 4, 30).astype(int)
    radius = 8000 + sum(2000 / wave * np.sin(wave * angle + random.uniform(0, 7)) for wave in waves)
    shore = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return shapely.Polygon(shapely.box(-20e3, -20e3, 20e3, 20e3).exterior, [shore])


def main():
    random = np.random.default_rng(0)
    course = random.uniform(0, 2 * np.pi, (TRACKS, 1))
    x, y = (
        (random.uniform(-5000, 5000, (TRACKS, 1)) + 25 * np.arange(STEPS) * part(course)).ravel()
        for part in (np.sin, np.cos)
    )
    lon, lat = PLANE(x, y, inverse=True)
    for vertices in (5000, 200_000):
        land = bay(vertices, random)
        shapes = Shapes({"land": shapely.transform(land, lambda x, y: PLANE(x, y, inverse=True), interleaved=False)})
        with timed() as building:
            grids = Grids.build(shapes)
        grids.features(lon[:9], lat[:9])
        with timed() as ours:
            distance_m = grids.features(lon, lat)["dist_to_land"]
        with timed() as testing:
            on_land = shapes.on_land(lon, lat)

        shore = np.array(land.interiors[0].coords)
        tree = shapely.STRtree(shapely.linestrings(np.stack([shore[:-1], shore[1:]], axis=1)))
        points = shapely.points(x[:COMPARED], y[:COMPARED])
        with timed() as theirs:
            _, reference_m = tree.query_nearest(points, return_distance=True, all_matches=False)
        error_m = np.abs(distance_m[:COMPARED] - np.where(on_land[:COMPARED], 0, reference_m)).max()

        coast = f"{vertices:,} vertices"
        show(f"Building the tree, {coast}", building.cpu_s, "CPU s")
        show(f"Distance to land, {coast}", 1e6 * ours.cpu_s / len(x), "us/point")
        show("  times as fast as shapely's STRtree", theirs.cpu_s / COMPARED / (ours.cpu_s / len(x)), "x")
        show("  largest difference from shapely", error_m, "m", at_most=5)
        show(f"On land or not, {coast}", 1e6 * testing.cpu_s / len(x), "us/point")

    depth = Raster(random.uniform(5, 30, (1000, 1000)).astype(np.float32), (10.05, 54.3, 10.35, 54.5))
    with timed() as sounding:
        depth.at(lon, lat)
    show("Depth", 1e6 * sounding.cpu_s / len(x), "us/point")


if __name__ == "__main__":
    main()
