"""Fit traffic density on the training tracks."""

from typing import TYPE_CHECKING

from wakescope.features.density_fit import fit_density
from wakescope.jobs import job
from wakescope.running.listings import day_files
from wakescope.settings.features import DensitySettings
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record
from wakescope.storage.tables import read_table, scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    paths = day_files(snakemake.input.tracks)
    density = fit_density(
        lambda day: scan_table(paths[day]),
        read_table(snakemake.input.split),
        tuple(read_record(snakemake.input.extent)["bounds"]),
        DensitySettings(**snakemake.params.density),
    )
    with atomic_folder(snakemake.output[0]) as folder:
        density.save(folder)
