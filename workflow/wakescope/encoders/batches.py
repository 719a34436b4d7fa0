"""Segments as batches of patches: held on the device where they fit, else streamed from the store."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.networks import PatchBatch
from wakescope.encoders.patches import merge_steps
from wakescope.errors import InputError
from wakescope.features.store import SegmentStore

PATCH_S = 40
READ_BATCH = 256
CPU_CACHE_BYTES = 2**29
GPU_CACHE_SHARE = 0.5  # of the memory that is free


class Store(Protocol):
    """A `SegmentStore`, or anything else that gives its batches."""

    def batch(self, rows: np.ndarray, feature_set: str) -> tuple[np.ndarray, np.ndarray]: ...


def best_device() -> torch.device:
    return torch.device("cuda", 0) if torch.cuda.is_available() else torch.device("cpu")


def encoder_config(
    name: str, settings: dict[str, Any], store: SegmentStore, feature_set: str, seed: int
) -> EncoderConfig:
    layout = store.layout(feature_set)
    settings = settings | {"patch_steps": settings["patch_steps"] or max(1, round(PATCH_S / store.step_s))}
    groups = layout.mask_groups(settings["mask_groups"]).values() if "mask_groups" in settings else []
    return EncoderConfig(
        name, settings, feature_set, store.steps, list(layout.columns), [list(g) for g in groups], seed
    )


class SegmentLoader:
    """Some rows of a store, as one config reads them. Iterating gives them all once, in order."""

    def __init__(
        self, store: Store, config: EncoderConfig, rows: np.ndarray, targets: np.ndarray | None = None
    ) -> None:
        self.store, self.config, self.rows = store, config, rows
        self.targets = np.zeros(len(rows), np.int64) if targets is None else targets.astype(np.int64)
        self.device = best_device()
        self.held: PatchBatch | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[PatchBatch]:
        for start in range(0, len(self), READ_BATCH):
            part = slice(start, start + READ_BATCH)
            yield self._read(part) if self.held is None else PatchBatch(*(tensor[part] for tensor in self.held))

    def hold(self) -> "SegmentLoader":
        """Keep these segments on the device, if they fit."""
        shape = (len(self), self.config.patches, len(self.config.columns))
        room = CPU_CACHE_BYTES if self.device.type == "cpu" else GPU_CACHE_SHARE * torch.cuda.mem_get_info()[0]
        if self.held is None and 4 * np.prod(shape) <= room:
            x = torch.empty(shape, device=self.device)
            valid = torch.empty(shape[:2], dtype=torch.bool, device=self.device)
            for x_part, valid_part, batch in zip(x.split(READ_BATCH), valid.split(READ_BATCH), self, strict=False):
                x_part.copy_(batch.x)
                valid_part.copy_(batch.valid)
            self.held = PatchBatch(x, valid, self.to_device(self.targets))
        return self

    def batches(self, order: np.ndarray) -> Iterable[PatchBatch]:
        """A batch for each row of `order`, which holds places in `rows`."""
        if (held := self.held) is None:
            return map(self._read, order)
        return (PatchBatch(*(tensor.index_select(0, places) for tensor in held)) for places in self.to_device(order))

    def to_device(self, array: np.ndarray) -> Tensor:
        tensor = torch.from_numpy(array)
        return tensor if self.device.type == "cpu" else tensor.pin_memory().to(self.device, non_blocking=True)

    def _read(self, places: np.ndarray | slice) -> PatchBatch:
        x, valid = map(self.to_device, self.store.batch(self.rows[places], self.config.feature_set))
        if x.shape[1:] != (self.config.steps, len(self.config.columns)):
            raise InputError(
                f"This encoder takes {self.config.steps} steps of {len(self.config.columns)} "
                f"`{self.config.feature_set}` columns, not {tuple(x.shape[1:])}. It was trained with other maps, "
                "other feature settings or another step (see `tracks.step_s`)."
            )
        patches = merge_steps(x, valid, self.config.settings["patch_steps"])
        return PatchBatch(*patches, self.to_device(self.targets[places]))
