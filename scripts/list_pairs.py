"""Write each day's full table of ship-to-ship features."""

from typing import TYPE_CHECKING

from wakescope.features.neighbours import pair_table
from wakescope.jobs import job
from wakescope.running.batches import stale_days
from wakescope.settings.features import FeatureSettings
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table, scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings = FeatureSettings(**snakemake.params.features)
    for day in stale_days(snakemake.input, snakemake.output, snakemake.params):
        tracks, vessels = scan_table(day.input["tracks"]), read_table(day.input["vessels"])
        write_parts(pair_table(tracks, vessels, settings), day.output["pairs"])
