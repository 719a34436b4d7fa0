"""A job's audio features and spectra, extracted once and kept in a folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import polars as pl

from wakescope.acoustics.analysis import analyse, feature_names
from wakescope.errors import InputError
from wakescope.labels.sources import ROW, Source
from wakescope.settings.labelling import SoundSettings
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record, write_record
from wakescope.storage.tables import read_table, write_table


@dataclass(frozen=True)
class JobAudio:
    windows: pl.DataFrame
    """ROW, `offset_s` and all audio features."""
    sound: dict[str, Any]
    """The settings, with the rate that was used."""

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        return cls(read_table(Path(folder, "features.parquet")), read_record(Path(folder, "sound.json")))

    def names(self, kinds: list[str]) -> list[str]:
        names = feature_names(SoundSettings(**self.sound))
        return [name for kind in kinds for name in names[kind]]

    def select(self, names: list[str]) -> pl.DataFrame | None:
        return self.windows.select(ROW, "offset_s", *names) if names else None


def extract_audio(source: Source, sound: SoundSettings, folder: str | Path, *, may_be_empty: bool = False) -> None:
    clips = source.clips()
    analysis = analyse(clips, sound)
    rows = source.table[ROW]
    files = source.table[str(source.recording)].cast(pl.String).alias("file")
    from_s = pl.Series("from_s", [clip.from_s for clip in clips], pl.Float64)
    if analysis.windows.is_empty() and not may_be_empty:
        first = f" The first, {clips[0].path}: {analysis.recordings['problem'][0]}." if clips else ""
        raise InputError(f"{source.where('audio')}: none of its {len(clips)} recordings can be used.{first}")
    with atomic_folder(folder) as partial:
        windows = analysis.windows.select(rows[analysis.windows["clip"]], pl.exclude("clip"))
        write_table(windows.cast({"offset_s": pl.Float64}), partial / "features.parquet")
        write_table(pl.DataFrame([rows, files, from_s, *analysis.recordings]), partial / "recordings.parquet")
        write_record({**sound.plain(), "rate_hz": analysis.rate_hz}, partial / "sound.json")
