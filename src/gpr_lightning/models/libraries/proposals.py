"""Faster R-CNN's first stage: torchvision's proposal network, with fitted anchors."""

from torch import Tensor, nn
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.rpn import RegionProposalNetwork

from gpr_lightning.models.libraries.common import AnchorBoxes, count_for_area
from gpr_lightning.settings.model import NetworkSpec

LEAST_PROPOSALS = 32
CANDIDATES_PER_PROPOSAL = 4  # before NMS


class ProposalLayers(nn.Module):
    """An objectness logit and four offsets per anchor, in float32 so that boxes keep their precision.

    With `two_scores`, as in the first Faster R-CNN, the logit is an object's score less the background's.
    """

    def __init__(self, inputs: int, width: int, anchors: int, *, two_scores: bool) -> None:
        super().__init__()
        self.two_scores = two_scores
        self.conv = nn.Conv2d(inputs, width, 3, padding=1)
        self.scores = nn.Conv2d(width, anchors * (1 + two_scores), 1)
        self.offsets = nn.Conv2d(width, anchors * 4, 1)
        for layer in (self.conv, self.scores, self.offsets):
            nn.init.normal_(layer.weight, std=0.01)
            nn.init.zeros_(layer.get_parameter("bias"))

    def forward(self, maps: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        hidden = [self.conv(level).relu() for level in maps]
        logits = [self.scores(level).float() for level in hidden]
        if self.two_scores:
            logits = [level[:, 1::2] - level[:, 0::2] for level in logits]
        # torchvision takes views that need the standard memory layout.
        return [x.contiguous() for x in logits], [self.offsets(x).float().contiguous() for x in hidden]


class _AnchorsPerImage(nn.Module):
    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__()
        self.boxes = AnchorBoxes(spec)

    def forward(self, images: ImageList, maps: list[Tensor]) -> list[Tensor]:
        return [self.boxes(*images.image_sizes[0])] * len(images.image_sizes)


class Proposals(RegionProposalNetwork):
    """Proposes `published` regions per 640 × 640 pixels."""

    def __init__(self, spec: NetworkSpec, layers: ProposalLayers, published: int) -> None:
        super().__init__(
            _AnchorsPerImage(spec), layers, fg_iou_thresh=0.7, bg_iou_thresh=0.3, batch_size_per_image=256,
            positive_fraction=0.5, pre_nms_top_n={}, post_nms_top_n={}, nms_thresh=0.7,
        )  # fmt: skip
        self.published = self.count = published

    def fit_count_to(self, height: int, width: int) -> None:
        self.count = count_for_area(self.published, height, width, least=LEAST_PROPOSALS)

    def post_nms_top_n(self) -> int:
        return self.count * (2 if self.training else 1)

    def pre_nms_top_n(self) -> int:
        return CANDIDATES_PER_PROPOSAL * self.post_nms_top_n()
