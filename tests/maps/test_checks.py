from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
import shapely

from tests.maps.map_files import write_geojson, write_geotiff
from wakescope.errors import InputError
from wakescope.maps.checks import check_maps, moving_sample
from wakescope.maps.depth_files import open_depth_files
from wakescope.maps.layers import read_shapes
from wakescope.settings.maps import MapSettings

LON, LAT = np.linspace(10.0002, 10.3998, 1000), np.full(1000, 54.2)


def check(lon=LON, lat=LAT, **given):
    maps = MapSettings.model_validate(given)
    with open_depth_files(maps.depth, [source.file for source in maps.depth]) as files:
        return check_maps(lon, lat, read_shapes(maps, None), files, maps)


def land_over(share, tmp_path):
    return write_geojson(tmp_path / "coast.geojson", shapely.box(9, 54, 10 + 0.4 * share, 55))


def test_land_over_an_eighth_of_the_traffic_stops_the_run_unless_accepted(tmp_path):
    with pytest.raises(InputError, match=r"`maps.land`: 12\.5% .*coast\.geojson.*max_on_land_share"):
        check(land=land_over(0.125, tmp_path))
    assert "12.5%" in check(land=land_over(0.125, tmp_path), max_on_land_share=0.2)["warnings"][0]


@pytest.mark.parametrize(("share", "warnings"), [(0.005, 0), (0.03, 1)])
def test_a_smaller_share_on_land_is_recorded(tmp_path, share, warnings):
    found = check(land=land_over(share, tmp_path))
    assert (found["on_land_share"], len(found["warnings"])) == (pytest.approx(share), warnings)


@pytest.mark.parametrize(("value", "wrong", "right"), [(-12.0, "down", "up"), (12.0, "up", "down")])
def test_the_wrong_sign_stops_the_run_and_names_the_right_one(tmp_path, value, wrong, right):
    path = write_geotiff(tmp_path / "a.tif", np.full((40, 20), value), 10, 54.4, 0.01)
    with pytest.raises(InputError, match=rf"100% .*a\.tif sail above ground\. Set `positive: {right}`"):
        check(depth={"file": path, "positive": wrong})
    assert check(depth={"file": path, "positive": right})["depth"] == [
        {"file": path, "covered_share": 0.5, "above_ground_share": 0}
    ]


def test_without_an_area_a_layer_far_from_the_traffic_stops_the_run(tmp_path):
    with pytest.raises(InputError, match=r"`maps.berths`.*longitude comes before latitude"):
        check(berths=write_geojson(tmp_path / "a.geojson", shapely.box(54.1, 10.1, 54.2, 10.2)))


def test_only_moving_ships_are_sampled_also_where_they_send_no_speed():
    def ship(mmsi, step_deg, sog):
        start = datetime(2024, 1, 1, tzinfo=UTC)
        times = [start + timedelta(minutes=minute) for minute in range(300)]
        columns = {"mmsi": mmsi, "timestamp": times, "lon": step_deg * np.arange(300), "lat": float(mmsi)}
        return pl.DataFrame(columns).with_columns(sog=pl.lit(sog, pl.Float32))

    day = pl.concat([ship(1, 0.0, 0.1), ship(2, 0.003, 10), ship(3, 0.0, None), ship(4, 0.003, None)])
    sample = moving_sample(day.lazy(), MapSettings(check_positions=100))
    assert dict(sample["lat"].value_counts().iter_rows()) == {2: 50, 4: 50}


@pytest.mark.slow
def test_the_real_maps_suit_their_traffic_and_a_coast_moved_by_400_m_does_not(real_data, tmp_path):
    kiel = pl.read_csv(real_data / "kiel/positions.csv.gz").filter(pl.col("sog") >= 2)
    lon, lat = kiel["lon"].to_numpy(), kiel["lat"].to_numpy()
    found = check(lon, lat, land=str(real_data / "kiel/land.geojson"), depth=str(real_data / "depth_400m_utm32.tif"))
    assert found["warnings"] == []
    assert found["depth"][0]["covered_share"] == pytest.approx(0.82, abs=0.05)

    moved = shapely.transform(
        shapely.from_geojson((real_data / "kiel/land.geojson").read_text()), lambda xy: np.add(xy, [0.006, 0])
    )
    with pytest.raises(InputError, match="lie on the land"):
        check(lon, lat, land=write_geojson(tmp_path / "moved.geojson", moved))
