"""Join all days' fragments into encounters."""

from typing import TYPE_CHECKING

from wakescope.encounters.joining import join_days
from wakescope.jobs import job, progress
from wakescope.running.listings import day_files
from wakescope.settings.features import EncounterSettings
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    paths = progress(day_files(snakemake.input.meetings).items(), "encounters")
    days = ((day, read_table(path)) for day, path in paths)
    settings = EncounterSettings(**snakemake.params.encounters)
    write_parts(join_days(days, settings, snakemake.params.step_s), snakemake.output[0])
