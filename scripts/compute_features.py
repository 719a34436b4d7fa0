"""Add map, density, neighbour and calendar features to one day's tracks."""

from datetime import date
from typing import TYPE_CHECKING

from wakescope.features.compute import feature_slices
from wakescope.features.density import Density
from wakescope.jobs import job
from wakescope.maps.grids import Grids
from wakescope.settings.features import FeatureSettings
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table, scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    slices = feature_slices(
        scan_table(snakemake.input.tracks),
        read_table(snakemake.input.vessels),
        Grids.load(snakemake.input.grids),
        Density.load(snakemake.input.density),
        FeatureSettings(**snakemake.params.features),
        scan_table(snakemake.input.split).filter(day=date.fromisoformat(snakemake.wildcards.day)).collect(),
    )
    write_parts(slices, snakemake.output[0])
