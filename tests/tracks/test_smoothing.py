import numpy as np
import pytest
from pykalman import KalmanFilter
from scipy.interpolate import PchipInterpolator

from tests.tracks.sailing import at_metres, clean, metres_of, seconds_of, voyage
from wakescope.errors import InputError
from wakescope.geo.earth import earth_centred
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.interpolation import interpolate, pchip
from wakescope.tracks.noise import dense_stretches, estimate_noise_m
from wakescope.tracks.points import Points
from wakescope.tracks.smoothing import PRIOR_POSITION_M, PRIOR_VELOCITY_M_S, smooth


def runs_of(time_s, xyz, starts=(0,)):
    return Points(np.arange(len(time_s)), time_s, xyz, np.isin(np.arange(len(time_s)), starts))


def pykalman_smooth(time_s, position, velocity, settings):
    """One axis. pykalman skips a step if any of its values is missing, so a missing velocity gets a row of zeros."""
    dt = np.diff(time_s)
    sent = ~np.isnan(velocity)
    model = KalmanFilter(
        transition_matrices=np.array([[[1, step], [0, 1]] for step in dt]),
        transition_covariance=settings.acceleration_noise_m_s2**2
        * np.array([[[step**3 / 3, step**2 / 2], [step**2 / 2, step]] for step in dt]),
        observation_matrices=np.array([np.diag([1.0, was_sent]) for was_sent in sent]),
        observation_covariance=np.diag([settings.position_noise_m, settings.velocity_noise_m_s]) ** 2,
        initial_state_mean=[position[0], 0],
        initial_state_covariance=np.diag([PRIOR_POSITION_M, PRIOR_VELOCITY_M_S]) ** 2,
    )
    return model.smooth(np.column_stack([position, np.nan_to_num(velocity)]))[0][:, 0]


@pytest.mark.parametrize("velocity_share", [0, 0.6, 1])
def test_the_smoother_matches_pykalman(velocity_share):
    random = np.random.default_rng(1)
    settings = TrackSettings(position_noise_m=7, velocity_noise_m_s=0.3, acceleration_noise_m_s2=0.2)
    time_s = np.cumsum(random.choice([0.5, 2, 3, 10, 30, 280], 90))
    xyz = earth_centred(*at_metres(4 * time_s + random.normal(0, 7, 90), random.normal(0, 20, 90)))
    velocity = np.where(random.random((90, 1)) < velocity_share, random.normal(2, 1, (90, 3)), np.nan)
    smoothed = smooth(runs_of(time_s, xyz, starts=(0, 50)), velocity, settings)[0].xyz
    assert np.abs(smoothed - xyz).max() > 5
    for run in slice(50), slice(50, None):
        for axis in range(3):
            expected = pykalman_smooth(time_s[run], xyz[run, axis], velocity[run, axis], settings)
            assert smoothed[run, axis] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("count", [2, 3, 4, 200])
def test_interpolation_matches_scipy(count):
    random = np.random.default_rng(count)
    time_s = np.cumsum(random.uniform(5, 60, 20 * count))
    xyz = np.cumsum(random.integers(-3, 5, (20 * count, 3)) * 10.0, axis=0)  # flat stretches and reversals
    fixes = runs_of(time_s, xyz, starts=range(0, 20 * count, count))
    grid = interpolate(fixes, pchip(fixes), np.full(20, 5), midnight_s=0)
    for knot_s, knots, first, last in zip(np.split(time_s, 20), np.split(xyz, 20), grid.first, grid.last, strict=True):
        ticks_s = np.arange(np.ceil(knot_s[0] / 5) * 5, knot_s[-1], 5)
        assert grid.time_s[first : last + 1].tolist() == ticks_s.tolist()
        assert grid.xyz[first : last + 1] == pytest.approx(PchipInterpolator(knot_s, knots)(ticks_s), abs=1e-8)


def error_m(**broadcast):
    time_s = np.arange(0, 1800, 3.0)
    noise_m = np.random.default_rng(0).normal(0, 5, (2, len(time_s)))
    tracks = clean(voyage(time_s, 6 * time_s + noise_m[0], noise_m[1], **broadcast)).tracks
    east_m, north_m = metres_of(tracks)
    return np.sqrt(np.mean((east_m - 6 * seconds_of(tracks)) ** 2 + north_m**2) / 2)


def test_broadcast_velocity_sharpens_the_track():
    assert error_m(sog=6 * 3600 / 1852, cog=90.0) < 0.8 * error_m() < 0.8 * 3.5


@pytest.mark.parametrize(("sog", "cog"), [(0.0, 0.0), (11.7, 270.0), (11.7, 70.0), (80.0, 90.0)])
def test_a_stuck_or_wild_broadcast_velocity_is_ignored(sog, cog):
    assert error_m(sog=sog, cog=cog) == pytest.approx(error_m())


def noisy_arc(noise_m, interval_s):
    random = np.random.default_rng(2)
    time_s = np.cumsum(random.choice([0.9, 1, 1, 1.1, 2], 400) * interval_s)
    east_m, north_m = 3000 * np.array([np.cos(time_s / 600), np.sin(time_s / 600)]) + random.normal(
        0, noise_m, (2, 400)
    )
    return runs_of(time_s, earth_centred(*at_metres(east_m, north_m)))


@pytest.mark.parametrize(("noise_m", "interval_s"), [(1.5, 3), (12, 10)])
def test_em_recovers_the_planted_position_noise(noise_m, interval_s):
    stretches = dense_stretches(noisy_arc(noise_m, interval_s), 5)
    assert estimate_noise_m(stretches, TrackSettings(noise_iterations=4)) == pytest.approx(noise_m, rel=0.15)


def test_em_refuses_reports_a_minute_apart():
    with pytest.raises(InputError, match=r"tracks\.estimate_position_noise"):
        estimate_noise_m(dense_stretches(noisy_arc(5, 60), 5), TrackSettings())
