from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.report.sections.scoring import scoring_section
from wakescope.scoring.model import Model
from wakescope.scoring.scores import Scores
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    truth = read_table(snakemake.input.truth) if snakemake.input.truth else None
    model, scores = Model(snakemake.input.model), Scores.load(snakemake.input.scores)
    scoring_section(model, scores, snakemake.params.traffic, truth).save(snakemake.output[0])
