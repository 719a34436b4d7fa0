"""Run a labelling job in this process, as its rules do."""

import numpy as np
import polars as pl

from wakescope.labels.audio import JobAudio, extract_audio
from wakescope.labels.runs import run_job
from wakescope.labels.sources import read_source
from wakescope.settings.labelling import LabellingJob, Scheme

QUICK = {"methods": ["kmeans"], "k": [2, 5], "restarts": 2, "shuffles": 40, "folds": 3}
KINDS = {"Tug": (25, 9), "Passenger": (120, 30), "Tanker": (240, 14)}


def fleet(per_kind=20, seed=0):
    """Three kinds of ship that length and width tell apart."""
    random = np.random.default_rng(seed)
    length, width = (np.repeat(list(KINDS.values()), per_kind, axis=0) + random.normal(0, 0.7, (3 * per_kind, 2))).T
    mmsi = 211_000_000 + 7 * np.arange(len(length))
    kind = np.repeat(list(KINDS), per_kind)
    return pl.DataFrame({"mmsi": mmsi, "type": kind, "length": length.round(2), "width": width.round(2)})


def saved(table, folder):
    table.write_csv(folder / "ships.csv")
    return folder / "ships.csv"


def run(path, *, schemes=None, borrowed=None, audio_to=None, **settings):
    given = {"folder" if path.is_dir() else "table": str(path)} if "hydrophone" not in settings else {}
    job = LabellingJob(**QUICK | given | settings)
    source = read_source("job", job, path)
    if audio_to:
        extract_audio(source, job.sound, audio_to, may_be_empty=bool(job.hydrophone))
    own = {name: Scheme(**rules) for name, rules in (schemes or {}).items()}
    return run_job("job", source, job, own, 0, audio_to and JobAudio.load(audio_to), borrowed)


def mean_scores(result, method="kmeans", mapping="one_to_one"):
    scores = result.tables["scores"].filter(method=method, mapping=mapping)
    return scores.select(pl.selectors.numeric().mean()).row(0, named=True)
