"""Interpolate each day's smoothed fixes to tracks."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.maps.shapes import Shapes
from wakescope.running.batches import stale_days
from wakescope.settings.tracks import TrackSettings
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table, scan_table, write_table
from wakescope.tracks.gridding import DayGridder

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    shapes, settings = Shapes.load(snakemake.input.shapes), TrackSettings(**snakemake.params.tracks)
    for day in stale_days(snakemake.input, snakemake.output, snakemake.params):
        gridder = DayGridder(day.date, shapes, settings)
        links = scan_table(day.input["links"]).filter(day=day.date).collect()
        write_parts(gridder.batches(scan_table(day.input["fixes"]), links), day.output["tracks"])
        write_table(gridder.stops(read_table(day.input["stops"])), day.output["stops"])
        write_table(gridder.audit(read_table(day.input["audit"])), day.output["audit"])
