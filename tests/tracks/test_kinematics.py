import numpy as np
import pytest

from tests.tracks.sailing import WGS84, clean, reports, seconds_of, voyage

TIME_S = np.arange(0, 1201, 10.0)


def angle_between(a_deg, b_deg):
    return np.abs((np.asarray(a_deg) - b_deg + 180) % 360 - 180)


@pytest.mark.parametrize("send_velocity", [False, True])
@pytest.mark.parametrize(
    ("lon", "lat", "bearing_deg"), [(10, 54, 40), (15, 80, 85), (175, -60, 100), (-179, 0, 270), (0, 86, 1)]
)
def test_a_day_along_a_geodesic_has_pyproj_positions_speeds_and_courses(lon, lat, bearing_deg, send_velocity):
    def truth(time_s):
        end_lon, end_lat, back_deg = WGS84.fwd(*np.broadcast_arrays(lon, lat, bearing_deg, 10 * time_s))
        return end_lon, end_lat, (back_deg + 180) % 360

    time_s = np.arange(0, 86_000, 20.0)
    fix_lon, fix_lat, cog_deg = truth(time_s)
    sent = {"sog": 10 * 3600 / 1852, "cog": cog_deg} if send_velocity else {}
    tracks = clean(reports(time_s, fix_lon, fix_lat, **sent)).tracks
    true_lon, true_lat, course_deg = truth(seconds_of(tracks))
    assert tracks["traj_id"].n_unique() == 1
    assert WGS84.inv(true_lon, true_lat, tracks["lon"].to_numpy(), tracks["lat"].to_numpy())[2].max() < 0.05
    assert tracks["speed"].to_numpy() == pytest.approx(10, abs=0.005)
    assert angle_between(tracks["course"], course_deg).max() < 0.02


def test_the_midpoint_across_the_180th_meridian_is_180():
    tracks = clean(reports(TIME_S, (180 + (TIME_S - 605) * 5e-5 + 180) % 360 - 180, 0 * TIME_S + 20)).tracks
    assert abs(tracks["lon"][121]) == pytest.approx(180, abs=1e-7)
    assert 179.9 < tracks["lon"].abs().min() <= tracks["lon"].abs().max() <= 180


def test_the_midpoint_of_359_and_1_degrees_is_0():
    swinging_deg = np.resize([359.0, 1.0], len(TIME_S))
    tracks = clean(voyage(TIME_S, 0, 0.45 * TIME_S, cog=swinging_deg, heading=swinging_deg)).tracks
    for column in "course", "heading":
        assert tracks[column][:5].to_list() == [359, 0, 1, 0, 359]
    assert tracks["angular_difference"][:5].to_list() == [0, 1, 1, 1, 1]


def test_a_steady_turn_and_a_steady_push_have_their_worked_rates():
    angle = np.radians(0.4 * TIME_S)
    turning = clean(voyage(TIME_S, 700 * np.cos(angle), 700 * np.sin(angle))).tracks[10:-10]
    assert turning["angular_difference"].median() == pytest.approx(2, abs=0.01)
    assert turning["speed"].to_numpy() == pytest.approx(700 * np.radians(0.4), rel=0.005)
    pushing = clean(voyage(TIME_S, 2 * TIME_S + 0.005 * TIME_S**2)).tracks[10:-10]
    assert pushing["acc"].to_numpy() == pytest.approx(0.01, abs=0.0005)


def test_without_cog_the_course_holds_while_the_ship_drifts():
    east_m = 4 * (np.clip(TIME_S, 100, 500) + np.clip(TIME_S, 700, 1200))
    north_m = 0.1 * (np.clip(TIME_S, 0, 70) + np.clip(TIME_S, 530, 670))
    tracks = clean(voyage(TIME_S, east_m, north_m)).tracks
    assert (tracks["speed"] < 0.2).sum() > 30
    assert angle_between(tracks["course"], 90).max() < 2


def test_time_diff_is_the_time_to_the_nearest_report():
    time_s = np.cumsum(np.random.default_rng(0).integers(1, 90, 80)) + 0.25
    tracks = clean(voyage(time_s, 5 * time_s), step_s=5).tracks
    assert seconds_of(tracks).tolist() == np.arange(np.ceil(time_s[0] / 5) * 5, time_s[-1], 5).tolist()
    assert tracks["time_diff"].to_numpy() == pytest.approx(np.abs(seconds_of(tracks)[:, None] - time_s).min(axis=1))


def test_status_and_draught_carry_forward_within_a_ship():
    status = [{3: 0, 60: 3, 120: 5}.get(fix) for fix in range(len(TIME_S))]
    tracks = clean(voyage(TIME_S, 5 * TIME_S, mmsi=1, status=status, draught=7.5), voyage(TIME_S, 5 * TIME_S)).tracks
    assert tracks["status"].to_list() == [None] * 6 + [0] * 114 + [3] * 120 + [5] + [None] * 241
    assert tracks["draught"].to_list() == [7.5] * 241 + [None] * 241
