"""Write the density of all traffic, and of each ship group, as rasters for a GIS."""

from typing import TYPE_CHECKING

from wakescope.exports.geotiff import write_density
from wakescope.features.density import Density
from wakescope.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    density = Density.load(snakemake.input[0])
    for layer, path in snakemake.output.items():
        write_density(density, layer, path)
