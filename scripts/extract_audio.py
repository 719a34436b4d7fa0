"""Features and spectra of a labelling job's recordings."""

from pathlib import Path
from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.labels.audio import extract_audio
from wakescope.labels.sources import read_source
from wakescope.settings.labelling import LabellingJob

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings = LabellingJob(**snakemake.params.job)
    source = read_source(snakemake.wildcards.job, settings, Path(settings.folder or snakemake.input.table))
    extract_audio(source, settings.sound, snakemake.output[0], may_be_empty=bool(settings.hydrophone))
