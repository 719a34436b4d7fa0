"""Find one day's fragments of encounters."""

from typing import TYPE_CHECKING

from wakescope.encounters.meetings import find_fragments
from wakescope.jobs import job
from wakescope.settings.features import EncounterSettings, RiskSettings
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table, scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    tracks, vessels = scan_table(snakemake.input.tracks), read_table(snakemake.input.vessels)
    settings, risk = EncounterSettings(**snakemake.params.encounters), RiskSettings(**snakemake.params.risk)
    write_parts(find_fragments(tracks, vessels, settings, risk), snakemake.output[0])
