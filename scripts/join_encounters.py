"""Join all days' fragments into encounters, and rank them."""

from typing import TYPE_CHECKING

from wakescope.encounters.joining import join_days, with_rank
from wakescope.jobs import job, progress
from wakescope.running.listings import day_files
from wakescope.settings.features import EncounterSettings
from wakescope.storage.atomic import atomic_file
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table, scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    paths = progress(day_files(snakemake.input.meetings).items(), "encounters")
    days = ((day, read_table(path)) for day, path in paths)
    settings = EncounterSettings(**snakemake.params.encounters)
    with atomic_file(snakemake.output[0]) as partial:
        unranked = partial.with_name("unranked")
        write_parts(join_days(days, settings), unranked)
        write_parts(with_rank(scan_table(unranked)), partial)
