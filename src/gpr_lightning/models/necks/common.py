"""What a neck is given, and the parts that several use."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.blocks import C2f, two_convs


class BackboneMaps(NamedTuple):
    """Level n has stride 2ⁿ. In YOLOv8n, levels 2 to 5 have 32, 64, 128 and 256 channels."""

    entry2: Tensor  # level 2 before its block
    level2: Tensor
    level3: Tensor
    level4: Tensor
    unpooled5: Tensor  # level 5 before its pooling pyramid
    level5: Tensor


def block(inputs: int, outputs: int) -> nn.Module:
    return C2f(inputs, outputs, two_convs)


def enlarge(x: Tensor, factor: float = 2.0) -> Tensor:
    return functional.interpolate(x, scale_factor=factor)
