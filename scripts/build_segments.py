"""Cut all days into segments, store them, and fit the scaler and environments on those for training."""

from typing import TYPE_CHECKING

from wakescope.jobs import job, progress
from wakescope.running.listings import day_files
from wakescope.segments.building import StoreBuilder
from wakescope.settings.features import FeatureSettings
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record
from wakescope.storage.tables import read_table, scan_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    split, bounds = read_table(snakemake.input.split), read_record(snakemake.input.extent)["bounds"]
    with atomic_folder(snakemake.output.store) as folder:
        builder = StoreBuilder(folder, split, bounds, FeatureSettings(**snakemake.params.features))
        for day, path in progress(day_files(snakemake.input.features).items(), "segments"):
            builder.add_day(day, scan_table(path))
        segments, audit = builder.finish()
    write_table(segments, snakemake.output.segments)
    write_table(audit, snakemake.output.audit)
