"""Read the vector map layers, and cut them to the area."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.maps.shapes import Shapes
from wakescope.settings.maps import MapSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    maps = MapSettings.model_validate(snakemake.params.maps)
    shapes = Shapes.empty()
    if maps.vector_layers():
        from wakescope.maps.layers import read_shapes

        files = {name: snakemake.input[name] for name in maps.vector_layers()}
        shapes = read_shapes(maps, snakemake.params.area, files, snakemake.params.margin_km)
    shapes.save(snakemake.output[0])
