"""A `context` encoder on disk, in the same two files as any other. Loading one needs no Lightning."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file

from wakescope.encoders.config import CONTEXT, RECORD
from wakescope.encoders.context.network import ContextEncoder
from wakescope.encoders.saved import WEIGHTS, save_weights
from wakescope.errors import InputError
from wakescope.storage.records import read_record


def context_config(encoder: ContextEncoder) -> dict[str, Any]:
    return {"name": CONTEXT, "settings": encoder.settings, "seed": encoder.seed}


def save_context(encoder: ContextEncoder, folder: str | Path, **notes: Any) -> None:
    save_weights(encoder, context_config(encoder), folder, **notes)


def is_context(folder: str | Path) -> bool:
    return bool(read_record(Path(folder, RECORD))["blueprint"]["name"] == CONTEXT)


def load_context(folder: str | Path) -> ContextEncoder:
    record = read_record(Path(folder, RECORD))
    try:
        encoder = ContextEncoder(record["blueprint"]["settings"], record["blueprint"]["seed"])
        encoder.load_state_dict(load_file(Path(folder, WEIGHTS)))
    except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"The `context` encoder in {folder} is incomplete or damaged: {error}") from error
    return encoder.eval()
