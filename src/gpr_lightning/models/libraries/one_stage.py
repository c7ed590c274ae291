"""The heads of RetinaNet and SSD. Raw predictions are (batch, anchors, 4 offsets + class logits)."""

from abc import abstractmethod

import torch
from torch import Tensor, nn
from torchvision.models.detection import RetinaNet
from torchvision.models.detection.retinanet import RetinaNetHead
from torchvision.models.detection.ssd import SSD, SSDHead
from torchvision.ops import box_iou

from gpr_lightning.models.grid import Grid
from gpr_lightning.models.libraries.backbones import PYRAMID_WIDTH
from gpr_lightning.models.libraries.common import AnchorBoxes, LibraryHead, per_image
from gpr_lightning.models.targets import Targets
from gpr_lightning.settings.model import NetworkSpec


class _NoBackbone(nn.Identity):
    out_channels = PYRAMID_WIDTH


class _OneStage(LibraryHead):
    """`detector` lends its head, matcher, box coder and loss. It sees no image, so it resizes none."""

    def __init__(self, spec: NetworkSpec, detector: RetinaNet | SSD) -> None:
        super().__init__(spec)
        self.detector = detector
        self.anchor_boxes = AnchorBoxes(spec)

    @abstractmethod
    def _scores(self, logits: Tensor) -> Tensor: ...

    @abstractmethod
    def _loss(
        self, outputs: dict[str, Tensor], anchors: list[Tensor], targets: Targets
    ) -> dict[str, Tensor]: ...

    def _outputs(self, maps: list[Tensor]) -> dict[str, Tensor]:
        return {name: output.float() for name, output in self.detector.head(maps).items()}

    def forward(self, maps: list[Tensor]) -> Tensor:
        outputs = self._outputs(maps)
        return torch.cat([outputs["bbox_regression"], outputs["cls_logits"]], dim=-1)

    def decode(self, raw: Tensor, grid: Grid) -> tuple[Tensor, Tensor]:
        offsets = raw[..., :4].transpose(0, 1).flatten(1)  # the coder takes several boxes for each anchor
        boxes = self.detector.box_coder.decode_single(offsets, self.anchor_boxes(grid.height, grid.width))
        return boxes.unflatten(1, (-1, 4)).transpose(0, 1), self._scores(raw[..., 4:])

    def losses(self, maps: list[Tensor], targets: Targets) -> dict[str, Tensor]:
        outputs, anchors = self._outputs(maps), self.anchor_boxes(*self.input_size(maps))
        with torch.autocast(anchors.device.type, enabled=False):
            terms = self._loss(outputs, [anchors] * len(targets.labels), targets)
        return {"box": terms["bbox_regression"], "class": terms["classification"]}


class RetinaNetPredictor(_OneStage):
    def __init__(self, spec: NetworkSpec) -> None:
        head = RetinaNetHead(PYRAMID_WIDTH, spec.model.anchors_per_level[0], spec.classes)
        # The paper's deviation of 0.01 suits a pretrained backbone. From scratch, it mutes both towers.
        for layer in [*head.classification_head.conv.modules(), *head.regression_head.conv.modules()]:
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight)
        super().__init__(spec, RetinaNet(_NoBackbone(), spec.classes, head=head))

    def _scores(self, logits: Tensor) -> Tensor:
        return logits.sigmoid()

    def _loss(self, outputs: dict[str, Tensor], anchors: list[Tensor], targets: Targets) -> dict[str, Tensor]:
        return self.detector.compute_loss(per_image(targets), outputs, anchors)


class SsdPredictor(_OneStage):
    def __init__(self, spec: NetworkSpec, widths: tuple[int, ...]) -> None:
        head = SSDHead(list(widths), list(spec.model.anchors_per_level), spec.classes + 1)
        super().__init__(spec, SSD(_NoBackbone(), None, (300, 300), spec.classes + 1, head=head))

    def _scores(self, logits: Tensor) -> Tensor:
        return logits.softmax(dim=-1)[..., 1:]

    def _loss(self, outputs: dict[str, Tensor], anchors: list[Tensor], targets: Targets) -> dict[str, Tensor]:
        objects = per_image(targets, first_label=1)
        unmatched = torch.full_like(anchors[0][:, 0], -1, dtype=torch.int64)
        matches = [
            self.detector.proposal_matcher(box_iou(image["boxes"], anchors[0]))
            if len(image["boxes"])
            else unmatched
            for image in objects
        ]
        return self.detector.compute_loss(objects, outputs, anchors, matches)
