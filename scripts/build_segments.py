"""Cut all days into segments, store them, and fit the scaler and environments on those for training."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.running.listings import day_files
from wakescope.segments.building import build_store
from wakescope.settings.features import FeatureSettings
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record
from wakescope.storage.tables import read_table, scan_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    split, bounds = read_table(snakemake.input.split), read_record(snakemake.input.extent)["bounds"]
    features = {day: scan_table(path) for day, path in day_files(snakemake.input.features).items()}
    step_s, settings = read_record(snakemake.input.step)["step_s"], FeatureSettings(**snakemake.params.features)
    with atomic_folder(snakemake.output.store) as folder:
        segments, audit = build_store(folder, features, split, bounds, step_s, settings)
    write_table(segments, snakemake.output.segments)
    write_table(audit, snakemake.output.audit)
