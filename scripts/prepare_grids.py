import logging
from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.maps.grids import Grids
from wakescope.maps.shapes import Shapes
from wakescope.settings.maps import MapSettings
from wakescope.storage.records import read_record

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    maps = MapSettings.model_validate(snakemake.params.maps)
    depth = None
    if maps.depth:
        from wakescope.maps.depth_files import depth_raster, open_depth_files

        bounds = read_record(snakemake.input.extent)["bounds"]
        with open_depth_files(maps.depth, snakemake.input.depth) as files:
            depth = depth_raster(files, bounds, maps.depth_cell_m, maps.max_depth_cells)
        logging.getLogger("wakescope").info("Depth has %s cells of %.1f m.", depth.values.shape, depth.cell_m)
    Grids.build(Shapes.load(snakemake.input.shapes), depth).save(snakemake.output[0])
