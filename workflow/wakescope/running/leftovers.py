"""What earlier runs made and this one does not ask for, kept out of the way of the documented globs."""

import shutil
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from wakescope.running.listings import FOLDER, is_listing, table_folder
from wakescope.running.receipts import Receipts

SET_ASIDE = "set_aside"
# These are cleared even if `work/`, and their listings with it, is gone.
USERS_DAILY_TABLES = ("positions", "tracks", "features", "pairs")


def set_aside(results: str, wanted: Mapping[str, Collection[str]], needed: Collection[str]) -> list[str]:
    """Move what matches a glob of `wanted` and is not listed under it. Returns the paths, within `results`.

    What the workflow did not make stays, and so does whatever holds a file that is `needed`.
    """
    receipts, moved = Receipts(results), []
    for pattern, kept in wanted.items():
        for path in sorted(Path(results).glob(pattern)):
            name = path.relative_to(results).as_posix()
            if name in kept or not receipts.exist_for(path):
                continue
            if any(Path(file).is_relative_to(path) for file in needed):
                continue
            aside = Path(results, SET_ASIDE, name)
            aside.parent.mkdir(parents=True, exist_ok=True)
            if aside.is_dir():
                shutil.rmtree(aside)
            path.replace(aside)
            receipts.tear_up(path)
            moved.append(name)
    return moved


def unchecked_outputs(results: str, outputs: Iterable[str]) -> list[str]:
    """What the workflow has made and a target with these `outputs` has not looked at, as paths within `results`."""
    receipts = Receipts(results)
    checked = {Path(results, "work"), *(table_folder(path) if is_listing(path) else Path(path) for path in outputs)}
    checked.discard(Path(results))  # a checkpoint's own listing stands for no table
    in_part = {folder for path in checked for folder in path.parents if folder.is_relative_to(results)} - checked
    found = (path for folder in in_part if checked.isdisjoint(folder.parents) for path in folder.iterdir())
    left = (path for path in found if path not in checked and path not in in_part and receipts.exist_for(path))
    return sorted(path.relative_to(results).as_posix() for path in left)


def drop_lost_days(results: str, batches: Collection[str], days: Collection[str]) -> None:
    """A day that has lost its last report loses its files, and a batch that is no more its listings."""
    folders = {Path(results, table) for table in USERS_DAILY_TABLES}
    for listing in sorted(Path(results + FOLDER).rglob("????-??-??_????-??-??.json")):
        folders.add(table_folder(listing))
        if listing.stem not in batches:
            listing.unlink()
    for folder in folders:
        for path in folder.glob("????-??-??.*"):
            if path.stem not in days:
                path.unlink()
