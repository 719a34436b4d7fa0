"""What a classifier or control predicts for the held-out segments, as it is handed to the job that scores it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from wakescope.storage.tables import read_table, write_table

KEY = {"model": pl.String, "feature_set": pl.String, "stage": pl.String}


class Run(NamedTuple):
    model: str
    feature_set: str
    stage: str
    percent: int  # of the labelled training vessels
    seed: int


Predictions = dict[Run, np.ndarray]


def save_predictions(predictions: Predictions, path: str | Path) -> None:
    runs = pl.DataFrame(list(predictions), schema=KEY | {"percent": pl.Int64, "seed": pl.Int64}, orient="row")
    classes = [pl.Series(predicted, dtype=pl.Int8) for predicted in predictions.values()]
    write_table(runs.with_columns(pl.Series("predicted", classes, pl.List(pl.Int8))), path)


def load_predictions(paths: Iterable[str | Path]) -> Predictions:
    table = read_table(paths)
    runs = map(Run._make, table.select(Run._fields).iter_rows())
    return {run: predicted.to_numpy() for run, predicted in zip(runs, table["predicted"], strict=True)}
