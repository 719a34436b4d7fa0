"""A table of the recordings in a folder: ShipsEar and DeepShip as downloaded, or one subfolder per class."""

import os
import re
from pathlib import Path

import polars as pl

from wakescope.acoustics.streams import UnusableAudio, read_header
from wakescope.errors import InputError

SCHEMA = pl.Schema(dict.fromkeys(("file", "label", "ship_type", "vessel"), pl.String()))
# ShipsEar (Santos-Domínguez et al. 2016) ships no table: its class and type go by the number that begins a file's name.
SHIPSEAR_NAME = re.compile(r"(\d+)__(?:\d\d_\d\d_1[23]_|[A-E]__)")
SHIPSEAR_NUMBERS = {
    ("A", "Fishing boat"): [*range(73, 77)],
    ("A", "Trawler"): [28],
    ("A", "Mussel boat"): [*range(46, 50), 66],
    ("A", "Tug"): [15, 31],
    ("A", "Dredger"): [80, *range(93, 97)],
    ("B", "Motorboat"): [21, 26, 27, 33, 39, 45, 50, 51, 52, 70, 72, 77, 79],
    ("B", "Pilot"): [29, 30],
    ("B", "Sailboat"): [37, 56, 57, 68],
    ("C", "Passenger ferry"): [*range(6, 15), 17, 32, 34, 35, 36, 38, *range(40, 44), 53, 54, 55, *range(59, 66), 67],
    ("D", "Ocean liner"): [16, *range(22, 26), 69, 71],
    ("D", "Ro-ro"): [18, 19, 20, 58, 78],
    ("E", "Background"): [*range(81, 93)],
}
# The vessels that several of its files' names mention, in all their spellings.
SHIPSEAR_VESSELS = {
    "Mar de Cangas": "mardecangas",
    "Mar de Onza": "mardeonza",
    "Minho Uno": "minh?ouno",
    "Pirata de Cies": "pira(ta)?(de)?cies",
    "Pirata de Salvora": "piratasalvora",
    "Arroios": "arroios",
    "Autopride": "autopride",
    "Adventure of the Seas": "adventure",
    "Draga": "draga",
}
METAFILE_ROW = re.compile(r"^\s*\d+\s*,\s*\d*\s*,\s*([^,]+?)\s*,\s*(\d{8})\s*,[^,]*,\s*(\d+)\s*(?:,|$)", re.MULTILINE)
# Files and rows are both in order of time, so a file without a date lies within this many rows of its number.
NEARBY_ROWS = 10
# Best first. Those that libsndfile cannot read are listed too, so that the report names them.
SOUND_SUFFIXES = (".wav", ".flac", ".w64", ".rf64", ".aif", ".aiff", ".ogg", ".mp3", ".m4a", ".wma", ".sud")


def audio_files(folder: Path) -> list[Path]:
    """A recording that was saved in two formats counts once, or it would be scored against its own copy."""
    sounds = [path for path in _visible_files(folder) if path.suffix.lower() in SOUND_SUFFIXES]
    sounds.sort(key=lambda path: SOUND_SUFFIXES.index(path.suffix.lower()), reverse=True)
    return sorted({path.with_suffix(""): path for path in sounds}.values())


def metafiles(folder: Path) -> list[Path]:
    return [path for path in _visible_files(folder) if "metafile" in path.name.lower()]


def list_recordings(folder: Path, where: str) -> pl.DataFrame:
    """`file` is relative to the folder. `vessel` is null where it cannot be told for sure."""
    files = audio_files(folder)
    if not files:
        raise InputError(f"{where} holds no WAV or FLAC file.")
    passages = {_class_key(path.name): _read_metafile(path) for path in metafiles(folder)}
    # Archives unpack into a folder of their own, above the classes.
    depth = len(folder.parts)
    while len({path.parts[depth] for path in files}) == 1 and min(len(path.parts) for path in files) > depth + 2:
        if _class_key(files[0].parts[depth]) in passages:
            break
        depth += 1
    rows = []
    for path in files:
        label = path.parts[depth] if len(path.parts) > depth + 1 else None
        facts = _shipsear_facts(path) or (label, label, _deepship_vessel(path, passages.get(_class_key(label or ""))))
        rows.append((path.relative_to(folder).as_posix(), *facts))
    return pl.DataFrame(rows, schema=SCHEMA, orient="row")


def _visible_files(folder: Path) -> list[Path]:
    """Also in linked folders. Without hidden files, such as the `._` twins that macOS adds to an archive."""
    found, seen = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        is_new = (place := Path(parent).resolve()) not in seen  # a link may lead back
        seen.add(place)
        folders[:] = sorted(name for name in folders if is_new and not name.startswith("."))
        found += [Path(parent, name) for name in files if is_new and not name.startswith(".")]
    return sorted(found)


def _shipsear_facts(path: Path) -> tuple[str, str, str | None] | None:
    named = SHIPSEAR_NAME.match(path.name)
    kind = named and next((kind for kind, numbers in SHIPSEAR_NUMBERS.items() if int(named[1]) in numbers), None)
    vessel = next((name for name, spelt in SHIPSEAR_VESSELS.items() if re.search(spelt, path.name.lower())), None)
    return (*kind, vessel) if kind else None


def _class_key(name: str) -> str:
    return re.sub(r"metafile.*|[^a-z]", "", name.lower())


def _read_metafile(path: Path) -> list[tuple[str, str, str]]:
    """Vessel, date and seconds of each row."""
    return METAFILE_ROW.findall(path.read_text(encoding="utf-8-sig", errors="replace"))


def _deepship_vessel(path: Path, passages: list[tuple[str, str, str]] | None) -> str | None:
    """By duration, among the rows of its date. The metafiles' ids repeat and drift, so they are no key."""
    if not passages:
        return None
    if dated := re.search(r"20\d{6}", f"{path.parent.name}/{path.name}"):
        passages = [row for row in passages if row[1] == dated[0]]
    elif path.stem.isdecimal():
        passages = passages[max(0, int(path.stem) - 1 - NEARBY_ROWS) : int(path.stem) + NEARBY_ROWS]
    try:
        duration_s = read_header(path)[1]
    except UnusableAudio:
        return None
    names = {name for name, _, seconds in passages if abs(int(seconds) - duration_s) < 0.5}
    return names.pop() if len(names) == 1 else None
