"""What the labelling rules read, and the checks on how jobs refer to each other."""

from wakescope.settings.base import suggest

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
        if job.hydrophone and job.hydrophone not in settings.hydrophones:
            known = suggest(job.hydrophone, list(settings.hydrophones)) if settings.hydrophones else ""
            stop(f"{where}.hydrophone`: `hydrophones` has no entry {job.hydrophone}. {known}")
        if job.table and Path(job.table).is_dir():
            stop(f"{where}.table`: {job.table} is a folder. For a folder of recordings, write `folder`.")
        if job.folder and not Path(job.folder).is_dir():
            stop(f"{where}.folder`: there is no folder {job.folder} (paths start at {Path.cwd()}).")
        if job.codebook in JOBS and JOBS[job.codebook].codebook:
            stop(f"{where}.codebook`: the job {job.codebook} fits no codebook of its own.")


def uses_audio(name):
    job = JOBS[name]
    if job.codebook in JOBS:
        return job.has_audio and uses_audio(job.codebook)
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


def job_schemes(wildcards):
    used = {name.lower() for name in JOBS[wildcards.job].labels}
    return {name: scheme.plain() for name, scheme in settings.schemes.items() if name.lower() in used}


def recordings_fingerprint(owner, setting):
    """Changes with the recordings of a job or a hydrophone. They are no inputs, since one may be missing."""
    from wakescope.labels.sources import folder_fingerprint, table_fingerprint

    if getattr(owner, "hydrophone", None):
        return recordings_fingerprint(settings.hydrophones[owner.hydrophone], f"hydrophones.{owner.hydrophone}")
    if not owner.table:
        return folder_fingerprint(Path(owner.folder))
    # A table that a rule of this run writes is not there yet when the run is planned.
    if owner.table.startswith(f"{RESULTS}/"):
        return ""
    try:
        return table_fingerprint(Path(owner.table), owner.audio, f"Setting `{setting}.audio`: {owner.table}")
    except InputError as error:
        stop(error)


def behaviour_tables(wildcards):
    if settings.hydrophones[wildcards.hydrophone].behaviours:
        return [f"{RESULTS}/segments.parquet", f"{RESULTS}/clusters/behaviours.parquet"]
    return []


def job_audio_folder(name):
    """Where the paths in a hydrophone's windows start."""
    hydrophone = JOBS[name].hydrophone
    return hydrophone and f"{RESULTS}/hydrophones/{hydrophone}"
