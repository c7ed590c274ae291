"""RT-DETR on ResNet-50 (Zhao et al., 2024), from transformers.

Raw predictions are (batch, queries, 4 + classes): centre and size as shares of the input, and class logits.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torchvision.ops import box_convert
from transformers import RTDetrConfig, RTDetrForObjectDetection, RTDetrResNetConfig
from transformers.modeling_outputs import BaseModelOutput

from gpr_lightning.models.grid import Grid
from gpr_lightning.models.libraries.common import (
    LibraryBody,
    LibraryHead,
    LibraryNetwork,
    count_for_area,
    per_image,
)
from gpr_lightning.models.targets import Targets
from gpr_lightning.settings.model import NetworkSpec

QUERIES, LEAST_QUERIES = 300, 32
NOISED_COPIES, LEAST_NOISED_COPIES = 100, 8  # of the true boxes, which the decoder learns to restore
_TERM_NAMES = {"vfl": "class", "bbox": "box", "giou": "overlap"}


class _Encoder(LibraryBody):
    """Takes the backbone and the hybrid encoder out of `model`."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.backbone, self.narrow, self.encoder = (
            model.backbone.model,
            model.encoder_input_proj,
            model.encoder,
        )
        del model.backbone, model.encoder_input_proj, model.encoder

    def forward(self, images: Tensor) -> list[Tensor]:
        stages = self.backbone(images).feature_maps
        narrowed = [narrow(stage) for narrow, stage in zip(self.narrow, stages, strict=True)]
        return self.encoder(narrowed).last_hidden_state


class _Decoder(LibraryHead):
    def __init__(self, spec: NetworkSpec, detector: Any) -> None:
        super().__init__(spec)
        self.detector = detector

    def _run(self, maps: list[Tensor], labels: list[dict[str, Tensor]] | None) -> Any:
        size, config = self.input_size(maps), self.detector.config
        config.num_queries = count_for_area(QUERIES, *size, least=LEAST_QUERIES)
        config.num_denoising = count_for_area(NOISED_COPIES, *size, least=LEAST_NOISED_COPIES)
        encoded: Any = [level.float() for level in maps]
        # Beside `encoder_outputs`, only the batch size and the device of `inputs_embeds` are read.
        return self.detector(
            None, encoder_outputs=BaseModelOutput(encoded), inputs_embeds=encoded[0], labels=labels
        )

    def forward(self, maps: list[Tensor]) -> Tensor:
        output = self._run(maps, None)
        return torch.cat([output.pred_boxes, output.logits], dim=-1)

    def decode(self, raw: Tensor, grid: Grid) -> tuple[Tensor, Tensor]:
        extent = raw.new_tensor([grid.width, grid.height] * 2)
        return box_convert(raw[..., :4], "cxcywh", "xyxy") * extent, raw[..., 4:].sigmoid()

    def losses(self, maps: list[Tensor], targets: Targets) -> dict[str, Tensor]:
        height, width = self.input_size(maps)
        shares = box_convert(targets.boxes, "xyxy", "cxcywh") / targets.boxes.new_tensor([width, height] * 2)
        labels = [
            {"boxes": image["boxes"], "class_labels": image["labels"]}
            for image in per_image(Targets(shares, targets.labels))
        ]
        # DDP needs a gradient for every weight, and a batch without objects leaves this one out.
        zero = 0 * self.detector.model.denoising_class_embed.weight.sum()
        terms = dict.fromkeys(_TERM_NAMES.values(), zero)
        # Boxes pass from layer to layer here, and half precision would blur them.
        with torch.autocast(zero.device.type, enabled=False):
            output = self._run(maps, labels)
        for name, term in output.loss_dict.items():  # such as loss_bbox_aux_3
            kind = _TERM_NAMES[name.split("_")[1]]
            terms[kind] = terms[kind] + term
        return terms


class RtDetrNetwork(LibraryNetwork):
    nms_free = True
    draws_at_random = True

    def __init__(self, spec: NetworkSpec) -> None:
        config = RTDetrConfig(
            backbone_config=RTDetrResNetConfig.from_dict(
                {"num_channels": spec.model.channels, "out_indices": [2, 3, 4]}
            ),
            freeze_backbone_batch_norms=False,
            initializer_bias_prior_prob=0.01,
            id2label={index: str(index) for index in range(spec.classes)},
        )
        detector = RTDetrForObjectDetection(config)
        # The library's initial values expect a checkpoint to replace them: its batch norms start near zero.
        for layer in detector.modules():
            if isinstance(layer, nn.Conv2d | nn.BatchNorm2d):
                layer.reset_parameters()
        for name, parameter in detector.model.backbone.named_parameters():
            if name.endswith("layer.2.normalization.weight"):
                nn.init.zeros_(parameter)  # each residual block starts as the identity
        super().__init__(spec, _Encoder(detector.model), _Decoder(spec, detector))
