"""LiST: two branches of linear mixing, time then features and features then time, concatenated."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu
from torch.nn.utils.parametrizations import spectral_norm

from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.patches import time_mean, without_padding


class MaskedBatchNorm(nn.BatchNorm1d):
    """Batch norm over [batch, steps, width] whose statistics leave padding out."""

    running_mean: Tensor
    running_var: Tensor
    momentum: float

    def forward(self, x: Tensor, valid: Tensor) -> Tensor:  # type: ignore[override]
        x, mean, variance = x.float(), self.running_mean, self.running_var
        if self.training:
            mean = time_mean(x.flatten(0, 1), valid.flatten())
            variance = time_mean((x - mean).square().flatten(0, 1), valid.flatten())
            self.running_mean.lerp_(mean.detach(), self.momentum)
            self.running_var.lerp_(variance.detach(), self.momentum)
        return (x - mean) * (self.weight * torch.rsqrt(variance + self.eps)) + self.bias


class MixerBlock(nn.Module):
    def __init__(self, steps: int, width: int, dropout: float, *, time_first: bool) -> None:
        super().__init__()
        self.time_first = time_first
        self.norm = MaskedBatchNorm(width)
        self.over_time = spectral_norm(nn.Linear(steps, steps))
        self.widen = spectral_norm(nn.Linear(width, 2 * width))
        self.narrow = spectral_norm(nn.Linear(2 * width, width))
        self.gate = nn.Linear(width, width)
        self.dropout = nn.Dropout(dropout)

    def mix_time(self, x: Tensor, valid: Tensor) -> Tensor:
        return relu(self.over_time(without_padding(x, valid).mT)).mT

    def mix_features(self, x: Tensor, valid: Tensor) -> Tensor:
        return self.narrow(relu(self.widen(x)))

    def forward(self, x: Tensor, valid: Tensor) -> Tensor:
        x = self.norm(x, valid)
        for mix in (self.mix_time, self.mix_features) if self.time_first else (self.mix_features, self.mix_time):
            x = x + self.dropout(mix(x, valid))
            x = x * (1 + torch.where(valid.unsqueeze(-1), self.gate(x), -torch.inf).softmax(dim=1))
        return x


class ListEncoder(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        width, dropout, layers = (config.settings[name] for name in ("width", "dropout", "encoder_layers"))
        self.width = 2 * width
        self.project = nn.Linear(len(config.columns), width)
        self.time_first, self.features_first = (
            nn.ModuleList(MixerBlock(config.patches, width, dropout, time_first=order) for _ in range(layers))
            for order in (True, False)
        )

    def forward(self, x: Tensor, valid: Tensor) -> Tensor:
        one = other = self.project(without_padding(x, valid))
        for block, flipped in zip(self.time_first, self.features_first, strict=True):
            one, other = block(one, valid), flipped(other, valid)
        return torch.cat([one, other], dim=-1)
