"""Clean, split, smooth and interpolate each day of positions."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.maps.shapes import Shapes
from wakescope.running.batches import stale_days
from wakescope.settings.tracks import TrackSettings
from wakescope.storage.parts import write_parts
from wakescope.storage.records import read_record
from wakescope.storage.tables import scan_table, write_table
from wakescope.tracks.build import TrackBuilder

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    given = snakemake.params.tracks
    if snakemake.input.noise:
        given = given | {"position_noise_m": read_record(snakemake.input.noise)["position_noise_m"]}
    shapes, settings = Shapes.load(snakemake.input.shapes), TrackSettings(**given)
    for day in stale_days(snakemake.input, snakemake.output, snakemake.params):
        builder = TrackBuilder(shapes, settings)
        write_parts(builder.batches(scan_table(day.input["positions"])), day.output["tracks"])
        write_table(builder.stops(), day.output["stops"])
        write_table(builder.audit(), day.output["audit"])
