"""The temporal convolutional network: causal residual blocks whose dilation doubles."""

from torch import Tensor, nn
from torch.nn.functional import pad, relu

from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.patches import without_padding


class CausalBlock(nn.Module):
    def __init__(self, width: int, kernel_steps: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.reach = (kernel_steps - 1) * dilation
        self.convolutions = nn.ModuleList(nn.Conv1d(width, width, kernel_steps, dilation=dilation) for _ in range(2))
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        z = x
        for convolution in self.convolutions:
            z = self.dropout(relu(convolution(pad(z, (self.reach, 0)))))
        return relu(x + z)


class TcnEncoder(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        settings = config.settings
        self.width = settings["width"]
        self.project = nn.Linear(len(config.columns), self.width)
        self.blocks = nn.Sequential(
            *(
                CausalBlock(self.width, settings["kernel_steps"], 2**depth, settings["dropout"])
                for depth in range(settings["encoder_layers"])
            )
        )

    def forward(self, x: Tensor, valid: Tensor) -> Tensor:
        return self.blocks(self.project(without_padding(x, valid)).mT).mT
