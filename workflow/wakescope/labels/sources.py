"""Where a labelling job's rows and recordings come from."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from wakescope.acoustics.streams import Clip
from wakescope.errors import InputError
from wakescope.labels.columns import as_numbers, as_text, is_among, stray_words
from wakescope.labels.public_sets import audio_files, list_recordings, metafiles
from wakescope.readers.user_tables import find_column, read_user_table
from wakescope.settings.labelling import LabellingJob

ROW = "source_row"
# The `presence`, and the label in every scheme, of a hydrophone's window without a ship.
BACKGROUND = "background"


@dataclass(frozen=True)
class Source:
    table: pl.DataFrame
    """The rows that `keep` lets through, with ROW, their place among all rows."""
    rows_read: int
    audio: str | None
    recording: str | None
    """The column that names each row's recording as the user wrote it."""
    folder: Path
    """Where the paths of recordings start."""
    setting: str
    path: Path

    def where(self, key: str) -> str:
        """The beginning of a message."""
        return f"Setting `{self.setting}.{key}`: {self.path}"

    def column(self, name: str, key: str) -> str:
        return find_column(self.table.drop(ROW), name, self.where(key))

    def clips(self) -> list[Clip]:
        """One per row: the whole file, unless the table has `from_s` or `to_s`."""
        paths = recording_paths(self.table[self.audio], self.folder) if self.audio else []
        return list(map(Clip, paths, self._seconds("from_s", 0), self._seconds("to_s", float("inf"))))

    def _seconds(self, name: str, default: float) -> pl.Series:
        column = find_column(self.table, name, self.where("table"), required=False)
        if not column:
            return pl.repeat(default, self.table.height, dtype=pl.Float64, eager=True)
        if len(stray := stray_words(self.table[column])):
            raise InputError(f"{self.where('table')}, column `{column}` holds {stray[0]!r}. Write it in seconds.")
        return as_numbers(self.table[column]).fill_null(default)


def read_source(name: str, job: LabellingJob, path: Path) -> Source:
    """`path` is the job's table, its folder, or its hydrophone's windows."""
    setting = f"labelling.{name}"
    if job.folder:
        table, folder = list_recordings(path, f"Setting `{setting}.folder`: {path}"), path
    else:
        expected = [*(job.features or []), *job.labels, *job.keep, *filter(None, [job.audio, job.group])]
        table, folder = read_user_table(path, expected=expected), path.parent
    if table.is_empty() and not job.hydrophone:
        raise InputError(f"Setting `{setting}.table`: {path} has no rows.")
    audio = job.audio and find_column(table, job.audio, f"Setting `{setting}.audio`: {path}")
    kept = table.drop(ROW, strict=False).with_row_index(ROW)
    for key, values in job.keep.items():
        where = f"Setting `{setting}.keep`: {path}"
        column = find_column(table, key, where)
        present = as_text(table[column]).drop_nulls().unique(maintain_order=True)
        kept = kept.filter(is_among(kept[column], values))
        if kept.is_empty() and not job.hydrophone:
            holds = ", ".join(present[:20]) or "nothing"
            raise InputError(f"{where} has no row left after `{key}`. That column holds: {holds}.")
    audio = audio or ("file" if job.has_audio else None)
    return Source(kept, table.height, audio, "recording" if job.hydrophone else audio, folder, setting, path)


def recording_paths(files: pl.Series, folder: Path) -> list[Path]:
    """A table that was written on Windows works too."""
    written = as_text(files).fill_null("").str.replace_all("\\", "/", literal=True)
    return [(folder / file).resolve() for file in written]


def existing_recordings(path: Path, audio: str | None, setting: str) -> list[Path]:
    """The files that a table names in its column `audio`; without one, a folder's recordings and metafiles."""
    if not audio:
        return [*audio_files(path), *metafiles(path)]
    rows = read_user_table(path, expected=[audio])
    files = rows[find_column(rows, audio, f"Setting `{setting}.audio`: {path}")].unique()
    return sorted({file for file in recording_paths(files, path.parent) if file.is_file()})
