"""Gather the fitted parts into a saved model, and fit and test its detectors."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.scoring.building import RunFiles, build_model
from wakescope.storage.records import read_record

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    files, settings = dict(snakemake.input.items()), snakemake.params.saved
    if noise := files.pop("noise"):
        settings["tracks"]["position_noise_m"] = read_record(noise)["position_noise_m"]
    files["register"] = files["register"] or None
    build_model(RunFiles(**files), settings, snakemake.output.model).save(snakemake.output.tested)
