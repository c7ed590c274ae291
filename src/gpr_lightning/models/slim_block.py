"""Slim_Efficient_Block, the unit of SESM-YOLO's backbone."""

from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.blocks import conv_norm, depthwise_norm
from gpr_lightning.models.depthwise import Depthwise
from gpr_lightning.models.pointwise import Pointwise


class SlimBlock(nn.Module):
    """A star block, then a gated linear unit with a convolution on its gate. Keeps the map's shape."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = 2 * channels // 3
        self.context = depthwise_norm(channels, 7, activate=False)
        self.star_gate = Pointwise(channels, 2 * channels)
        self.star_value = Pointwise(channels, 2 * channels)
        self.star_out = nn.Sequential(
            conv_norm(2 * channels, channels, activate=False), Depthwise(channels, 7)
        )
        self.glu_gate = nn.Sequential(Pointwise(channels, hidden), Depthwise(hidden, 3), nn.GELU())
        self.glu_value = Pointwise(channels, hidden)
        self.glu_out = Pointwise(hidden, channels)

    def forward(self, x: Tensor) -> Tensor:
        context = self.context(x)
        star = self.star_out(functional.relu6(self.star_gate(context)) * self.star_value(context))
        return x + star + self.glu_out(self.glu_gate(star) * self.glu_value(star))
