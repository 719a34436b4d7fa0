"""Simulate the built-in harbour's raw files and their truth."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.settings.harbour import HarbourSettings
from wakescope.simulate.harbour import simulate_harbour

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    simulate_harbour(HarbourSettings(**snakemake.params.harbour), snakemake.params.folder)
