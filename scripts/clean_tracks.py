"""Interpolate each day's followed and linked fixes to tracks. A day that stands alone is built from its positions."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.maps.shapes import Shapes
from wakescope.running.stale_days import stale_days
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table, scan_table, write_table
from wakescope.tracks.build import TrackBuilder
from wakescope.tracks.following import with_estimated_noise
from wakescope.tracks.gridding import DayGridder

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    shapes = Shapes.load(snakemake.input.shapes)
    settings = with_estimated_noise(snakemake.params.tracks, snakemake.input.noise)
    for day in stale_days(snakemake.input, snakemake.output, snakemake.params):
        if "positions" in day.input:
            builder = TrackBuilder(shapes, settings)
            write_parts(builder.batches(scan_table(day.input["positions"])), day.output["tracks"])
            stops, audit = builder.stops(), builder.audit()
        else:
            gridder = DayGridder(day.date, shapes, settings)
            links = scan_table(day.input["links"]).filter(day=day.date).collect()
            write_parts(gridder.batches(scan_table(day.input["fixes"]), links), day.output["tracks"])
            stops, audit = gridder.stops(read_table(day.input["stops"])), gridder.audit(read_table(day.input["audit"]))
        write_table(stops, day.output["stops"])
        write_table(audit, day.output["audit"])
