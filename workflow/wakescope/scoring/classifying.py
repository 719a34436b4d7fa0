"""A model's classifiers, applied to new traffic."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from wakescope.classifiers.applying import NO_ANSWER, Predictions, apply_classifier
from wakescope.classifiers.classifier import ARRAYS, RECORD, Classifier
from wakescope.classifiers.reports import ShipParts
from wakescope.scoring.manifest import has_part
from wakescope.settings.classifiers import SHIP_TYPE
from wakescope.ship_types.codes import ship_type_name, type_name

FOLDER = "classifiers"


def copy_classifiers(taught: list[str], model: Path) -> None:
    """`taught` are a run's folders. One that had too little to learn from holds no classifier."""
    for folder in (Path(name) for name in taught if Path(name, RECORD).exists()):
        (model / FOLDER / folder.name).mkdir(parents=True)
        for file in (RECORD, ARRAYS):
            shutil.copy(folder / file, model / FOLDER / folder.name)


def load_classifiers(model: Path) -> dict[str, Classifier]:
    folders = (folder for folder in sorted(model.glob(f"{FOLDER}/*")) if has_part(model, f"{FOLDER}/{folder.name}"))
    return {folder.name: Classifier.load(folder) for folder in folders}


def classify(classifiers: dict[str, Classifier], positions: pl.DataFrame) -> dict[str, Predictions]:
    if not classifiers:
        return {}
    with TemporaryDirectory() as scratch:
        parts = ShipParts([positions], Path(scratch))
        return {name: apply_classifier(classifier, parts, None) for name, classifier in classifiers.items()}


def vessel_types(vessels: pl.DataFrame, predictions: dict[str, Predictions]) -> pl.DataFrame:
    """A declared type that is none of the seven keeps its own name, such as `dredging`."""
    code = pl.col("ship_type")
    declared = pl.coalesce(ship_type_name(code), type_name(code).str.to_lowercase()).alias("declared_type")
    predicted = predictions[SHIP_TYPE].vessels if SHIP_TYPE in predictions else vessels.select("mmsi", **NO_ANSWER)
    predicted = predicted.select("mmsi", predicted_type="label", probability="probability")
    return vessels.select("mmsi", "name", declared).join(predicted, "mmsi", "left", maintain_order="left")
