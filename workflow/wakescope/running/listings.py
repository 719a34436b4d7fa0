"""A listing names the daily files of one table for a batch of days. Rules hand each other listings, not the files.

The listing `work/batches/tracks/<first>_<last>.json` stands for `tracks/<day>.parquet` on each of its days.
"""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

from wakescope.storage.records import read_record, write_record

FOLDER = "/work/batches/"


class Listed(NamedTuple):
    file: str
    stamp: str  # changes when whatever is made from this entry must be made again


def is_listing(path: str | Path) -> bool:
    return FOLDER in str(path)


def results_folder(listing: str | Path) -> str:
    return str(listing).rpartition(FOLDER)[0]


def table_folder(listing: str | Path) -> Path:
    results, _, name = str(listing).rpartition(FOLDER)
    return Path(results, name).parent


def write_listing(entries: Mapping[str, Listed], path: str | Path) -> None:
    """A listing that holds these entries already is left untouched, and so are the jobs that read it."""
    if not Path(path).exists() or read_listing(path) != entries:
        write_record({"entries": dict(entries)}, path)


def read_listing(path: str | Path) -> dict[str, Listed]:
    return {key: Listed(*entry) for key, entry in read_record(path)["entries"].items()}


def listed_days(listings: str | Iterable[str]) -> dict[date, Listed]:
    paths = [listings] if isinstance(listings, str) else listings
    return dict(sorted((date.fromisoformat(day), entry) for path in paths for day, entry in read_listing(path).items()))


def day_files(listings: str | Iterable[str]) -> dict[date, str]:
    """Each day's file, in the order of the days."""
    return {day: entry.file for day, entry in listed_days(listings).items()}


def files_under(output: str | Path) -> list[str]:
    """All that an output stands for: what a folder holds, or what a listing names, other listings included."""
    if Path(output).is_dir():
        return [str(path) for path in Path(output).rglob("*") if not path.name.startswith(".")]
    named = {entry.file for entry in read_listing(output).values()} if is_listing(output) else set()
    return sorted(named.union(*(files_under(file) for file in named if is_listing(file))))
