"""Draw the report's section on unusual traffic."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.report.sections.scoring import scoring_section
from wakescope.scoring.measures import Planted
from wakescope.scoring.model import Model
from wakescope.scoring.scores import Scores
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    tables = (read_table(f"{snakemake.input.scores}/planted_{name}.parquet") for name in Planted._fields)
    planted = Planted(*tables) if snakemake.params.planted else None
    model, scores = Model(snakemake.input.model), Scores.load(snakemake.input.scores)
    scoring_section(model, scores, snakemake.params.traffic, planted).save(snakemake.output[0])
