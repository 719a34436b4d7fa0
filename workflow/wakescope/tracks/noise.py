"""The noise of the user's own positions, by pykalman's expectation-maximisation."""

import numpy as np
from pykalman import KalmanFilter

from wakescope.errors import InputError
from wakescope.geo.vectors import east_and_north
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.points import Points
from wakescope.tracks.smoothing import PRIOR_VELOCITY_M_S

STRETCH_REPORTS = 50
LONGEST_INTERVAL_S = 35.0  # Class B under way; over longer intervals, steering hides the noise
SMALLEST_NOISE_M = 0.05  # AIS rounds positions to about this

Stretch = tuple[np.ndarray, np.ndarray]  # times, and metres east and north of the first fix


def dense_stretches(fixes: Points, count: int) -> list[Stretch]:
    """Up to `count` stretches of closely spaced reports, spread evenly over `fixes`."""
    runs = fixes.split_before(np.diff(fixes.time_s, prepend=0.0) > LONGEST_INTERVAL_S)
    index = np.arange(len(runs))
    fits = index + STRETCH_REPORTS - 1 <= runs.per_point(runs.last)
    starts = index[fits & ((index - runs.per_point(runs.first)) % STRETCH_REPORTS == 0)]
    stretches = []
    for start in starts[np.linspace(0, len(starts) - 1, min(count, len(starts))).astype(int)]:
        xyz = runs.xyz[start : start + STRETCH_REPORTS]
        east_m, north_m = east_and_north(np.tile(xyz[0], (STRETCH_REPORTS, 1)), xyz - xyz[0])
        stretches.append((runs.time_s[start : start + STRETCH_REPORTS], np.column_stack([east_m, north_m])))
    return stretches


def estimate_noise_m(stretches: list[Stretch], settings: TrackSettings) -> float:
    """The median over the stretches, so that a few bad receivers or hard manoeuvres do not decide it."""
    if not stretches:
        raise InputError(
            f"Setting `tracks.estimate_position_noise`: no ship under way sent {STRETCH_REPORTS} reports in a row at "
            f"most {LONGEST_INTERVAL_S:g} s apart, so the noise cannot be told from steering. "
            "Turn the setting off, and give `tracks.position_noise_m` if you know it."
        )
    return max(float(np.median([_fit(*stretch, settings.noise_iterations) for stretch in stretches])), SMALLEST_NOISE_M)


def _fit(time_s: np.ndarray, metres: np.ndarray, iterations: int) -> float:
    """EM fits the ship's own unsteadiness too: were that fixed too high, it would explain the noise away."""
    steps_s = np.diff(time_s)
    share = (steps_s[:-1] / (steps_s[:-1] + steps_s[1:]))[:, None]
    off_line_m = metres[1:-1] - (1 - share) * metres[:-2] - share * metres[2:]
    # EM is slow from far away, so it starts at the noise that would explain all the zigzag.
    variance = max(np.mean(off_line_m**2 / (1 + share**2 + (1 - share) ** 2)), SMALLEST_NOISE_M**2)
    step_s = np.median(steps_s)
    model = KalmanFilter(
        transition_matrices=np.eye(4) + steps_s[:, None, None] * np.eye(4, k=2),
        observation_matrices=np.eye(2, 4),
        transition_covariance=0.05 * variance * np.kron([[1 / 3, 0.5 / step_s], [0.5 / step_s, step_s**-2]], np.eye(2)),
        observation_covariance=variance * np.eye(2),
        initial_state_covariance=PRIOR_VELOCITY_M_S**2 * np.eye(4),
    ).em(metres, n_iter=iterations, em_vars=["transition_covariance", "observation_covariance"])
    return float(np.sqrt(np.trace(model.observation_covariance) / 2))
