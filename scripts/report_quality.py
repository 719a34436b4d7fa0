"""Make the report's section on what was read, dropped and kept."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.report.sections.quality import quality_section
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    quality_section(read_table(snakemake.input[0]), simulated=snakemake.params.simulated).save(snakemake.output[0])
