"""GMAE-REx's objective: rebuild whole groups of hidden features, equally well in every environment."""

import torch
from torch import Tensor

from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.patches import without_padding
from wakescope.encoders.reconstruction import Reconstruction
from wakescope.errors import InputError

MAX_ENVIRONMENTS = 16


def risk_variance(risks: Tensor, environment: Tensor) -> Tensor:
    """The population variance of the mean risk over the environments present. Its shapes never depend on the data."""
    member = environment[:, None] == torch.arange(MAX_ENVIRONMENTS, device=risks.device)
    means = (member * risks[:, None]).sum(0) / member.sum(0).clamp(min=1)
    share = member.any(0) / member.any(0).sum().clamp(min=1)
    return (share * (means - (share * means).sum()).square()).sum()


class GroupMasking(Reconstruction):
    membership: Tensor

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__(config)
        groups = config.mask_groups
        if len(groups) < 2:
            raise InputError(
                f"Setting `models.{config.name}.mask_groups`: the `{config.feature_set}` features form "
                "fewer than two groups, so nothing would be left to rebuild a hidden group from."
            )
        self.hidden_groups = min(max(round(config.settings["mask_rate"] * len(groups)), 1), len(groups) - 1)
        self.rex_weight = config.settings["rex_weight"]
        membership = torch.zeros(len(groups), len(config.columns), dtype=torch.bool)
        for group, columns in enumerate(groups):
            membership[group, columns] = True
        self.register_buffer("membership", membership, persistent=False)

    def corrupt(self, x: Tensor) -> tuple[Tensor, Tensor]:
        chosen = torch.rand(len(x), len(self.membership), device=x.device).topk(self.hidden_groups).indices
        hidden = self.membership[chosen].any(1, keepdim=True)
        return torch.where(hidden, 0, x), hidden

    def loss(self, output: Tensor, x: Tensor, valid: Tensor, hidden: Tensor | None, environment: Tensor) -> Tensor:
        assert hidden is not None
        errors = (without_padding((output - x).square(), valid) * hidden).sum((1, 2))
        counts = valid.sum(1) * hidden.sum((1, 2))
        return errors.sum() / counts.sum() + self.rex_weight * risk_variance(errors / counts, environment)
