"""The report's section on encoders."""

from typing import TYPE_CHECKING

from wakescope.evaluation.runs import read_run
from wakescope.jobs import job
from wakescope.report.sections.encoders import encoders_section
from wakescope.storage.records import read_record
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    inputs, params = snakemake.input, snakemake.params
    encoders_section(
        {name: read_table(inputs[name]) for name in ("summary", "confusion", "environments", "label_curve")},
        read_record(inputs.verdict),
        read_record(inputs.winner),
        [read_run(folder) for folder in inputs.pretrained],
        budget=params.budget,
        simulated=params.simulated,
    ).save(snakemake.output[0])
