"""The decoder of the encoders without attention."""

from torch import Tensor, nn

from wakescope.encoders.blueprint import Blueprint


class StepwiseDecoder(nn.Module):
    """The same dense layers at every step; one layer is a linear map."""

    def __init__(self, blueprint: Blueprint, width: int, outputs: int) -> None:
        super().__init__()
        hidden = [
            nn.Sequential(nn.Linear(width, width), nn.ReLU()) for _ in range(blueprint.settings["decoder_layers"] - 1)
        ]
        self.layers = nn.Sequential(*hidden, nn.Linear(width, outputs))

    def forward(self, memory: Tensor, valid: Tensor) -> Tensor:
        return self.layers(memory)
