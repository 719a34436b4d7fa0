"""Join the days' stops into one table."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.running.listings import day_files
from wakescope.settings.tracks import TrackSettings
from wakescope.storage.tables import read_table, write_table
from wakescope.tracks.overnight import join_overnight

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    stops = join_overnight(
        read_table(day_files(snakemake.input.stops).values()), TrackSettings(**snakemake.params.tracks)
    )
    write_table(stops, snakemake.output[0])
