"""Write one day's full table of ship-to-ship features."""

from typing import TYPE_CHECKING

from wakescope.features.neighbours import pair_table
from wakescope.jobs import job
from wakescope.settings.features import FeatureSettings
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table, scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    tracks, vessels = scan_table(snakemake.input.tracks), read_table(snakemake.input.vessels)
    write_parts(pair_table(tracks, vessels, FeatureSettings(**snakemake.params.features)), snakemake.output[0])
