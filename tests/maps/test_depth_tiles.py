import numpy as np
import polars as pl
import pytest

from tests.maps.map_files import write_geotiff
from wakescope.maps.depth_files import depth_raster, depth_tiles, open_depth_files
from wakescope.maps.grids import Grids
from wakescope.maps.shapes import Shapes
from wakescope.settings.maps import MapSettings

STEP_DEG = 0.001
COAST = (0, 45, 20, 60)


def true_depth(lon, lat):
    """Banks 2 km apart."""
    return 20 + 10 * np.sin(lon * 200) * np.sin(lat * 300)


def survey(folder, west):
    lon, lat = west + STEP_DEG * (np.arange(400) + 0.5), 54.4 - STEP_DEG * (np.arange(400) + 0.5)
    return write_geotiff(folder / f"{west}.tif", true_depth(*np.meshgrid(lon, lat)), west, 54.4, STEP_DEG)


def lane(west, points=500):
    lon = np.linspace(west + 0.02, west + 0.38, points)
    return pl.DataFrame({"lon": lon, "lat": np.linspace(54.12, 54.21, points), "step_s": 5})


def grids_of(folder, paths, bounds, lanes, max_cells=400_000, beyond_raster=True):
    with open_depth_files(MapSettings(depth=paths).depth, paths) as files:
        raster = depth_raster(files, bounds, 20, max_cells)
        tiles = depth_tiles(files, raster, lanes, 20, max_cells, beyond_raster=beyond_raster)
    Grids.build(Shapes.empty(), raster, tiles).save(folder / "grids")
    return Grids.load(folder / "grids")


def depth_on(grids, points):
    return grids.features(points["lon"], points["lat"])["water_depth"]


def error_m(grids, points):
    return np.abs(depth_on(grids, points) - true_depth(points["lon"].to_numpy(), points["lat"].to_numpy())).max()


@pytest.mark.parametrize(("west", "coast"), [(10, COAST), (179.8, (170, 45, -170, 60))])
def test_on_a_whole_coast_depth_keeps_its_detail_under_the_tracks(tmp_path, west, coast):
    points = lane(west).with_columns((pl.col("lon") + 180) % 360 - 180)
    grids = grids_of(tmp_path, [survey(tmp_path, west)], coast, [points])
    on_lane = true_depth(lane(west)["lon"].to_numpy(), points["lat"].to_numpy())
    assert np.abs(depth_on(grids, points) - on_lane).max() < 0.3
    assert np.abs(depth_on(Grids.build(Shapes.empty(), grids.depth), points) - on_lane).max() > 3


def test_a_distant_ship_gets_its_depth_and_changes_none_in_the_port(tmp_path):
    paths, port = [survey(tmp_path, 10), survey(tmp_path, 15)], (10, 54.1, 10.4, 54.25)
    alone = grids_of(tmp_path, paths, port, [lane(10)], max_cells=2_000_000)
    assert not alone.depth_tiles
    expected = depth_on(alone, lane(10)).tolist()
    both = grids_of(tmp_path, paths, port, [lane(10), lane(15)], max_cells=2_000_000)
    assert depth_on(both, lane(10)).tolist() == expected
    assert error_m(both, lane(15)) < 0.3


def test_within_the_budget_the_busy_lane_keeps_most_detail(tmp_path):
    busy, quiet = lane(10, points=50_000), lane(15, points=50)
    grids = grids_of(tmp_path, [survey(tmp_path, 10), survey(tmp_path, 15)], COAST, [busy, quiet], max_cells=200_000)
    assert sum(tiles.values.size for tiles in grids.depth_tiles) <= 200_000
    assert error_m(grids, busy[5000:-5000]) < 0.4 < error_m(grids, quiet)
