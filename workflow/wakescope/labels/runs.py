"""Run a labelling job on its source, with its own codebook or a borrowed one."""

from collections.abc import Mapping

from wakescope.errors import InputError
from wakescope.labels.audio import JobAudio
from wakescope.labels.fitting import JobResult, fit_job
from wakescope.labels.items import gather_items
from wakescope.labels.saved import SavedCodebook
from wakescope.labels.sources import Source
from wakescope.readers.headers import name_key
from wakescope.settings.labelling import LabellingJob, Scheme


def run_job(
    name: str,
    source: Source,
    job: LabellingJob,
    schemes: Mapping[str, Scheme],
    seed: int,
    audio: JobAudio | None = None,
    borrowed: SavedCodebook | None = None,
) -> JobResult:
    audio_features = audio.names(list(job.audio_features)) if audio else []
    if borrowed:
        features = borrowed.table_features if job.features is None else job.features
        features = list(dict.fromkeys(source.column(feature, "features") for feature in features))
        if len(features) != len(borrowed.table_features) or (borrowed.audio_features and not audio):
            needed = [*borrowed.table_features, *(["audio"] if borrowed.audio_features else [])]
            raise InputError(f"Setting `{source.setting}.codebook`: it needs {', '.join(needed)}, in this order.")
        features = _in_order_of(borrowed.table_features, features)
        borrowed.check_sound(audio.sound if audio else {}, source.setting)
        job, audio_features = job.model_copy(update={"features": features}), borrowed.audio_features
    items = gather_items(source, job, schemes, audio.select(audio_features) if audio else None)
    return fit_job(name, items, job, seed, sound=audio.sound if audio else None, borrowed=borrowed)


def _in_order_of(wanted: list[str], given: list[str]) -> list[str]:
    """A column with the name of a codebook's feature takes that place. The others fill the rest in their order."""
    same = {name: column for name in wanted for column in given if name_key(column) == name_key(name)}
    others = (column for column in given if column not in same.values())
    return [same.get(name) or next(others) for name in wanted]
