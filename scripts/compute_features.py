"""Add map, density, neighbour and calendar features to each day's tracks."""

from typing import TYPE_CHECKING

from wakescope.features.compute import feature_slices
from wakescope.features.density import Density
from wakescope.features.step import day_on_step
from wakescope.jobs import job
from wakescope.maps.grids import Grids
from wakescope.running.stale_days import stale_days
from wakescope.settings.features import FeatureSettings
from wakescope.storage.parts import write_parts
from wakescope.storage.records import read_record
from wakescope.storage.tables import read_table, scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    vessels, split = read_table(snakemake.input.vessels), read_table(snakemake.input.split)
    grids, density = Grids.load(snakemake.input.grids), Density.load(snakemake.input.density)
    step_s, settings = read_record(snakemake.input.step)["step_s"], FeatureSettings(**snakemake.params.features)
    for day in stale_days(snakemake.input, snakemake.output, snakemake.params, around=("tracks",)):
        days = {near: scan_table(path) for near, path in day.around["tracks"].items()}
        with day_on_step(days, day.date, step_s) as tracks:
            slices = feature_slices(tracks, vessels, grids, density, settings, split.filter(day=day.date))
            write_parts(slices, day.output["features"])
