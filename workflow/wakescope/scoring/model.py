"""A saved model. Its folder holds JSON, Parquet, WKB and plain arrays, and names nothing outside itself."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
from pydantic import ValidationError

from wakescope.clusters.behaviour_map import BehaviourMap
from wakescope.errors import InputError
from wakescope.maps.shapes import Shapes
from wakescope.scoring.manifest import check_manifest
from wakescope.settings.scoring import SavedSettings
from wakescope.storage.records import read_record, record_version
from wakescope.storage.tables import scan_table

if TYPE_CHECKING:
    from wakescope.scoring.pipeline import Pipeline


class Model:
    """Checks every file at once, and loads each part when it is first needed."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.fingerprint = check_manifest(self.folder)
        self.card = read_record(self.folder / "card.json")
        try:
            self.settings = _read_settings(self.folder / "settings.json")
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"The model in {folder} has settings that this wakescope does not know "
                f"({'.'.join(map(str, fault['loc']))}: {fault['msg']}). "
                f"Use the version that made it, {self.card['versions']['wakescope']}."
            ) from None

    @property
    def archive(self) -> pl.LazyFrame:
        """Every segment of the run that made the model, with its `split`."""
        return scan_table(self.folder / "archive.parquet")

    @cached_property
    def behaviours(self) -> BehaviourMap:
        return BehaviourMap.load(self.folder / "behaviours")

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes.load(self.folder / "shapes")

    @cached_property
    def pipeline(self) -> "Pipeline":
        from wakescope.scoring.pipeline import Pipeline  # a search for similar segments needs no torch

        return Pipeline(self.folder, self.settings, self.shapes, self.behaviours)


def _read_settings(path: Path) -> SavedSettings:
    saved = read_record(path)
    if record_version(path) == 1:  # which knew only the paper's rules
        saved |= {group: saved[group] | {"method": "paper"} for group in ("ingest", "tracks")}
    return SavedSettings(**saved)
