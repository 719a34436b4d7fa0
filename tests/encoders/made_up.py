"""Made-up segments and plain settings. Like the encoders, they need neither polars nor pydantic."""

from types import SimpleNamespace

import numpy as np

from wakescope.encoders.batches import encoder_config
from wakescope.segments.examples import Examples, Part

SIZES = ("batch_size", "encoder_layers", "decoder_layers", "width", "feedforward_width", "heads")
MASKING = {"mask_groups": "levelB", "mask_rate": 0.5, "environments": "densityhour16", "rex_weight": 0.05}
TABLE_12 = {
    name: dict(zip(SIZES, sizes, strict=False)) | {"patch_steps": 1, "dropout": 0.1} | others
    for name, sizes, others in [
        ("gmae_rex", (32, 3, 3, 128, 256, 4), MASKING),
        ("dae", (64, 4, 4, 64, 512, 8), {"noise": 0.01}),
        ("eae", (128, 5, 3, 64, 512, 4), {"noise": 0.05, "evidence_weight": 0.5}),
        ("transformer", (32, 3, 1, 128, 256, 4), {}),
        ("tcn", (32, 3, 1, 128), {"kernel_steps": 3}),
        ("list", (32, 3, 1, 128), {}),
    ]
}
TINY = {"batch_size": 16, "encoder_layers": 1, "decoder_layers": 1, "width": 16, "feedforward_width": 32, "heads": 2}
OBJECTIVE = {"metric": "macro_f1", "balance_classes": True}
PROBING = OBJECTIVE | {"probe_penalties": [0.01]}
TRAINING = OBJECTIVE | {
    "learning_rate": 0.02,
    "finetune_learning_rate": 0.02,
    "max_epochs": 3,
    "patience": 5,
    "max_steps": None,
    "min_epoch_steps": 1,
    "max_epoch_steps": None,
    "mixed_precision": True,
    "cuda_graphs": True,
    "compile": False,
}


class MadeUpStore:
    """Every column mixes a few waves and a level that tells the class. Rows past `count` repeat."""

    def __init__(self, count=192, steps=12, width=8, groups=4, classes=3):
        random = np.random.default_rng(0)
        self.step_s, self.steps, self.labels = 600 // steps, steps, np.arange(count) % classes
        phases = random.uniform(0, 2 * np.pi, (count, 1, 3)) + np.linspace(0, 3, steps)[:, None] * [1, 2, 3]
        levels = 1.5 * np.eye(classes)[self.labels] + random.normal(0, 0.3, (count, classes))
        sources = np.concatenate([np.sin(phases), np.repeat(levels[:, None], steps, 1)], axis=-1).astype(np.float32)
        x = sources @ random.normal(size=(3 + classes, width)).astype(np.float32)
        lengths = np.where(np.arange(count) % 4, steps, random.integers(steps // 2, steps, count))
        self.valid = np.arange(steps) < lengths[:, None]
        self.x = (x - x.mean((0, 1))) / x.std((0, 1)) * self.valid[..., None]
        masks = {str(group): part.tolist() for group, part in enumerate(np.array_split(np.arange(width), groups))}
        columns = [f"column_{column}" for column in range(width)]
        self.features = SimpleNamespace(width=width, columns=columns, players={}, mask_groups=lambda level: masks)

    def layout(self, feature_set):
        return self.features

    def batch(self, rows, feature_set):
        return self.x[rows % len(self.x)], self.valid[rows % len(self.x)]

    def part(self, start, end):
        rows = np.arange(start, end)
        return Part(rows, self.labels[rows % len(self.x)], rows, np.repeat(rows[:, None] % 4, 4, axis=1))

    def examples(self, train=128, validation=64):
        classes = [f"class {label}" for label in np.unique(self.labels)]
        return Examples(self.part(0, train), self.part(train, train + validation), classes, [])


def config_of(name, store, seed=0, **changes):
    """Table 12's, unless changed."""
    settings = TABLE_12[name] | {key: value for key, value in changes.items() if key in TABLE_12[name]}
    return encoder_config(name, settings, store, "debiased", seed)


def tiny(name, store, seed=0, **changes):
    return config_of(name, store, seed, **TINY | changes)
