"""Segments as batches of patches: held on the device where they fit, else streamed from the store."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from wakescope.encoders.blueprint import Blueprint
from wakescope.encoders.networks import Batch
from wakescope.encoders.patches import merge_steps

READ_BATCH = 256
CPU_CACHE_BYTES = 2**29
GPU_CACHE_SHARE = 0.5  # of the memory that is free


class Store(Protocol):
    """What training needs of `features.store.SegmentStore`."""

    @property
    def steps(self) -> int: ...

    def layout(self, feature_set: str) -> Any: ...

    def batch(self, rows: np.ndarray, feature_set: str) -> tuple[np.ndarray, np.ndarray]: ...


def best_device() -> torch.device:
    return torch.device("cuda", 0) if torch.cuda.is_available() else torch.device("cpu")


def draw_blueprint(name: str, settings: dict[str, Any], store: Store, feature_set: str, seed: int) -> Blueprint:
    layout = store.layout(feature_set)
    groups = layout.mask_groups(settings["mask_groups"]).values() if "mask_groups" in settings else []
    return Blueprint(name, settings, feature_set, store.steps, list(layout.columns), [list(g) for g in groups], seed)


class Segments:
    """Some rows of a store, as one blueprint reads them. Iterating gives them all once, in order."""

    def __init__(self, store: Store, blueprint: Blueprint, rows: np.ndarray, targets: np.ndarray | None = None) -> None:
        self.store, self.blueprint, self.rows = store, blueprint, rows
        self.targets = np.zeros(len(rows), np.int64) if targets is None else targets.astype(np.int64)
        self.device = best_device()
        self.held: Batch | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Batch]:
        for start in range(0, len(self), READ_BATCH):
            part = slice(start, start + READ_BATCH)
            yield self._read(part) if self.held is None else Batch(*(tensor[part] for tensor in self.held))

    def hold(self) -> "Segments":
        """Keep these segments on the device, if they fit."""
        shape = (len(self), self.blueprint.patches, len(self.blueprint.columns))
        room = CPU_CACHE_BYTES if self.device.type == "cpu" else GPU_CACHE_SHARE * torch.cuda.mem_get_info()[0]
        if self.held is None and 4 * np.prod(shape) <= room:
            x = torch.empty(shape, device=self.device)
            valid = torch.empty(shape[:2], dtype=torch.bool, device=self.device)
            for x_part, valid_part, batch in zip(x.split(READ_BATCH), valid.split(READ_BATCH), self, strict=False):
                x_part.copy_(batch.x)
                valid_part.copy_(batch.valid)
            self.held = Batch(x, valid, self.to_device(self.targets))
        return self

    def batches(self, order: np.ndarray) -> Iterable[Batch]:
        """A batch for each row of `order`, which holds places in `rows`."""
        if (held := self.held) is None:
            return map(self._read, order)
        return (Batch(*(tensor.index_select(0, places) for tensor in held)) for places in self.to_device(order))

    def to_device(self, array: np.ndarray) -> Tensor:
        tensor = torch.from_numpy(array)
        return tensor if self.device.type == "cpu" else tensor.pin_memory().to(self.device, non_blocking=True)

    def _read(self, places: np.ndarray | slice) -> Batch:
        x, valid = map(self.to_device, self.store.batch(self.rows[places], self.blueprint.feature_set))
        patches = merge_steps(x, valid, self.blueprint.settings["patch_steps"])
        return Batch(*patches, self.to_device(self.targets[places]))
