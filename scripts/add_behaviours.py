"""Give each of a hydrophone's windows the behaviour cluster that its ship was in."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.labels.hydrophones import add_behaviours
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    times = read_table(snakemake.input.segments, ["segment_id", "mmsi", "start", "end", "steps"])
    behaviours = read_table(snakemake.input.behaviours, ["segment_id", "cluster", "name"])
    segments = times.join(behaviours, on="segment_id", maintain_order="left")
    windows = read_table(snakemake.input.windows)
    write_table(add_behaviours(windows, segments, snakemake.params.window_s), snakemake.output[0])
