"""What became of each report, and of the time and distance between a ship's reports."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import polars as pl

from wakescope.geo.earth import KNOT_M_S
from wakescope.storage.audit import KEPT, audit_rows
from wakescope.tracks.motion import UNDER_WAY_M_S, makes_way
from wakescope.tracks.points import DAY_S, Points

# A leg between two reports that met different fates takes the later of them in this list.
REASONS = (
    KEPT,
    "same_time",
    "too_short",
    "stopped",
    "in_berth",
    "on_land",
    "jump",
    "excursion",
    "silence",
    "outside_area",
)
AT_REST = ("stopped", "in_berth")
NOT_SAILED = ("excursion", "outside_area")
FASTEST_SAILED_M_S = 100 * KNOT_M_S
SURELY_SILENT_S = 900.0
UNDECIDED = -1


@dataclass
class Tally:
    """The points that a stage read, dropped and kept, with the distance and time that they stand for."""

    read: int = 0
    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    sailed: defaultdict[str, np.ndarray] = field(default_factory=lambda: defaultdict(lambda: np.zeros(2)))  # m and s

    def audit(self, stage: str, source: str, day: date) -> pl.DataFrame:
        sailed = {reason: (metres, seconds) for reason, (metres, seconds) in self.sailed.items()}
        return audit_rows(stage, source, day, read=self.read, kept=self.kept, dropped=self.dropped, sailed=sailed)


class Ledger:
    """For some ships' reports, in a run for each MMSI. A leg is filed under the report that ends it."""

    def __init__(self, reports: Points) -> None:
        self._reports = reports
        self._fate = np.zeros(len(reports), np.int8)
        self._leg_fate = np.full(len(reports), UNDECIDED, np.int8)

    def drop(self, fixes: Points, flagged: np.ndarray, reason: str, *, split: bool = True) -> Points:
        self._fate[fixes.row[flagged]] = REASONS.index(reason)
        return fixes.without(flagged, split=split)

    def cut(self, fixes: Points, flagged: np.ndarray, reason: str) -> Points:
        """Split before the flagged fixes."""
        self._leg_fate[fixes.row[flagged & ~fixes.starts_run]] = REASONS.index(reason)
        return fixes.split_before(flagged)

    def assign(self, fixes: Points, reason: str) -> None:
        """These fixes, and all the time that their runs span. A later call overrules an earlier one."""
        self._fate[fixes.row] = REASONS.index(reason)
        size = len(self._reports) + 1
        opens, closes = (np.bincount(fixes.row[ends] + 1, minlength=size) for ends in (fixes.first, fixes.last))
        self._leg_fate[np.cumsum(opens - closes)[:-1] > 0] = REASONS.index(reason)

    def close(self, tracks: Points, tally: Tally) -> None:
        """Count what falls within the day: the reports may reach into its neighbours."""
        self.assign(tracks, KEPT)
        reports, leg_fate = self._reports, self._fate_of_legs()
        in_day = _in_day(reports)
        tally.read += int(in_day.sum())
        tally.kept += int(_in_day(tracks).sum())
        tally.dropped.update(
            dict(zip(REASONS[1:], np.bincount(self._fate[in_day], minlength=len(REASONS))[1:], strict=True))
        )

        def among(*reasons: str) -> np.ndarray:
            return np.isin(leg_fate, [REASONS.index(reason) for reason in reasons])

        # The scatter of fixes at rest is no distance sailed, and neither is a leap.
        is_sailed = reports.step_m >= UNDER_WAY_M_S * reports.interval_s
        is_sailed &= (reports.step_m <= FASTEST_SAILED_M_S * (reports.interval_s + 1)) & ~among(KEPT, *NOT_SAILED)
        is_sailed &= ~among(*AT_REST) | makes_way(reports)
        share = _share_in_day(reports)
        metres = np.bincount(leg_fate, reports.step_m * share * is_sailed, len(REASONS))
        metres[0] = tracks.step_m @ _share_in_day(tracks)
        seconds = np.bincount(leg_fate, reports.interval_s * share, len(REASONS))
        for reason, *sailed in zip(REASONS, metres, seconds, strict=True):
            tally.sailed[reason] += sailed

    def _fate_of_legs(self) -> np.ndarray:
        fate = np.maximum(self._fate, np.roll(self._fate, 1))
        fate[fate == 0] = REASONS.index("jump")  # from one track to another
        fate[self._reports.interval_s > SURELY_SILENT_S] = REASONS.index("silence")
        return np.where(self._leg_fate == UNDECIDED, fate, self._leg_fate)


def _in_day(points: Points) -> np.ndarray:
    return (points.time_s >= 0) & (points.time_s < DAY_S)


def _share_in_day(points: Points) -> np.ndarray:
    inside_s = np.clip(points.time_s, 0, DAY_S) - np.clip(points.time_s - points.interval_s, 0, DAY_S)
    return np.divide(inside_s, points.interval_s, out=np.zeros(len(points)), where=points.interval_s > 0)
