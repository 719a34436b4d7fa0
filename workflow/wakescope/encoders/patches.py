"""Means over time that leave padding out. `torch.where`, not a product, so that not even NaN gets through."""

import torch
from torch import Tensor
from torch.nn.functional import pad


def without_padding(x: Tensor, valid: Tensor) -> Tensor:
    return torch.where(valid.unsqueeze(-1), x, 0)


def time_mean(x: Tensor, valid: Tensor) -> Tensor:
    """[..., steps, width] to [..., width]."""
    return without_padding(x, valid).sum(-2) / valid.sum(-1, keepdim=True).clamp(min=1)


def merge_steps(x: Tensor, valid: Tensor, patch_steps: int) -> tuple[Tensor, Tensor]:
    """Replace each run of `patch_steps` steps by the mean of its valid ones."""
    if patch_steps == 1:
        return x, valid
    if short := -x.shape[1] % patch_steps:
        x, valid = pad(x, (0, 0, 0, short)), pad(valid, (0, short))
    x, valid = x.unflatten(1, (-1, patch_steps)), valid.unflatten(1, (-1, patch_steps))
    return time_mean(x, valid), valid.any(-1)
