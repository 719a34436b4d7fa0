# What the labelling rules read, and the checks on how jobs refer to each other.

from wakescope.settings.base import suggest
from wakescope.readers.headers import name_key

JOBS = settings.labelling
JOB_FILES = [
    *(f"{name}.parquet" for name in ("scores", "items", "silhouettes", "costs", "crosswalk", "transfer", "nearest")),
    "summary.json",
    "codebook.json",
]


def check_labelling():
    if settings.hydrophones and not settings.ais:
        stop("Setting `hydrophones`: recordings take their labels from AIS, so `ais` is needed too.")
    for name, job in JOBS.items():
        where = f"Setting `labelling.{name}"
        if job.codebook in JOBS and JOBS[job.codebook].codebook:
            stop(f"{where}.codebook`: the job {job.codebook} fits no codebook of its own.")
        if job.hydrophone and job.hydrophone not in settings.hydrophones:
            known = suggest(job.hydrophone, list(settings.hydrophones)) if settings.hydrophones else ""
            stop(f"{where}.hydrophone`: `hydrophones` has no entry {job.hydrophone}. {known}")
        if job.hydrophone and uses_audio(name) and job.sound.window_s > settings.hydrophones[job.hydrophone].window_s:
            stop(f"{where}.sound.window_s` is longer than `hydrophones.{job.hydrophone}.window_s`, so none would fit.")
        if job.table and Path(job.table).is_dir():
            stop(f"{where}.table`: {job.table} is a folder. For a folder of recordings, write `folder`.")
        if job.folder and not Path(job.folder).is_dir():
            stop(f"{where}.folder`: there is no folder {job.folder} (paths start at {Path.cwd()}).")


def uses_audio(name):
    job = JOBS[name]
    if job.codebook in JOBS:
        return job.has_audio and JOBS[job.codebook].has_audio and bool(JOBS[job.codebook].audio_features)
    return job.has_audio and bool(job.audio_features)


def job_table(name, hydrophone_windows):
    """A folder is no input: its fingerprint stands for it."""
    job = JOBS[name]
    if job.hydrophone:
        return hydrophone_windows.format(hydrophone=job.hydrophone)
    return users_file(job.table, f"labelling.{name}.table") if job.table else []


def job_codebook(wildcards):
    codebook = JOBS[wildcards.job].codebook
    if codebook in JOBS:
        return f"{RESULTS}/labels/{codebook}/codebook.json"
    return users_file(codebook, f"labelling.{wildcards.job}.codebook") if codebook else []


def audio_settings(wildcards):
    """Only what decides which recordings are read, and how."""
    job = JOBS[wildcards.job]
    # A hydrophone's windows get their behaviour later, so `keep` waits until then.
    return job.plain("table", "folder", "hydrophone", "audio", "sound", *([] if job.hydrophone else ["keep"]))


def job_schemes(job_name):
    used = {name.lower() for name in JOBS[job_name].labels}
    return {name: scheme.plain() for name, scheme in settings.schemes.items() if name.lower() in used}


@cache
def recordings_of(setting):
    """The recordings of `labelling.NAME` or `hydrophones.NAME`, each with a stamp that changes when the file does."""
    from wakescope.labels.sources import existing_recordings

    group, name = setting.split(".", 1)
    owner = getattr(settings, group)[name]
    if getattr(owner, "hydrophone", None):
        return recordings_of(f"hydrophones.{owner.hydrophone}")
    # A table that a rule of this run writes is not there yet when the run is planned.
    if owner.table and users_file(owner.table, f"{setting}.table").startswith(f"{RESULTS}/"):
        return {}
    try:
        paths = existing_recordings(Path(owner.table or owner.folder), owner.audio, setting)
    except InputError as error:
        stop(error)
    return {str(path): signature(path) for path in paths}


def recordings_fingerprint(setting):
    """Stands for the recordings, which are no inputs: a missing one is counted, and does not stop the run."""
    return digest(recordings_of(setting))


def wants_behaviours(name):
    """Only a job that names one of these columns waits for the encoders and clusters."""
    job = JOBS[name]
    own = [scheme["column"] for scheme in job_schemes(name).values()]
    columns = [*job.labels, *job.keep, *(job.features or []), job.group or "", *own]
    return any(name_key(column) in ("behaviour", "behaviourcluster") for column in columns)
