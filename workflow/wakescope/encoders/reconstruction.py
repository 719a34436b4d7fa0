"""The plain and the denoising objective, and what every objective shares."""

import torch
from torch import Tensor, nn

from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.patches import without_padding


def element_mean(losses: Tensor, valid: Tensor) -> Tensor:
    return without_padding(losses, valid).sum() / (valid.sum() * losses.shape[-1])


class Reconstruction(nn.Module):
    """An objective spoils the input, then scores the decoder's output. This one adds noise, if `noise` is set."""

    outputs_per_column = 1

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.noise = config.settings.get("noise", 0)

    def corrupt(self, x: Tensor) -> tuple[Tensor, Tensor | None]:
        """The encoder's input, and which columns of each segment were hidden, if any."""
        return (x + self.noise * torch.randn_like(x) if self.noise else x), None

    def loss(self, output: Tensor, x: Tensor, valid: Tensor, hidden: Tensor | None, environment: Tensor) -> Tensor:
        return element_mean((output - x).square(), valid)
