"""Write each day's full table of ship-to-ship features."""

from typing import TYPE_CHECKING

from wakescope.features.neighbours import pair_table
from wakescope.features.step import day_on_step
from wakescope.jobs import job
from wakescope.running.stale_days import stale_days
from wakescope.settings.features import FeatureSettings
from wakescope.storage.parts import write_parts
from wakescope.storage.records import read_record
from wakescope.storage.tables import read_table, scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    step_s, settings = read_record(snakemake.input.step)["step_s"], FeatureSettings(**snakemake.params.features)
    for day in stale_days(snakemake.input, snakemake.output, snakemake.params, around=("tracks",)):
        days = {near: scan_table(path) for near, path in day.around["tracks"].items()}
        with day_on_step(days, day.date, step_s) as tracks:
            write_parts(pair_table(tracks, read_table(day.input["vessels"]), settings), day.output["pairs"])
