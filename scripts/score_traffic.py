from pathlib import Path
from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.report.sections.scoring import write_scoring_report
from wakescope.scoring.model import Model
from wakescope.scoring.score import score_sources
from wakescope.settings.ais import AisSource
from wakescope.storage.atomic import atomic_folder

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    model = Model(snakemake.input.model)
    scores = score_sources(model, [AisSource(**source) for source in snakemake.params.sources])
    with atomic_folder(snakemake.output[0]) as folder:
        scores.save(folder)
        write_scoring_report(model, scores, Path(folder, "report.html"))
