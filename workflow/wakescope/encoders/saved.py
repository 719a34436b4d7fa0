"""An encoder on disk: safetensors and JSON. Loading one needs no Lightning."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from wakescope.encoders.config import CONTEXT, RECORD, EncoderConfig
from wakescope.encoders.inference import embed
from wakescope.encoders.networks import Autoencoder, Classifier, Network
from wakescope.errors import InputError
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record, write_record

WEIGHTS = "weights.safetensors"


def copy_weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in network.state_dict().items()}


def save_network(network: Network, folder: str | Path, **notes: Any) -> None:
    """`notes` go into the JSON record beside the config."""
    save_weights(network, asdict(network.config), folder, **notes)


def save_weights(network: nn.Module, config: dict[str, Any], folder: str | Path, **notes: Any) -> None:
    parameters = sum(parameter.numel() for parameter in network.parameters())
    with atomic_folder(folder) as partial:
        (partial / WEIGHTS).write_bytes(save(copy_weights(network)))
        write_record({"blueprint": config, "parameters": parameters, **notes}, partial / RECORD)


def load_network(folder: str | Path) -> Autoencoder | Classifier:
    record = read_record(Path(folder, RECORD))
    if record.get("blueprint", {}).get("name") == CONTEXT:
        raise InputError(f"{folder} holds `context`. Open it with `wakescope.encoders.context.saved.load_context`.")
    try:
        config, weights = EncoderConfig(**record["blueprint"]), load_file(Path(folder, WEIGHTS))
        is_classifier = "head.bias" in weights
        network = Classifier(config, len(weights["head.bias"])) if is_classifier else Autoencoder(config)
        network.load_state_dict(weights)
    except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"The encoder in {folder} is incomplete or damaged: {error}") from error
    return network.eval()


class SavedEncoder:
    def __init__(self, network: Network) -> None:
        self.network = network.eval()
        self.name = network.config.name
        self.feature_set = network.config.feature_set
        self.width: int = network.encoder.width

    def embed(self, x: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """[segments, steps, columns] and [segments, steps], as the segment store gives them, to [segments, width]."""
        return embed(self.network, _Arrays(np.asarray(x, np.float32), np.asarray(valid, bool)), np.arange(len(x)))


class _Arrays(NamedTuple):
    x: np.ndarray
    valid: np.ndarray

    def batch(self, rows: np.ndarray, feature_set: str) -> tuple[np.ndarray, np.ndarray]:
        return self.x[rows], self.valid[rows]


def load_encoder(folder: str | Path) -> SavedEncoder:
    return SavedEncoder(load_network(folder))
