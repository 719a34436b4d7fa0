"""Make the report's section on tracks, stops, maps and density."""

from typing import TYPE_CHECKING

from wakescope.features.density import Density
from wakescope.jobs import job
from wakescope.maps.grids import Grids
from wakescope.maps.shapes import Shapes
from wakescope.report.sections.traffic import TrafficTables, traffic_section
from wakescope.running.listings import day_files
from wakescope.storage.records import read_record
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    given = snakemake.input
    traffic = TrafficTables(
        position_files=list(day_files(given.positions).values()),
        track_files=list(day_files(given.tracks).values()),
        vessels=read_table(given.vessels),
        stops=read_table(given.stops),
        audit=read_table(day_files(given.audit).values()),
        estimated_noise_m=read_record(given.noise)["position_noise_m"] if given.noise else None,
    )
    maps = Shapes.load(given.shapes), Grids.load(given.grids), Density.load(given.density)
    warnings = read_record(given.map_check)["warnings"]
    traffic_section(traffic, *maps, warnings, simulated=snakemake.params.simulated).save(snakemake.output[0])
