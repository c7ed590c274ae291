"""What the libraries' detectors need in order to fit this package's interface."""

import math
from abc import abstractmethod
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from gpr_lightning.models.anchors import Anchors
from gpr_lightning.models.blocks import Foldable
from gpr_lightning.models.grid import make_grid
from gpr_lightning.models.interface import Head, Network
from gpr_lightning.models.targets import Targets
from gpr_lightning.settings.model import NetworkSpec

PUBLISHED_AREA = 640 * 640


def count_for_area(published: int, height: int, width: int, *, least: int) -> int:
    """As many proposals or queries per pixel as were `published` for a 640 × 640 image."""
    return max(math.ceil(published * height * width / PUBLISHED_AREA), least)


def per_image(targets: Targets, first_label: int = 0) -> list[dict[str, Tensor]]:
    """The objects of each image without padding. Class 0 is the background where `first_label` is 1."""
    return [
        {"boxes": boxes[labels >= 0], "labels": labels[labels >= 0] + first_label}
        for boxes, labels in zip(targets.boxes, targets.labels, strict=True)
    ]


class LibraryBody(Foldable):
    """In these libraries' modules, a batch norm that is declared after a convolution also follows it."""

    def fold(self) -> None:
        for module in list(self.modules()):
            for (conv_name, conv), (norm_name, norm) in pairwise(list(module.named_children())):
                if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                    module.add_module(conv_name, fuse_conv_bn_eval(conv, norm))
                    module.add_module(norm_name, nn.Identity())


class LibraryHead(Head):
    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__()
        self.finest_stride = spec.model.strides[0]

    def input_size(self, maps: list[Tensor]) -> tuple[int, int]:
        return maps[0].shape[2] * self.finest_stride, maps[0].shape[3] * self.finest_stride

    @abstractmethod
    def losses(self, maps: list[Tensor], targets: Targets) -> dict[str, Tensor]: ...


class LibraryNetwork(Network):
    head: LibraryHead

    def __init__(self, spec: NetworkSpec, body: LibraryBody, head: LibraryHead) -> None:
        super().__init__(spec)
        self.body, self.head = body, head

    def losses(self, pixels: Tensor, mask: Tensor | None, targets: Targets) -> dict[str, Tensor]:
        return self.head.losses(self.maps(pixels, mask), targets)


class AnchorBoxes(nn.Module):
    """The anchors of a spec, around the centre of every cell."""

    sizes: Tensor

    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__()
        self.strides, self.counts = spec.model.strides, spec.model.anchors_per_level
        sizes = torch.tensor(spec.anchors or self._unfitted(), dtype=torch.float32)
        self.register_buffer("sizes", sizes, persistent=False)

    def _unfitted(self) -> Anchors:
        """Four cells wide, and from one to four high."""
        return tuple(
            (4.0 * stride, stride * 4 ** (index / (count - 1)))
            for stride, count in zip(self.strides, self.counts, strict=True)
            for index in range(count)
        )

    def forward(self, height: int, width: int) -> Tensor:
        """(anchors, 4) boxes in pixels: level by level, cell by cell."""
        boxes = []
        for stride, sizes in zip(self.strides, self.sizes.split(self.counts), strict=True):
            centres = make_grid(height, width, (stride,), sizes.device).centres[:, None]
            boxes.append(torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1).flatten(0, 1))
        return torch.cat(boxes)
