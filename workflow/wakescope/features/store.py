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
        """As `MappedArrays` reads them."""
        present = ~np.isnan(self.values).all(axis=2)
        counts, series = present.sum(axis=1), self.values[present]
        with (folder / "values.bin").open("ab") as file:
            first = file.tell() // (series.itemsize * series.shape[1]) + np.cumsum(counts, dtype=np.int64) - counts
            file.write(series.ravel().data)
        for name, array in {"present": present, "first": first, "codes": self.codes, "lengths": self.lengths}.items():
            with (folder / f"{name}.bin").open("ab") as file:
                file.write(array.tobytes())

    def take_values(self, rows: np.ndarray, columns: slice) -> np.ndarray:
        return self.values[rows, columns]

    def take_codes(self, rows: np.ndarray, columns: slice) -> np.ndarray:
        return self.codes[rows, columns]


class MappedArrays:
    """`SegmentArrays` on disk. A segment's column without any value takes no room, and about half have none."""

    def __init__(self, folder: Path, segments: int, value_columns: int, code_columns: int, steps: int) -> None:
        def mapped(name: str, dtype: type, *shape: int) -> np.ndarray:
            path = folder / f"{name}.bin"
            try:
                return np.memmap(path, dtype, "r", shape=shape)
            except (OSError, ValueError) as error:
                raise InputError(f"{path} is missing or damaged: {error}") from error

        if record_version(folder / "store.json") == 1:  # which kept every column
            self._present = np.broadcast_to(True, (segments, value_columns))
            self._first = np.arange(segments) * value_columns
        else:
            self._present = mapped("present", np.bool_, segments, value_columns)
            self._first = mapped("first", np.int64, segments)
        self._series = mapped("values", np.float32, int(self._first[-1] + self._present[-1].sum()), steps)
        self._codes = mapped("codes", np.uint8, segments, code_columns, steps)
        self.lengths = mapped("lengths", np.int32, segments)
        self._rows_mapped = 0

    def take_values(self, rows: np.ndarray, columns: slice) -> np.ndarray:
        present = self._present[rows]
        series = (self._first[rows, None] + np.cumsum(present, axis=1) - present)[:, columns]
        # A missing column reads its segment's next one, or the file's last, and is then blanked.
        values = self._take(self._series, np.minimum(series, len(self._series) - 1))
        values[~present[:, columns]] = np.nan
        return values

    def take_codes(self, rows: np.ndarray, columns: slice) -> np.ndarray:
        return self._take(self._codes[:, columns], rows)

    def _take(self, array: np.ndarray, places: np.ndarray) -> np.ndarray:
        """A copy. Pages that were read are given back, or a job would grow to the size of the store."""
        taken = np.empty((*places.shape, *array.shape[1:]), array.dtype)
        for first in range(0, len(places), MAPPED_ROWS):
            part = places[first : first + MAPPED_ROWS]
            taken[first : first + MAPPED_ROWS] = array[part]
            self._rows_mapped += len(part)
            if self._rows_mapped >= MAPPED_ROWS:
                self._rows_mapped = 0
                for mapping in (self._series.base, self._codes.base):
                    if isinstance(mapping, mmap.mmap):
                        mapping.madvise(mmap.MADV_DONTNEED)
        return taken


def finish_store(folder: Path, scaler: Scaler, segments: int) -> None:
    """Make a store of the arrays that were appended to `folder`."""
    scaler.save(folder / SCALER_FILE)
    values, codes = column_order(scaler.neighbours)
    write_record({"segments": segments, "values": values, "codes": codes}, folder / "store.json")


class SegmentStore:
    def __init__(self, arrays: SegmentArrays | MappedArrays, scaler: Scaler) -> None:
        self.arrays = arrays
        self.scaler = scaler
        self.step_s, self.steps = scaler.step_s, scaler.steps
        self._value_columns, self._code_columns = column_order(scaler.neighbours)
        self._layouts: dict[str, Layout] = {}

    @classmethod
    def open(cls, folder: str | Path) -> "SegmentStore":
        folder = Path(folder)
        record, scaler = read_record(folder / "store.json"), Scaler.load(folder / SCALER_FILE)
        if (record["values"], record["codes"]) != column_order(scaler.neighbours):
            raise InputError(f"{folder} holds other features than this wakescope has. Delete it and run again.")
        arrays = MappedArrays(folder, record["segments"], len(record["values"]), len(record["codes"]), scaler.steps)
        if record_version(folder / SCALER_FILE) == 1:  # which shows its step only by the clock of its points
            first_h, second_h = cls(arrays, scaler).raw([0], "hour_of_day")[0, :2].tolist()
            scaler = replace(scaler, step_s=round((second_h - first_h) * 3600))
        return cls(arrays, scaler)

    def __len__(self) -> int:
        return len(self.arrays.lengths)

    def layout(self, feature_set: str) -> Layout:
        if feature_set not in self._layouts:
            self._layouts[feature_set] = Layout(self.scaler, feature_set)
        return self._layouts[feature_set]

    def batch(self, rows: ArrayLike, feature_set: str) -> tuple[np.ndarray, np.ndarray]:
        """Model inputs [rows, steps, width], and which steps are not padding [rows, steps]."""
        rows = np.asarray(rows, np.intp)
        values, codes = self.arrays.take_values(rows, slice(None)), self.arrays.take_codes(rows, slice(None))
        stored = {
            **dict(zip(self._value_columns, values.swapaxes(0, 1), strict=True)),
            **dict(zip(self._code_columns, codes.swapaxes(0, 1), strict=True)),
        }
        valid = np.arange(self.steps) < self.arrays.lengths[rows][:, None]
        return self.layout(feature_set).encode(stored, valid), valid

    def raw(self, rows: ArrayLike, column: str) -> np.ndarray:
        """One column [rows, steps] in SI units, NaN where padded or missing. float32, but float64 for lon and lat."""
        rows = np.asarray(rows, np.intp)
        if column in self._code_columns:
            place = self._code_columns.index(column)
            codes = self.arrays.take_codes(rows, slice(place, place + 1))[:, 0]
            return np.where(codes < UNKNOWN, codes, np.float32("nan"))
        place = self._value_columns.index(column)
        values = self.arrays.take_values(rows, slice(place, place + 1))[:, 0]
        if column == "lon":
            return (values.astype(np.float64) + self.scaler.origin[0] + 180) % 360 - 180
        return values.astype(np.float64) + self.scaler.origin[1] if column == "lat" else values
