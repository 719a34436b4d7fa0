"""Prepare the maps for look-ups of distance and depth."""

import logging
from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.maps.grids import Grids
from wakescope.maps.shapes import Shapes
from wakescope.running.listings import day_files
from wakescope.settings.maps import MapSettings
from wakescope.storage.parts import read_parts
from wakescope.storage.records import read_record
from wakescope.storage.tables import scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    maps = MapSettings.model_validate(snakemake.params.maps)
    depth, tiles = None, []
    if maps.depth:
        from wakescope.maps.depth_files import depth_raster, depth_tiles, open_depth_files

        bounds = read_record(snakemake.input.extent)["bounds"]
        days = (scan_table(path).select("lon", "lat", "step_s") for path in day_files(snakemake.input.tracks).values())
        tracks = (part for day in days for part in read_parts(day))
        cells = maps.depth_cell_m, maps.max_depth_cells
        with open_depth_files(maps.depth, snakemake.input.depth) as files:
            depth = depth_raster(files, bounds, *cells)
            tiles = depth_tiles(files, depth, tracks, *cells, beyond_raster=not snakemake.params.has_area)
        logging.getLogger("wakescope").info("Depth has %s cells of %.1f m.", depth.values.shape, depth.cell_m)
    Grids.build(Shapes.load(snakemake.input.shapes), depth, tiles).save(snakemake.output[0])
