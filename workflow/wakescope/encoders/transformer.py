"""The Transformer encoder and decoder (Vaswani et al.), of torch's post-norm layers."""

import math

import torch
from torch import Tensor, nn

from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.patches import without_padding


def sinusoidal_positions(steps: int, width: int) -> Tensor:
    angles = torch.arange(steps)[:, None] * torch.exp(torch.arange(0, width, 2) * (-math.log(10_000) / width))
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width].contiguous()


def _layer(kind: type[nn.Module], config: EncoderConfig) -> nn.Module:
    """Weights and dropout are drawn in a fixed order, so that a seed repeats the figures in the docs."""
    sizes = (config.settings[name] for name in ("width", "heads", "feedforward_width", "dropout"))
    with torch.random.fork_rng(devices=[]):
        layer = kind(*sizes, batch_first=True)
    parts = dict(layer.named_children())
    for part in filter(None, map(parts.get, ["self_attn", "linear1", "linear2", "multihead_attn"])):
        if isinstance(part, nn.MultiheadAttention):
            part.dropout = 0.0  # attention weights get none
            nn.init.xavier_uniform_(part.in_proj_weight)
            part.out_proj.reset_parameters()
            nn.init.zeros_(part.out_proj.bias)
        elif isinstance(part, nn.Linear):
            part.reset_parameters()
    for dropout in (part for part in parts.values() if isinstance(part, nn.Dropout)):
        dropout.register_forward_pre_hook(lambda _, inputs: inputs[0].contiguous())
    return layer


class TransformerEncoder(nn.Module):
    positions: Tensor

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.width = config.settings["width"]
        self.project = nn.Linear(len(config.columns), self.width)
        self.layers = nn.ModuleList(
            _layer(nn.TransformerEncoderLayer, config) for _ in range(config.settings["encoder_layers"])
        )
        self.register_buffer("positions", sinusoidal_positions(config.patches, self.width), persistent=False)

    def forward(self, x: Tensor, valid: Tensor) -> Tensor:
        z = self.project(without_padding(x, valid)) + self.positions
        for layer in self.layers:
            z = layer(z, src_key_padding_mask=~valid)
        return z


class TransformerDecoder(nn.Module):
    """Its queries are positions only: all that it knows of the input has come through the encoder."""

    positions: Tensor

    def __init__(self, config: EncoderConfig, width: int, outputs: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            _layer(nn.TransformerDecoderLayer, config) for _ in range(config.settings["decoder_layers"])
        )
        self.project = nn.Linear(width, outputs)
        self.register_buffer("positions", sinusoidal_positions(config.patches, width), persistent=False)

    def forward(self, memory: Tensor, valid: Tensor) -> Tensor:
        z = self.positions.repeat(len(memory), 1, 1)
        for layer in self.layers:
            z = layer(z, memory, tgt_key_padding_mask=~valid, memory_key_padding_mask=~valid)
        return self.project(z)
