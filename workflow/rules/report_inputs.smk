"""What the audit, the run's record and the report are made from."""


def audit_parts(wildcards):
    """Each stage's audit goes on from the one before."""
    if wildcards.stage == "positions":
        return [f"{WORK}/audit/ais.parquet"]
    if wildcards.stage == "tracks":
        return [AUDIT.format(stage="positions"), *daily(f"{WORK}/audit/tracks/{{day}}.parquet")(wildcards)]
    return [AUDIT.format(stage="tracks"), f"{WORK}/audit/segments.parquet"]


def all_inputs(wildcards):
    """Every file that the config names, recordings aside."""
    tables = {f"labelling.{name}.table": job.table for name, job in JOBS.items()}
    tables |= {f"hydrophones.{name}.table": entry.table for name, entry in settings.hydrophones.items()}
    tables |= {f"labelling.{name}.codebook": job.codebook for name, job in JOBS.items() if job.codebook not in JOBS}
    tables |= {"vessels": settings.vessels, "clustering.names": settings.clustering.names}
    layers = vector_files(wildcards)
    return [
        *(file for source in SOURCES for files in source_months(source).values() for file in files),
        *layers.pop("coordinate_systems"),
        *layers.values(),
        *depth_files(wildcards),
        *(users_file(path, setting) for setting, path in tables.items() if path),
        *scored_files(wildcards),
    ]


def all_recordings(wildcards):
    """Each recording's path, with a stamp that changes when the file does."""
    owners = {f"labelling.{name}": job for name, job in JOBS.items() if job.has_audio and not job.hydrophone}
    owners |= {f"hydrophones.{name}": entry for name, entry in settings.hydrophones.items()}
    return {str(path): signature(path) for setting, owner in owners.items() for path in recordings_of(owner, setting)}


def recordings_of(owner, setting):
    from wakescope.labels.public_sets import audio_files
    from wakescope.labels.sources import find_column, read_user_table, recording_paths

    if not owner.table:
        return audio_files(Path(owner.folder))
    if owner.table.startswith(f"{RESULTS}/"):
        return []
    try:
        rows = read_user_table(users_file(owner.table, f"{setting}.table"), expected=[owner.audio])
        files = rows[find_column(rows, owner.audio, f"Setting `{setting}.audio`: {owner.table}")].unique()
    except InputError as error:
        stop(error)
    return sorted(path for path in recording_paths(files, Path(owner.table).parent) if path.is_file())


def report_code(wildcards):
    """Changes with the templates as well as with the code."""
    templates = b"".join(path.read_bytes() for path in sorted((ROOT / "workflow/report").iterdir()))
    return [code("write_report")(wildcards), hashlib.sha256(templates).hexdigest()[:16]]
