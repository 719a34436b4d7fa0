"""How stored columns become the channels of a tensor, given what was learnt from the training data."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from wakescope.features.table import Feature, features_of
from wakescope.storage.records import read_record, write_record

# Categories are stored as bytes. These two are not AIS codes.
UNKNOWN, ABSENT = 254, 255


@dataclass(frozen=True)
class Scaler:
    """All that the training data decides about the tensor. A column that it never had a value for is not here."""

    step_s: int
    steps: int
    neighbours: int
    origin: list[float]  # lon and lat are stored as offsets from here, since float32 would lose metres
    mean: dict[str, float]
    deviation: dict[str, float]
    fill: dict[str, float]  # for a missing value; otherwise the mean
    flagged: list[str]  # columns that get a presence flag
    cyclic: list[str]
    categories: dict[str, list[int]]

    def knows(self, column: str) -> bool:
        return column in self.mean or column in self.cyclic or column in self.categories

    def save(self, path: str | Path) -> None:
        write_record(asdict(self), path)

    @classmethod
    def load(cls, path: str | Path, format_1_step_s: int | None = None) -> "Scaler":
        """Format 1 did not store the step here. It was the setting, or else 5 s."""
        record = read_record(path)
        record.setdefault("step_s", format_1_step_s or 5)
        return cls(**record)


class Layout:
    """The channels of one feature set."""

    def __init__(self, scaler: Scaler, feature_set: str) -> None:
        self.scaler = scaler
        self.feature_set = feature_set
        self.columns: list[str] = []
        self._sources: list[tuple[Feature, str, slice]] = []
        for feature in features_of(feature_set):
            for column in filter(scaler.knows, feature.columns(scaler.neighbours, feature_set)):
                names = self._channel_names(feature, column)
                self._sources.append((feature, column, slice(self.width, self.width + len(names))))
                self.columns += names

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def players(self) -> dict[str, list[int]]:
        """The channels of each whole feature: both neighbours, sine and cosine, a one-hot block, a presence flag."""
        return self._channels_by(lambda feature: feature.name)

    def mask_groups(self, level: str) -> dict[str, list[int]]:
        attribute = {"levelA": "level_a", "levelB": "level_b"}[level]
        return self._channels_by(lambda feature: getattr(feature, attribute))

    def encode(self, stored: dict[str, np.ndarray], valid: np.ndarray) -> np.ndarray:
        """Stored columns, each [segments, steps], as float32 [segments, steps, width] that is zero where padded."""
        channels = np.empty((len(valid), self.width, valid.shape[1]), np.float32)
        for feature, column, place in self._sources:
            for index, channel in enumerate(self._channels(feature, column, stored[column]), place.start):
                channels[:, index] = channel
        channels *= valid[:, None]
        return np.ascontiguousarray(channels.transpose(0, 2, 1))

    def _channels(self, feature: Feature, column: str, values: np.ndarray) -> list[np.ndarray]:
        scaler = self.scaler
        if feature.encoding == "one-hot":
            slots = [values == code for code in scaler.categories[column]]
            return [*slots, ~np.any([*slots, values == ABSENT], axis=0)] if _has_rest(feature) else slots
        present = ~np.isnan(values)
        if feature.encoding == "sin/cos":
            angle = values * np.float32(2 * np.pi / feature.period)
            channels = [np.where(present, np.sin(angle), 0), np.where(present, np.cos(angle), 0)]
        else:
            mean = scaler.mean[column]
            channels = [(np.where(present, values, scaler.fill.get(column, mean)) - mean) / scaler.deviation[column]]
        return [*channels, present] if column in scaler.flagged else channels

    def _channel_names(self, feature: Feature, column: str) -> list[str]:
        if feature.encoding == "one-hot":
            labels = [feature.labels[code] if feature.labels else code for code in self.scaler.categories[column]]
            return [f"{column}={label}" for label in [*labels, *["rest"] * _has_rest(feature)]]
        names = [f"{column}_sin", f"{column}_cos"] if feature.encoding == "sin/cos" else [column]
        return [*names, f"{column}_present"] if column in self.scaler.flagged else names

    def _channels_by(self, key: Callable[[Feature], str]) -> dict[str, list[int]]:
        groups: dict[str, list[int]] = defaultdict(list)
        for feature, _, place in self._sources:
            groups[key(feature)].extend(range(place.start, place.stop))
        return dict(groups)


def _has_rest(feature: Feature) -> bool:
    """Every bearing lies in a sector; any other category can be unknown, or new."""
    return feature.name != "rel_bearing_cat"
