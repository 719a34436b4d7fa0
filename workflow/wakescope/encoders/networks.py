"""An encoder is a backbone, a decoder and an objective. The two networks that train it share one interface."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from wakescope.encoders.blueprint import Blueprint
from wakescope.encoders.evidential import Evidential
from wakescope.encoders.group_masking import GroupMasking
from wakescope.encoders.mixer import ListEncoder
from wakescope.encoders.patches import time_mean, without_padding
from wakescope.encoders.reconstruction import Reconstruction
from wakescope.encoders.stepwise_decoder import StepwiseDecoder
from wakescope.encoders.tcn import TcnEncoder
from wakescope.encoders.transformer import TransformerDecoder, TransformerEncoder

PARTS: dict[str, tuple[Any, Any, type[Reconstruction]]] = {
    "gmae_rex": (TransformerEncoder, TransformerDecoder, GroupMasking),
    "dae": (TransformerEncoder, TransformerDecoder, Reconstruction),
    "eae": (TransformerEncoder, TransformerDecoder, Evidential),
    "transformer": (TransformerEncoder, TransformerDecoder, Reconstruction),
    "tcn": (TcnEncoder, StepwiseDecoder, Reconstruction),
    "list": (ListEncoder, StepwiseDecoder, Reconstruction),
}


class Batch(NamedTuple):
    x: Tensor  # [segments, patches, columns]
    valid: Tensor  # [segments, patches]
    target: Tensor  # each segment's environment when pretraining, its class when fine-tuning


class Network(nn.Module):
    """Holds the backbone. Subclasses add what trains it; calling one with a `Batch`'s tensors gives the loss."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        torch.manual_seed(blueprint.seed)
        self.blueprint = blueprint
        self.encoder = PARTS[blueprint.name][0](blueprint)

    def embed(self, x: Tensor, valid: Tensor) -> Tensor:
        return time_mean(self.encoder(x, valid).float(), valid)


class Autoencoder(Network):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        _, decoder, objective = PARTS[blueprint.name]
        self.objective = objective(blueprint)
        self.decoder = decoder(blueprint, self.encoder.width, len(blueprint.columns) * objective.outputs_per_column)

    def rebuild(self, x: Tensor, valid: Tensor) -> Tensor:
        return self.decoder(self.encoder(x, valid), valid).float()

    def forward(self, x: Tensor, valid: Tensor, environment: Tensor) -> Tensor:
        x = without_padding(x, valid)
        corrupted, hidden = self.objective.corrupt(x)
        return self.objective.loss(self.rebuild(corrupted, valid), x, valid, hidden, environment)


class Classifier(Network):
    class_weights: Tensor

    def __init__(self, blueprint: Blueprint, classes: int) -> None:
        super().__init__(blueprint)
        self.head = nn.Linear(self.encoder.width, classes)
        self.register_buffer("class_weights", torch.ones(classes))

    def logits(self, x: Tensor, valid: Tensor) -> Tensor:
        return self.head(self.embed(x, valid)).float()

    def forward(self, x: Tensor, valid: Tensor, label: Tensor) -> Tensor:
        return cross_entropy(self.logits(x, valid), label, weight=self.class_weights)
