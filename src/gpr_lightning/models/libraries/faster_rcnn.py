"""Faster R-CNN's head. Raw predictions are final: (batch, boxes, 4 coordinates + class scores)."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.roi_heads import RoIHeads
from torchvision.ops import MultiScaleRoIAlign

from gpr_lightning.models.grid import Grid
from gpr_lightning.models.libraries.backbones import PYRAMID_WIDTH, ResNet50
from gpr_lightning.models.libraries.common import (
    LibraryBody,
    LibraryHead,
    LibraryNetwork,
    count_for_area,
    per_image,
)
from gpr_lightning.models.libraries.proposals import ProposalLayers, Proposals
from gpr_lightning.models.targets import Targets
from gpr_lightning.settings.model import NetworkSpec

REGION_SIDE = 7
LEAST_TRAINING_REGIONS = 16
BOXES_PER_PROPOSAL = 2  # a proposal gives a box for every class, and only the best are kept
_TERM_NAMES = {
    "loss_objectness": "objectness", "loss_rpn_box_reg": "proposal",
    "loss_classifier": "class", "loss_box_reg": "box",
}  # fmt: skip


class _LastStage(LibraryBody):
    """ResNet-50's last stage on each region, then its mean."""

    def __init__(self) -> None:
        super().__init__()
        self.layer4 = ResNet50(channels=1).get_submodule("layer4")

    def forward(self, regions: Tensor) -> Tensor:
        return self.layer4(regions.contiguous(memory_format=torch.channels_last)).mean(dim=(2, 3))


class _Float32Predictor(FastRCNNPredictor):
    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        logits, offsets = super().forward(x)
        return logits.float(), offsets.float()


class FasterRcnnHead(LibraryHead):
    def __init__(self, spec: NetworkSpec, *, pyramid: bool) -> None:
        super().__init__(spec)
        self.classes, anchors = spec.classes, spec.model.anchors_per_level[0]
        # The published numbers of proposals, and of the regions that train the second stage.
        if pyramid:
            layers = ProposalLayers(PYRAMID_WIDTH, PYRAMID_WIDTH, anchors, two_scores=False)
            proposals, self.training_regions = 1000, 512
            summary, width = TwoMLPHead(PYRAMID_WIDTH * REGION_SIDE**2, 1024), 1024
        else:
            layers = ProposalLayers(1024, 512, anchors, two_scores=True)
            proposals, self.training_regions = 300, 128
            summary, width = _LastStage(), 2048
        self.proposals = Proposals(spec, layers, proposals)
        self.regions = RoIHeads(
            MultiScaleRoIAlign(["0", "1", "2", "3"], REGION_SIDE, sampling_ratio=2), summary,
            _Float32Predictor(width, spec.classes + 1), fg_iou_thresh=0.5, bg_iou_thresh=0.5,
            batch_size_per_image=self.training_regions, positive_fraction=0.25, bbox_reg_weights=None,
            score_thresh=0, nms_thresh=1, detections_per_img=proposals,  # suppression comes later
        )  # fmt: skip

    def _both_stages(
        self, maps: list[Tensor], objects: list[dict[str, Tensor]] | None
    ) -> tuple[list[dict[str, Tensor]], dict[str, Tensor]]:
        size = self.input_size(maps)
        self.proposals.fit_count_to(*size)
        self.regions.detections_per_img = BOXES_PER_PROPOSAL * self.proposals.count
        self.regions.fg_bg_sampler.batch_size_per_image = count_for_area(
            self.training_regions, *size, least=LEAST_TRAINING_REGIONS
        )
        images = ImageList(maps[0], [size] * len(maps[0]))  # only the sizes are read
        named = {str(level): x for level, x in enumerate(maps)}
        proposals, first_terms = self.proposals(images, named, objects)
        found, second_terms = self.regions(named, proposals, images.image_sizes, objects)
        return found, first_terms | second_terms

    def forward(self, maps: list[Tensor]) -> Tensor:
        """Only for evaluation mode. Rows of zeros give every image the same number of boxes."""
        rows = []
        for image in self._both_stages(maps, None)[0]:
            scores = functional.one_hot(image["labels"] - 1, self.classes) * image["scores"][:, None]
            missing = self.regions.detections_per_img - len(scores)
            rows.append(functional.pad(torch.cat([image["boxes"], scores], dim=1), (0, 0, 0, missing)))
        return torch.stack(rows)

    def decode(self, raw: Tensor, grid: Grid) -> tuple[Tensor, Tensor]:
        return raw[..., :4], raw[..., 4:]

    def losses(self, maps: list[Tensor], targets: Targets) -> dict[str, Tensor]:
        _, terms = self._both_stages(maps, per_image(targets, first_label=1))
        return {_TERM_NAMES[name]: term for name, term in terms.items()}

    def arithmetic(self, maps: list[Tensor]) -> None:
        self.proposals.fit_count_to(*self.input_size(maps))
        self.proposals.head(maps)
        regions = maps[0].new_empty(self.proposals.count, maps[0].shape[1], REGION_SIDE, REGION_SIDE)
        self.regions.box_predictor(self.regions.box_head(regions))


class FasterRcnnNetwork(LibraryNetwork):
    exportable = False
    draws_at_random = True
