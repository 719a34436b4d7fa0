"""Real traffic and real recordings, from raw files to a report, with short training."""

from pathlib import Path

import polars as pl
import pytest
import shapely

from tests.report.browser import check_report
from tests.running import run_workflow
from tests.workflow.tiny import BRIEF

pytestmark = pytest.mark.slow

KNOT_M_S = 1852 / 3600


def kiel(data):
    layers = ("land", "ferry_routes", "restricted_areas", "berths")
    return {
        "area": [10.12, 54.31, 10.33, 54.46],
        "ais": [{"files": f"{data}/kiel/positions.csv.gz"}],
        "vessels": f"{data}/kiel/vessels.csv",
        "maps": {layer: f"{data}/kiel/{layer}.geojson" for layer in layers} | depth(data),
        "split": {"by": "vessel"},
    }


def kattegat(data):
    columns = {"mmsi": "id", "timestamp": "time", "lon": "longitude_deg", "lat": "latitude_deg"}
    return {
        "area": [10.5, 57.1, 12.0, 57.6],
        "ais": [{"files": f"{data}/kattegat/positions.parquet", "columns": columns | {"ship_type": "type_code"}}],
        "maps": {"land": f"{data}/kattegat/land.geojson"} | depth(data),
        "split": {"by": "vessel"},
    }


def seine(data):
    return {"area": [1.2, 48.95, 1.75, 49.3], "ais": [{"files": f"{data}/seine/*.log.gz", "timezone": "Europe/Paris"}]}


def depth(data):
    return {"depth": [{"file": f"{data}/depth_400m_utm32.tif", "positive": "down"}]}


@pytest.mark.parametrize("region", [kiel, kattegat, seine])
def test_real_traffic_runs_to_a_report(real_data, tmp_path, region):
    config = {"name": "real", **region(real_data), **BRIEF}
    run_workflow(tmp_path, config)
    results = tmp_path / "results/real"

    tracks = pl.read_parquet(results / "tracks/*.parquet")
    assert 3 < tracks["speed"].median() / KNOT_M_S < 15
    assert tracks["speed"].quantile(0.999) / KNOT_M_S < 40
    if "maps" in config:
        land = shapely.union_all(shapely.get_parts(shapely.from_geojson(Path(config["maps"]["land"]).read_bytes())))
        shapely.prepare(land)
        assert not shapely.contains_xy(land, tracks.select("lon", "lat").to_numpy()).any()
    assert "simulated" not in check_report(results / "report.html").lower()
