"""Train an encoder and a head on the labels of some or all vessels, after pretraining or from scratch."""

from dataclasses import replace
from typing import TYPE_CHECKING

from wakescope.encoders.networks import Network
from wakescope.encoders.resume import Checkpoints
from wakescope.encoders.saved import load_network, save_network
from wakescope.encoders.training import best_score, finetune
from wakescope.evaluation.runs import pretrained_folder, save_unscored
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.segments.examples import Examples

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params, stage, percent = snakemake.params, snakemake.wildcards.stage, int(snakemake.wildcards.percent)
    examples = Examples.load(snakemake.input.examples)
    folder = pretrained_folder(snakemake.input.pretrained, snakemake.input.winner)
    if examples.classes:
        pretrained = load_network(folder)
        train = examples.train.labelled().of_some_vessels(percent, pretrained.config.seed)
        classifier, history = finetune(
            pretrained if stage == "finetune" else Network(pretrained.config),
            SegmentStore.open(snakemake.input.store),
            replace(examples, train=train),
            params.training,
            Checkpoints.of_job(params.resume, params.code, snakemake.input.store),
        )
        notes = {"stage": stage, "percent": percent, "validation": best_score(history), "history": history}
        save_network(classifier, snakemake.output[0], **notes)
    else:
        save_unscored(snakemake.output[0], folder)
