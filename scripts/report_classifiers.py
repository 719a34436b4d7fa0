from pathlib import Path
from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.maps.shapes import Shapes
from wakescope.report.sections.classifiers import classifiers_section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    folders, shapes = [Path(folder) for folder in snakemake.input.classifiers], Shapes.load(snakemake.input.shapes)
    classifiers_section(folders, shapes, simulated=snakemake.params.simulated).save(snakemake.output[0])
