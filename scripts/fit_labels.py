"""Cluster a labelling job's items, map the clusters onto its schemes, and score the mappings."""

from pathlib import Path
from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.labels.audio import JobAudio
from wakescope.labels.runs import run_job
from wakescope.labels.saved import SavedCodebook
from wakescope.labels.sources import read_source
from wakescope.settings.labelling import LabellingJob, Scheme

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    name, settings, given = snakemake.wildcards.job, LabellingJob(**snakemake.params.job), snakemake.input
    source = read_source(name, settings, Path(settings.folder or given.table))
    schemes = {scheme: Scheme(**rules) for scheme, rules in snakemake.params.schemes.items()}
    audio = JobAudio.load(given.audio) if given.audio else None
    borrowed = SavedCodebook.load(given.codebook, f"labelling.{name}.codebook") if given.codebook else None
    result = run_job(name, source, settings, schemes, snakemake.params.seed, audio, borrowed)
    result.save(Path(snakemake.output[0]).parent)
