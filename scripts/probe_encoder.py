"""Fit a linear probe on a frozen encoder: a pretrained one, or the same with its first weights."""

from typing import TYPE_CHECKING

from wakescope.encoders.networks import Network
from wakescope.encoders.probe import fit_probe
from wakescope.encoders.saved import load_network, save_network
from wakescope.evaluation.runs import pretrained_folder, save_unscored
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.segments.examples import Examples

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    stage, examples = snakemake.wildcards.stage, Examples.load(snakemake.input.examples)
    folder = pretrained_folder(snakemake.input.pretrained, snakemake.input.winner)
    if examples.classes:
        pretrained = load_network(folder)
        network = pretrained if stage == "probe" else Network(pretrained.config)
        store = SegmentStore.open(snakemake.input.store)
        classifier, score = fit_probe(network, store, examples, **snakemake.params.probing)
        save_network(classifier, snakemake.output[0], stage=stage, percent=100, validation=score)
    else:
        save_unscored(snakemake.output[0], folder)
