"""An encoder is a backbone, a decoder and an objective. The two networks that train it share one interface."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.evidential import Evidential
from wakescope.encoders.group_masking import GroupMasking
from wakescope.encoders.mixer import ListEncoder
from wakescope.encoders.patches import time_mean, without_padding
from wakescope.encoders.reconstruction import Reconstruction
from wakescope.encoders.tcn import TcnEncoder
from wakescope.encoders.transformer import TransformerDecoder, TransformerEncoder


class StepwiseDecoder(nn.Module):
    """For encoders without attention: the same dense layers at every step; one layer is a linear map."""

    def __init__(self, config: EncoderConfig, width: int, outputs: int) -> None:
        super().__init__()
        hidden = [
            nn.Sequential(nn.Linear(width, width), nn.ReLU()) for _ in range(config.settings["decoder_layers"] - 1)
        ]
        self.layers = nn.Sequential(*hidden, nn.Linear(width, outputs))

    def forward(self, memory: Tensor, valid: Tensor) -> Tensor:
        return self.layers(memory)


PARTS: dict[str, tuple[Any, Any, type[Reconstruction]]] = {
    "gmae_rex": (TransformerEncoder, TransformerDecoder, GroupMasking),
    "dae": (TransformerEncoder, TransformerDecoder, Reconstruction),
    "eae": (TransformerEncoder, TransformerDecoder, Evidential),
    "transformer": (TransformerEncoder, TransformerDecoder, Reconstruction),
    "tcn": (TcnEncoder, StepwiseDecoder, Reconstruction),
    "list": (ListEncoder, StepwiseDecoder, Reconstruction),
}


class PatchBatch(NamedTuple):
    x: Tensor  # [segments, patches, columns]
    valid: Tensor  # [segments, patches]
    target: Tensor  # each segment's environment when pretraining, its class when fine-tuning


class Network(nn.Module):
    """Holds the backbone. Subclasses add what trains it; calling one with a `PatchBatch`'s tensors gives the loss."""

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        torch.manual_seed(config.seed)
        self.config = config
        self.encoder = PARTS[config.name][0](config)

    def embed(self, x: Tensor, valid: Tensor) -> Tensor:
        return time_mean(self.encoder(x, valid).float(), valid)


class Autoencoder(Network):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__(config)
        _, decoder, objective = PARTS[config.name]
        self.objective = objective(config)
        self.decoder = decoder(config, self.encoder.width, len(config.columns) * objective.outputs_per_column)

    def rebuild(self, x: Tensor, valid: Tensor) -> Tensor:
        return self.decoder(self.encoder(x, valid), valid).float()

    def forward(self, x: Tensor, valid: Tensor, environment: Tensor) -> Tensor:
        x = without_padding(x, valid)
        corrupted, hidden = self.objective.corrupt(x)
        return self.objective.loss(self.rebuild(corrupted, valid), x, valid, hidden, environment)


class Classifier(Network):
    class_weights: Tensor

    def __init__(self, config: EncoderConfig, classes: int) -> None:
        super().__init__(config)
        self.head = nn.Linear(self.encoder.width, classes)
        self.register_buffer("class_weights", torch.ones(classes))

    def logits(self, x: Tensor, valid: Tensor) -> Tensor:
        return self.head(self.embed(x, valid)).float()

    def forward(self, x: Tensor, valid: Tensor, label: Tensor) -> Tensor:
        return cross_entropy(self.logits(x, valid), label, weight=self.class_weights)
