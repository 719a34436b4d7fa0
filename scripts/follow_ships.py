"""Clean each day's positions, find its stops, and smooth the fixes that its tracks run through."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.maps.shapes import Shapes
from wakescope.running.stale_days import stale_days
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import scan_table, write_table
from wakescope.tracks.following import DayFollower, with_estimated_noise

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    shapes = Shapes.load(snakemake.input.shapes)
    settings = with_estimated_noise(snakemake.params.tracks, snakemake.input.noise)
    for day in stale_days(snakemake.input, snakemake.output, snakemake.params, around=("positions",)):
        follower = DayFollower(day.date, shapes, settings)
        days = [scan_table(file) for file in day.around["positions"].values()]
        write_parts(follower.batches(days), day.output["fixes"])
        write_table(follower.stops(), day.output["stops"])
        write_table(follower.ends(), day.output["ends"])
        write_table(follower.audit(), day.output["audit"])
