"""All that is needed to build an encoder again: plain values that go into JSON as they are."""

import math
from dataclasses import dataclass
from typing import Any

CONTEXT = "context"  # the encoder that reads timelines, and has no `EncoderConfig`
RECORD = "encoder.json"  # in the folder of a saved network


@dataclass(frozen=True)
class EncoderConfig:
    name: str
    settings: dict[str, Any]  # `models.<name>`
    feature_set: str
    steps: int
    columns: list[str]
    mask_groups: list[list[int]]  # empty unless the objective masks
    seed: int

    @property
    def patches(self) -> int:
        return math.ceil(self.steps / self.settings["patch_steps"])
