"""Post-norm Transformer layers (Vaswani et al.), equal to torch's own but without its copies between layouts."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, relu, scaled_dot_product_attention

from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.patches import without_padding


def sinusoidal_positions(steps: int, width: int) -> Tensor:
    angles = torch.arange(steps)[:, None] * torch.exp(torch.arange(0, width, 2) * (-math.log(10_000) / width))
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width].contiguous()


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.width, self.heads = width, heads
        self.in_proj_weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(3 * width, width)))
        self.in_proj_bias = nn.Parameter(torch.zeros(3 * width))
        self.out_proj = nn.Linear(width, width)
        nn.init.zeros_(self.out_proj.bias)

    def forward(self, x: Tensor, valid: Tensor, memory: Tensor | None = None) -> Tensor:
        if memory is None:
            parts = linear(x, self.in_proj_weight, self.in_proj_bias).chunk(3, dim=-1)
        else:
            sizes = [self.width, 2 * self.width]
            weights, biases = self.in_proj_weight.split(sizes), self.in_proj_bias.split(sizes)
            parts = (linear(x, weights[0], biases[0]), *linear(memory, weights[1], biases[1]).chunk(2, dim=-1))
        query, key, value = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts)
        mixed = scaled_dot_product_attention(query, key, value, attn_mask=valid[:, None, None, :])
        return self.out_proj(mixed.transpose(1, 2).flatten(2))


class EncoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, feedforward_width: int, dropout: float) -> None:
        super().__init__()
        self.self_attn = Attention(width, heads)
        self.linear1 = nn.Linear(width, feedforward_width)
        self.linear2 = nn.Linear(feedforward_width, width)
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)

    def feedforward(self, x: Tensor) -> Tensor:
        return self.dropout(self.linear2(self.dropout(relu(self.linear1(x)))))

    def forward(self, x: Tensor, valid: Tensor) -> Tensor:
        x = self.norm1(x + self.dropout(self.self_attn(x, valid)))
        return self.norm2(x + self.feedforward(x))


class DecoderLayer(EncoderLayer):
    def __init__(self, width: int, heads: int, feedforward_width: int, dropout: float) -> None:
        super().__init__(width, heads, feedforward_width, dropout)
        self.multihead_attn = Attention(width, heads)
        self.norm3 = nn.LayerNorm(width)

    def forward(self, x: Tensor, valid: Tensor, memory: Tensor | None = None) -> Tensor:
        x = self.norm1(x + self.dropout(self.self_attn(x, valid)))
        x = self.norm2(x + self.dropout(self.multihead_attn(x, valid, memory)))
        return self.norm3(x + self.feedforward(x))


def _layers(layer: type[EncoderLayer], count: int, config: EncoderConfig) -> nn.ModuleList:
    sizes = {name: config.settings[name] for name in ("width", "heads", "feedforward_width", "dropout")}
    return nn.ModuleList(layer(**sizes) for _ in range(count))


class TransformerEncoder(nn.Module):
    positions: Tensor

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.width = config.settings["width"]
        self.project = nn.Linear(len(config.columns), self.width)
        self.layers = _layers(EncoderLayer, config.settings["encoder_layers"], config)
        self.register_buffer("positions", sinusoidal_positions(config.patches, self.width), persistent=False)

    def forward(self, x: Tensor, valid: Tensor) -> Tensor:
        z = self.project(without_padding(x, valid)) + self.positions
        for layer in self.layers:
            z = layer(z, valid)
        return z


class TransformerDecoder(nn.Module):
    """Its queries are positions only: all that it knows of the input has come through the encoder."""

    positions: Tensor

    def __init__(self, config: EncoderConfig, width: int, outputs: int) -> None:
        super().__init__()
        self.layers = _layers(DecoderLayer, config.settings["decoder_layers"], config)
        self.project = nn.Linear(width, outputs)
        self.register_buffer("positions", sinusoidal_positions(config.patches, width), persistent=False)

    def forward(self, memory: Tensor, valid: Tensor) -> Tensor:
        z = self.positions.repeat(len(memory), 1, 1)
        for layer in self.layers:
            z = layer(z, valid, memory)
        return self.project(z)
