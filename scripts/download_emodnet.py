"""Fetch the area's depth from EMODnet."""

from typing import TYPE_CHECKING

from wakescope.downloads.emodnet import emodnet_depth
from wakescope.downloads.store import STORE, link
from wakescope.jobs import job
from wakescope.settings.root import load_settings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    downloads = load_settings(snakemake.config).downloads
    link(emodnet_depth(snakemake.params.area, STORE / "emodnet", downloads), snakemake.output[0])
