"""An encoder on disk: safetensors and JSON. Loading one needs torch alone."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from wakescope.encoders.blueprint import RECORD, Blueprint
from wakescope.encoders.networks import Autoencoder, Classifier, Network
from wakescope.encoders.patches import merge_steps
from wakescope.errors import InputError
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record, write_record

WEIGHTS = "weights.safetensors"
EMBED_BATCH = 256


def copy_weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in network.state_dict().items()}


def save_network(network: Network, folder: str | Path, **notes: Any) -> None:
    """`notes` go into the JSON record beside the blueprint."""
    parameters = sum(parameter.numel() for parameter in network.parameters())
    with atomic_folder(folder) as partial:
        (partial / WEIGHTS).write_bytes(save(copy_weights(network)))
        write_record({"blueprint": asdict(network.blueprint), "parameters": parameters, **notes}, partial / RECORD)


def load_network(folder: str | Path) -> Autoencoder | Classifier:
    record = read_record(Path(folder, RECORD))
    try:
        blueprint, weights = Blueprint(**record["blueprint"]), load_file(Path(folder, WEIGHTS))
        is_classifier = "head.bias" in weights
        network = Classifier(blueprint, len(weights["head.bias"])) if is_classifier else Autoencoder(blueprint)
        network.load_state_dict(weights)
    except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"The encoder in {folder} is incomplete or damaged: {error}") from error
    return network.eval()


class SavedEncoder:
    def __init__(self, network: Network) -> None:
        self.network = network.eval()
        self.name = network.blueprint.name
        self.feature_set = network.blueprint.feature_set
        self.width: int = network.encoder.width

    @torch.inference_mode()
    def embed(self, x: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """[segments, steps, columns] and [segments, steps], as the segment store gives them, to [segments, width]."""
        blueprint = self.network.blueprint
        if x.shape[1:] != (blueprint.steps, len(blueprint.columns)):
            raise InputError(
                f"This encoder takes {blueprint.steps} steps of {len(blueprint.columns)} `{self.feature_set}` "
                f"columns, not {x.shape[1:]}. It was trained with other maps or feature settings."
            )
        embeddings = np.empty((len(x), self.width), np.float32)
        for start in range(0, len(x), EMBED_BATCH):
            rows = slice(start, start + EMBED_BATCH)
            steps = torch.tensor(x[rows], dtype=torch.float32), torch.tensor(valid[rows], dtype=torch.bool)
            embeddings[rows] = self.network.embed(*merge_steps(*steps, blueprint.settings["patch_steps"])).numpy()
        return embeddings


def load_encoder(folder: str | Path) -> SavedEncoder:
    return SavedEncoder(load_network(folder))
