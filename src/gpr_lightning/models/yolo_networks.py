"""The networks that end in YOLOv5's head or in YOLOv8's."""

from torch import Tensor

from gpr_lightning.models.anchor_free_head import AnchorFreeHead
from gpr_lightning.models.anchor_free_loss import anchor_free_loss
from gpr_lightning.models.anchor_head import AnchorHead
from gpr_lightning.models.anchor_loss import anchor_loss
from gpr_lightning.models.anchors import default_anchors
from gpr_lightning.models.blocks import Body
from gpr_lightning.models.grid import Grid
from gpr_lightning.models.interface import DenseNetwork
from gpr_lightning.models.oem import OtherImageMasks, edge_mask
from gpr_lightning.models.targets import Targets
from gpr_lightning.models.yolov5 import YoloV5
from gpr_lightning.settings.model import NetworkSpec
from gpr_lightning.settings.yolov5 import YoloV5Settings


class AnchorNetwork(DenseNetwork):
    head: AnchorHead

    def __init__(self, spec: NetworkSpec, body: Body, head: type[AnchorHead] = AnchorHead) -> None:
        super().__init__(spec)
        self.body = body
        self.head = head(body.widths, self.strides, spec.classes, spec.anchors or default_anchors(spec.model))

    def loss(self, raw: Tensor, targets: Targets, grid: Grid) -> dict[str, Tensor]:
        return anchor_loss(raw, targets, self.head.anchors, grid)


class OemNetwork(AnchorNetwork):
    """YOLOv5s and OEM-HWNet."""

    def __init__(self, spec: NetworkSpec, settings: YoloV5Settings) -> None:
        super().__init__(spec, YoloV5(settings))
        self.uses_oem = settings.oem
        self.other_masks = OtherImageMasks() if settings.oem and settings.oem_wrong_image else None

    def prior(self, pixels: Tensor) -> Tensor | None:
        if self.other_masks is not None:
            return self.other_masks(pixels)
        return edge_mask(pixels) if self.uses_oem else None

    def maps(self, pixels: Tensor, mask: Tensor | None) -> list[Tensor]:
        return self.body(self._standardise(pixels), mask)


class AnchorFreeNetwork(DenseNetwork):
    def __init__(self, spec: NetworkSpec, body: Body, *, light: bool = False, mpdiou: bool = False) -> None:
        super().__init__(spec)
        self.uses_mpdiou = mpdiou
        self.body = body
        self.head = AnchorFreeHead(body.widths, self.strides, spec.classes, light=light)

    def loss(self, raw: Tensor, targets: Targets, grid: Grid) -> dict[str, Tensor]:
        return anchor_free_loss(raw, targets, grid, mpdiou=self.uses_mpdiou)
