"""Find each day's fragments of encounters."""

from typing import TYPE_CHECKING

from wakescope.encounters.meetings import find_fragments
from wakescope.jobs import job
from wakescope.running.stale_days import stale_days
from wakescope.settings.features import EncounterSettings, RiskSettings
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table, scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings, risk = EncounterSettings(**snakemake.params.encounters), RiskSettings(**snakemake.params.risk)
    for day in stale_days(snakemake.input, snakemake.output, snakemake.params, around=("tracks", "stops")):
        tracks, stops = scan_table(day.around["tracks"].values()), read_table(day.around["stops"].values())
        fragments = find_fragments(day.date, tracks, stops, read_table(day.input["vessels"]), settings, risk)
        write_parts(fragments, day.output["meetings"])
