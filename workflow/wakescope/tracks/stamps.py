"""Time stamps that were cut to the minute, or to some seconds, mended from the way that the ship sailed."""

from dataclasses import dataclass

import numpy as np

from wakescope.geo.earth import KNOT_M_S
from wakescope.geo.vectors import distance_m
from wakescope.kernels import kernel
from wakescope.tracks.motion import UNDER_WAY_M_S
from wakescope.tracks.points import Points

FINE_S = 1.0
LEAST_REPORTS = 6  # with fewer, round stamps may be chance
SHARED_STAMPS = 0.1  # the share of a ship's reports that repeat a stamp, above which its stamps are coarse
ZIGZAG = 0.04  # or by how much its speed leaps up and down from one leg to the next
UNDONE = 0.35  # and how much of all change in speed the next leg undoes: a ferry changes speed too, but for longer
LARGEST_ZIGZAG = 0.5  # so that a few wild fixes do not decide
ZIGZAG_FROM_S = 30.0  # with finer stamps, position noise would pass for that
MENDED_SLACK = 0.4  # of the resolution
LONGEST_LEG_S = 900.0
FASTEST_M_S = 70 * KNOT_M_S


@dataclass(frozen=True)
class Stamps:
    reports: Points  # in their true order, at their likely times
    slack_s: np.ndarray  # by how much a time may still be wrong
    mended: np.ndarray


def mend_stamps(reports: Points, source: np.ndarray, sog_kn: np.ndarray, given_s: float | None) -> Stamps:
    """A ship's sources, numbered from 0, are judged apart: one's exact stamps would hide that another's are coarse."""
    if not source.any():
        return _on_one_clock(reports, sog_kn, given_s)
    ship = np.cumsum(reports.starts_run)
    clock = ship * (int(source.max()) + 1) + source
    order = np.argsort(clock, kind="stable")
    apart = _on_one_clock(reports.regrouped(order, clock[order]), sog_kn, given_s)
    slack_s = reports.per_point(np.maximum.reduceat(apart.slack_s, reports.first))  # a leg may join two sources
    if not apart.mended.any():
        return Stamps(reports, slack_s, apart.mended)
    in_time = np.lexsort((apart.reports.time_s, ship))
    return Stamps(apart.reports.regrouped(in_time, ship), slack_s, apart.mended[in_time])


def _on_one_clock(reports: Points, sog_kn: np.ndarray, given_s: float | None) -> Stamps:
    """Each report stays between its stamp and the next one that the clock could show."""
    resolution_s = _resolution_s(reports) if given_s is None else np.full(len(reports.first), given_s)
    is_coarse = resolution_s > 2 * FINE_S
    if is_coarse.any():
        is_coarse[is_coarse] = _shows_it(reports.without(reports.per_point(~is_coarse)), resolution_s[is_coarse])
    slack_s = np.where(is_coarse, MENDED_SLACK * resolution_s, FINE_S) if given_s is None else resolution_s
    slack_s = reports.per_point(slack_s)
    resolution_s, mended = reports.per_point(resolution_s), reports.per_point(is_coarse)
    if not mended.any():
        return Stamps(reports, slack_s, mended)

    at = np.flatnonzero(mended)
    coarse = reports.without(~mended)
    stamps = coarse.split_before(coarse.interval_s > 0)
    order, time_s = np.arange(len(reports)), reports.time_s.copy()
    within = _sailed_order(coarse.xyz, stamps.edges, coarse.starts_run)
    order[at] = at[within]
    coarse = Points(coarse.row[within], coarse.time_s, coarse.xyz[within], coarse.starts_run)
    time_s[at] = _likely_times_s(coarse, stamps, sog_kn[coarse.row] * KNOT_M_S, resolution_s[at])
    return Stamps(Points(reports.row[order], time_s, reports.xyz[order], reports.starts_run), slack_s, mended)


def _resolution_s(reports: Points) -> np.ndarray:
    """For each ship, the longest part of a minute on whose multiples all its stamps lie."""
    common_ms = np.gcd(np.gcd.reduceat(np.rint(reports.time_s * 1000).astype(np.int64), reports.first), 60_000)
    return np.where(np.diff(reports.edges) >= LEAST_REPORTS, common_ms / 1000, FINE_S)


def _shows_it(reports: Points, resolution_s: np.ndarray) -> np.ndarray:
    """Round stamps alone prove nothing: resampled data has them, and they are exact."""
    is_leg = ~reports.starts_run & (
        reports.step_m <= FASTEST_M_S * (reports.interval_s + reports.per_point(resolution_s))
    )
    repeats = is_leg & (reports.interval_s == 0)
    is_shared = np.add.reduceat(repeats, reports.first, dtype=int) > SHARED_STAMPS * np.diff(reports.edges)

    speed_m_s = np.divide(reports.step_m, reports.interval_s, out=np.zeros(len(reports)), where=is_leg & ~repeats)
    three = np.stack([np.roll(speed_m_s, 1), speed_m_s, np.roll(speed_m_s, -1)])
    counts = three.min(axis=0) > 2 * UNDER_WAY_M_S
    middle_m_s = np.median(three, axis=0)
    off = np.minimum(np.abs(speed_m_s / np.maximum(middle_m_s, UNDER_WAY_M_S) - 1), LARGEST_ZIGZAG)
    change_m_s = np.abs(three - speed_m_s).sum(axis=0) / 2
    parts = (1, off, np.abs(speed_m_s - middle_m_s), change_m_s)
    legs, zigzag, undone_m_s, changed_m_s = (np.add.reduceat(counts * part, reports.first) for part in parts)
    zigzags = (legs >= LEAST_REPORTS) & (zigzag > ZIGZAG * legs) & (undone_m_s > UNDONE * changed_m_s)
    return is_shared | ((resolution_s >= ZIGZAG_FROM_S) & zigzags)


def _likely_times_s(reports: Points, stamps: Points, sog_m_s: np.ndarray, resolution_s: np.ndarray) -> np.ndarray:
    """Spread the reports over their stamps, then even out the ship's progress against the clock."""
    pieces = reports.split_before(
        (reports.interval_s > LONGEST_LEG_S) | (reports.step_m > FASTEST_M_S * (reports.interval_s + resolution_s))
    )
    sharing = np.diff(stamps.edges)
    count, number = stamps.per_point(sharing), np.arange(len(reports)) - stamps.per_point(stamps.first)
    # The first and the last stamp of a piece are only partly filled, at the rate of the stamp beside them.
    opens, closes = pieces.starts_run[stamps.first], np.roll(pieces.starts_run, -1)[stamps.last]
    beside = np.select([opens & ~closes, closes & ~opens], [np.roll(sharing, -1), np.roll(sharing, 1)], sharing)
    slots = stamps.per_point(np.maximum(sharing, beside))
    spread_s = reports.time_s + resolution_s * (number + stamps.per_point(opens) * (slots - count) + 0.5) / slots

    # With SOG, progress is the time that each leg took, and so follows a change of speed. Without, it is distance.
    leg_m_s = (sog_m_s + np.roll(sog_m_s, 1)) / 2
    has_sog = pieces.per_point(np.add.reduceat(sog_m_s >= UNDER_WAY_M_S, pieces.first, dtype=int) > 0)
    took_s = np.divide(pieces.step_m, leg_m_s, out=np.diff(spread_s, prepend=0), where=leg_m_s >= UNDER_WAY_M_S)
    progress = np.cumsum(np.where(has_sog, took_s, pieces.step_m) * ~pieces.starts_run)
    fitted_s = _local_lines(progress, spread_s, pieces.edges, np.maximum(1.5 * slots, 2.5))

    # Strictly in order, and within the stamp.
    apart_s = 0.1 * resolution_s / count
    earliest_s = np.clip(fitted_s - number * apart_s, reports.time_s, reports.time_s + resolution_s - count * apart_s)
    return _never_earlier(earliest_s, stamps.starts_run) + number * apart_s


@kernel()
def _sailed_order(xyz: np.ndarray, stamp_edges: np.ndarray, starts_ship: np.ndarray) -> np.ndarray:
    """Within a stamp, each fix is followed by the nearest of those left."""
    order = np.arange(len(xyz))
    for stamp in range(len(stamp_edges) - 1):
        first, end = stamp_edges[stamp], stamp_edges[stamp + 1]
        for place in range(first, end - 1):
            # A ship's very first fix is the one farthest from those that follow.
            has_next = end < len(xyz) and not starts_ship[end]
            origin, sign = (end if has_next else place, -1) if starts_ship[place] else (order[place - 1], 1)
            best = place
            for other in range(place + 1, end):
                if sign * distance_m(xyz, origin, order[other]) < sign * distance_m(xyz, origin, order[best]):
                    best = other
            order[place], order[best] = order[best], order[place]
    return order


@kernel()
def _local_lines(x: np.ndarray, y: np.ndarray, edges: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Local linear regression of `y` on `x`, with Gaussian weights `width` points wide."""
    fitted = y.copy()
    for run in range(len(edges) - 1):
        for i in range(edges[run], edges[run + 1]):
            reach = int(3 * width[i])
            total = sum_x = sum_y = sum_xx = sum_xy = 0.0
            for j in range(max(i - reach, edges[run]), min(i + reach + 1, edges[run + 1])):
                weight, dx, dy = np.exp(-0.5 * ((j - i) / width[i]) ** 2), x[j] - x[i], y[j] - y[i]
                total, sum_x, sum_y = total + weight, sum_x + weight * dx, sum_y + weight * dy
                sum_xx, sum_xy = sum_xx + weight * dx * dx, sum_xy + weight * dx * dy
            determinant = total * sum_xx - sum_x**2
            if determinant > 1e-6:
                fitted[i] += (sum_xx * sum_y - sum_x * sum_xy) / determinant
    return fitted


@kernel()
def _never_earlier(time_s: np.ndarray, starts_run: np.ndarray) -> np.ndarray:
    for i in range(1, len(time_s)):
        if not starts_run[i]:
            time_s[i] = max(time_s[i], time_s[i - 1])
    return time_s
