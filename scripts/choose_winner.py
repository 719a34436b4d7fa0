"""Pick the best encoder on validation data, and the best of those that read segments."""

from typing import TYPE_CHECKING

from wakescope.encoders.config import CONTEXT
from wakescope.evaluation.runs import choose_winner, read_run, runs_in
from wakescope.jobs import job
from wakescope.storage.records import write_record

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    runs = sorted(map(read_run, runs_in(snakemake.input)), key=lambda run: params.order.index(run["blueprint"]["name"]))
    others = [run for run in runs if run["blueprint"]["name"] != CONTEXT]
    best_other = choose_winner(others, params.choose_by) if others else params.otherwise
    recipe = {key: best_other[key] for key in ("name", "settings")}
    write_record(choose_winner(runs, params.choose_by) | {"segment_encoder": recipe}, snakemake.output[0])
