"""Segments, stored once in SI units and memory-mapped. Scaling and one-hot expansion happen per batch."""

import mmap
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from wakescope.errors import InputError
from wakescope.features.layout import UNKNOWN, Layout, Scaler
from wakescope.features.table import stored_columns
from wakescope.storage.records import read_record, record_version, write_record

SCALER_FILE = "scaler.json"
MAPPED_ROWS = 1024


def column_order(neighbours: int) -> tuple[list[str], list[str]]:
    """The names of the float columns and of the byte columns."""
    features = stored_columns(neighbours)
    codes = [column for column, feature in features.items() if feature.encoding == "one-hot"]
    return [column for column in features if column not in codes], codes


@dataclass(frozen=True)
class SegmentArrays:
    values: np.ndarray  # float32 [segments, columns, steps], NaN where missing or padded
    codes: np.ndarray  # uint8 [segments, columns, steps]
    lengths: np.ndarray  # int32 [segments]

    def append_to(self, folder: Path) -> None:
        for name, array in vars(self).items():
            with (folder / f"{name}.bin").open("ab") as file:
                file.write(np.ascontiguousarray(array).data)


def finish_store(folder: Path, scaler: Scaler, segments: int) -> None:
    """Make a store of the arrays that were appended to `folder`."""
    scaler.save(folder / SCALER_FILE)
    values, codes = column_order(scaler.neighbours)
    write_record({"segments": segments, "values": values, "codes": codes}, folder / "store.json")


class SegmentStore:
    def __init__(self, arrays: SegmentArrays, scaler: Scaler) -> None:
        self.arrays = arrays
        self.scaler = scaler
        self.step_s, self.steps = scaler.step_s, scaler.steps
        self._value_columns, self._code_columns = column_order(scaler.neighbours)
        self._layouts: dict[str, Layout] = {}
        self._rows_mapped = 0

    @classmethod
    def open(cls, folder: str | Path) -> "SegmentStore":
        folder = Path(folder)
        record, scaler = read_record(folder / "store.json"), Scaler.load(folder / SCALER_FILE)
        if (record["values"], record["codes"]) != column_order(scaler.neighbours):
            raise InputError(f"{folder} holds other features than this wakescope has. Delete it and run again.")

        def mapped(name: str, dtype: type, *shape: int) -> np.ndarray:
            path = folder / f"{name}.bin"
            try:
                return np.memmap(path, dtype, "r", shape=(record["segments"], *shape))
            except (OSError, ValueError) as error:
                raise InputError(f"{path} is missing or damaged: {error}") from error

        values = mapped("values", np.float32, len(record["values"]), scaler.steps)
        codes = mapped("codes", np.uint8, len(record["codes"]), scaler.steps)
        if record_version(folder / SCALER_FILE) == 1:  # which shows its step only by the clock of its points
            first_h, second_h = values[0, record["values"].index("hour_of_day"), :2].tolist()
            scaler = replace(scaler, step_s=round((second_h - first_h) * 3600))
        return cls(SegmentArrays(values, codes, mapped("lengths", np.int32)), scaler)

    def __len__(self) -> int:
        return len(self.arrays.lengths)

    def layout(self, feature_set: str) -> Layout:
        if feature_set not in self._layouts:
            self._layouts[feature_set] = Layout(self.scaler, feature_set)
        return self._layouts[feature_set]

    def batch(self, rows: ArrayLike, feature_set: str) -> tuple[np.ndarray, np.ndarray]:
        """Model inputs [rows, steps, width], and which steps are not padding [rows, steps]."""
        rows = np.asarray(rows, np.intp)
        stored = {
            **dict(zip(self._value_columns, self._take(self.arrays.values, rows).swapaxes(0, 1), strict=True)),
            **dict(zip(self._code_columns, self._take(self.arrays.codes, rows).swapaxes(0, 1), strict=True)),
        }
        valid = np.arange(self.steps) < self.arrays.lengths[rows][:, None]
        return self.layout(feature_set).encode(stored, valid), valid

    def raw(self, rows: ArrayLike, column: str) -> np.ndarray:
        """One column [rows, steps] in SI units, NaN where padded or missing. float32, but float64 for lon and lat."""
        rows = np.asarray(rows, np.intp)
        if column in self._code_columns:
            codes = self._take(self.arrays.codes[:, self._code_columns.index(column)], rows)
            return np.where(codes < UNKNOWN, codes, np.float32("nan"))
        values = self._take(self.arrays.values[:, self._value_columns.index(column)], rows)
        if column == "lon":
            return (values.astype(np.float64) + self.scaler.origin[0] + 180) % 360 - 180
        return values.astype(np.float64) + self.scaler.origin[1] if column == "lat" else values

    def _take(self, array: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """A copy. Pages that were read are given back, or a job would grow to the size of the store."""
        taken = np.empty((len(rows), *array.shape[1:]), array.dtype)
        for first in range(0, len(rows), MAPPED_ROWS):
            part = rows[first : first + MAPPED_ROWS]
            taken[first : first + MAPPED_ROWS] = array[part]
            self._rows_mapped += len(part)
            if self._rows_mapped >= MAPPED_ROWS:
                self._rows_mapped = 0
                for mapping in (self.arrays.values.base, self.arrays.codes.base):
                    if isinstance(mapping, mmap.mmap):
                        mapping.madvise(mmap.MADV_DONTNEED)
        return taken
