"""The evidential objective: the decoder gives a Normal-Inverse-Gamma distribution for every value."""

import math

import torch
from torch import Tensor
from torch.nn.functional import softplus

from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.patches import time_mean
from wakescope.encoders.reconstruction import Reconstruction, element_mean

# Constant columns are predicted exactly; without a floor their likelihood grows without end.
FLOOR = 1e-4


def nig_parameters(output: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Mean, v > 0, alpha > 1 and beta > 0."""
    mean, v, alpha, beta = output.float().chunk(4, dim=-1)
    return mean, softplus(v) + FLOOR, softplus(alpha) + 1 + FLOOR, softplus(beta) + FLOOR


def nig_negative_log_likelihood(error: Tensor, v: Tensor, alpha: Tensor, beta: Tensor) -> Tensor:
    spread = 2 * beta * (1 + v)
    return (
        0.5 * torch.log(math.pi / v)
        - alpha * torch.log(spread)
        + (alpha + 0.5) * torch.log(v * error.square() + spread)
        + torch.lgamma(alpha)
        - torch.lgamma(alpha + 0.5)
    )


def uncertainties(output: Tensor, valid: Tensor) -> Tensor:
    """[segments, 2]: the mean aleatoric and epistemic variance over valid steps and columns."""
    _, v, alpha, beta = nig_parameters(output)
    aleatoric = beta / (alpha - 1)
    return time_mean(torch.stack([aleatoric.mean(-1), (aleatoric / v).mean(-1)], dim=-1), valid)


class Evidential(Reconstruction):
    outputs_per_column = 4

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__(config)
        self.evidence_weight = config.settings["evidence_weight"]

    def loss(self, output: Tensor, x: Tensor, valid: Tensor, hidden: Tensor | None, environment: Tensor) -> Tensor:
        mean, v, alpha, beta = nig_parameters(output)
        error = x - mean
        overconfidence = error.square() * (2 * v + alpha)
        losses = nig_negative_log_likelihood(error, v, alpha, beta) + self.evidence_weight * overconfidence
        return element_mean(losses, valid)
