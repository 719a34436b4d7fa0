"""The moments of each segment, and the scaler that those of the training segments add up to."""

from dataclasses import dataclass

import numpy as np

from wakescope.features.layout import ABSENT, UNKNOWN, Scaler
from wakescope.features.store import SegmentArrays, column_order
from wakescope.features.table import DEVIATION_FLOORS, stored_columns
from wakescope.geo.relative_motion import Array
from wakescope.settings.features import FeatureSettings, SegmentShape


@dataclass(frozen=True)
class Moments:
    """[segments, columns], over the steps that have a value; NaN where none has."""

    count: Array
    mean: Array
    std: Array

    @classmethod
    def of(cls, values: Array) -> "Moments":
        missing = np.isnan(values)
        count = values.shape[2] - missing.sum(axis=2, dtype=np.int32)
        series, known = values[count > 0], count[count > 0]
        least = np.fmin.reduce(series, axis=1)
        # Measured from the least value, so that float32 keeps a small spread around a large mean.
        above = np.fmax(series - least[:, None], 0)
        offset = above.sum(axis=1) / known
        variance = np.einsum("sp,sp->s", above, above) / known - offset**2
        mean, std = np.full((2, *count.shape), np.nan)
        mean[count > 0], std[count > 0] = least + offset, np.sqrt(np.maximum(variance, 0))
        return cls(count, mean, std)


class ScalerFit:
    """Adds up training segments, a batch at a time."""

    def __init__(self, origin: list[float], shape: SegmentShape, settings: FeatureSettings) -> None:
        self.origin, self.shape, self.settings = origin, shape, settings
        self.value_columns, self.code_columns = column_order(settings.neighbours.count)
        self.steps = 0
        self.sums = np.zeros((3, len(self.value_columns)))  # of the values to the powers 0, 1 and 2
        self.code_counts = np.zeros((len(self.code_columns), 256), np.int64)

    def add(self, arrays: SegmentArrays, moments: Moments, training: Array) -> None:
        count, mean, std = (part[training].astype(np.float64) for part in (moments.count, moments.mean, moments.std))
        self.steps += int(arrays.lengths[training].sum())
        self.sums += np.nansum([count, count * mean, count * (std**2 + mean**2)], axis=1)
        for counts, codes in zip(self.code_counts, arrays.codes[training].swapaxes(0, 1), strict=True):
            counts += np.bincount(codes.ravel(), minlength=256)

    def scaler(self) -> Scaler:
        neighbours, segments = self.settings.neighbours, self.settings.segments
        declared = stored_columns(neighbours.count)
        # Zeros would mean a collision now.
        no_neighbour = {
            "dist": neighbours.radius_m,
            "dcpa": neighbours.radius_m,
            "tcpa": segments.max_tcpa_s,
            "collision_risk": 0.0,
        }
        shape, categories = self.shape, self._categories()
        scaler = Scaler(shape.step_s, shape.steps, neighbours.count, self.origin, {}, {}, {}, [], [], categories)
        for column, (count, total, squares) in zip(self.value_columns, self.sums.T.tolist(), strict=True):
            feature, missing = declared[column], self.steps - count
            if not count:
                continue
            # A neighbour's columns come and go together, and share the flag of its distance.
            if feature.name == "dist" or (missing and not feature.per_neighbour):
                scaler.flagged.append(column)
            if feature.encoding == "sin/cos":
                scaler.cyclic.append(column)
                continue
            if feature.name in no_neighbour:
                fill = scaler.fill[column] = no_neighbour[feature.name]
                count, total, squares = self.steps, total + missing * fill, squares + missing * fill**2
            scaler.mean[column] = total / count
            variance = squares / count - scaler.mean[column] ** 2
            scaler.deviation[column] = max(variance, DEVIATION_FLOORS[feature.unit] ** 2) ** 0.5
        return scaler

    def _categories(self) -> dict[str, list[int]]:
        declared = stored_columns(self.settings.neighbours.count)
        categories = {}
        for column, counts in zip(self.code_columns, self.code_counts, strict=True):
            if declared[column].name == "rel_bearing_cat" and counts[:ABSENT].any():
                categories[column] = list(range(len(declared[column].labels)))
            elif counts[:UNKNOWN].any():
                least = max(1, self.settings.segments.min_category_share * self.steps)
                categories[column] = np.flatnonzero(counts[:UNKNOWN] >= least).tolist()
        return categories
