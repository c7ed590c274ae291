"""What goes on inside the networks: Grad-CAM, the OEM's steps and WTConv's bands. These need PyTorch."""

from itertools import islice

import cv2
import numpy as np
import torch

from gpr_lightning.errors import UserError
from gpr_lightning.inference.model_card import read_card
from gpr_lightning.inference.pipeline import load_network
from gpr_lightning.inference.tiling import plan_tiles
from gpr_lightning.models.edges import HIGH_THRESHOLD, LOW_THRESHOLD
from gpr_lightning.models.oem import edge_mask, level_weights
from gpr_lightning.models.wavelets import AnyWavelet
from gpr_lightning.reports.figures.gallery import Panel, gallery
from gpr_lightning.reports.figures.scans import example_gallery, example_views
from gpr_lightning.reports.figures.style import Drawing, styled
from gpr_lightning.reports.grad_cam import grad_cam
from gpr_lightning.reports.study import Study, Variant

OEM_STRIDES = (8, 16, 32)
BANDS = ("low-pass", "horizontal", "vertical", "diagonal")


@styled
def draw_grad_cam(study: Study) -> Drawing:
    """For the first run of each row, on the scans of `draw_detections`."""
    views, columns, aspect = example_views(study)
    images = [study.image(view.scan) for view in views]
    panels: list[list[Panel]] = [[] for _ in views]
    for row in study.drawn:
        run = row.runs[0]
        card = read_card(run.files.model)
        network = load_network(run.files.model, card, "cpu")
        for view, image, line in zip(views, images, panels, strict=True):
            span = slice(view.left, view.right)
            heat = grad_cam(network, card.framing, image, run.threshold, span)
            line.append(Panel(row.label, view.pixels, heat=heat))
    return example_gallery(study, views, panels, columns, aspect)


def draw_oem_tile(study: Study, row: Variant) -> Drawing:
    """The OEM's steps on a tile as `row`'s network gets it, since the mask depends on scale and extent."""
    view = example_views(study)[0][0]
    image = study.image(view.scan)
    tiling = plan_tiles(image.shape, read_card(row.runs[0].files.model).framing, max(OEM_STRIDES))
    centres = tiling.windows[:, 0::2].mean(axis=1) / tiling.factors[0]
    nearest = int(np.abs(centres - (view.left + view.right) / 2).argmin())
    return draw_oem_steps(next(islice(tiling.cut(image), nearest, None)), simulated=study.simulated)


@styled
def draw_oem_steps(image: np.ndarray, *, simulated: bool = False) -> Drawing:
    """From a (height, width) uint8 image to the OEM's mask, and from that to the weights of each level."""
    height, width = (side - side % max(OEM_STRIDES) for side in image.shape)
    if not height or not width:
        raise UserError(f"The OEM needs an image of at least {max(OEM_STRIDES)} pixels a side.")
    image = image[:height, :width]
    pooled = image.reshape(height // 2, 2, width // 2, 2).max(axis=(1, 3))
    mask = edge_mask(torch.tensor(image)[None, None])
    panels = [
        Panel("1. The input", image),
        Panel("2. Max-pooled, 2 × 2", pooled),
        Panel("3. Canny's edges", cv2.Canny(pooled, LOW_THRESHOLD, HIGH_THRESHOLD, L2gradient=True)),
        Panel(f"4. Dilated: the mask ({mask.mean():.0%})", (255 * mask[0, 0]).byte().numpy()),
    ]
    for stride in OEM_STRIDES:
        weights = level_weights(mask, stride)[0, 0].numpy()
        heat = ((weights - weights.min()) / (np.ptp(weights) or 1)).repeat(stride, 0).repeat(stride, 1)
        caption = f"Stride {stride}: weights {weights.min():.1f}–{weights.max():.1f}"
        panels.append(Panel(caption, image, heat=heat))
    return gallery(
        [panels[:4], panels[4:]], 2 if width > 3 * height else 4, width / height, simulated=simulated
    )


@styled
def draw_wavelet_bands(
    image: np.ndarray, wavelet: str = "haar", levels: int = 3, *, simulated: bool = False
) -> Drawing:
    """The sub-bands that WTConv would filter in a (height, width) image. Each fills the grey scale."""
    low = torch.tensor(image - image.mean(), dtype=torch.float32)[None, None]
    lines = []
    for level in range(1, levels + 1):
        bands = AnyWavelet(wavelet).split(low)
        low = bands[:, :1]
        scaled = bands[0] / bands[0].abs().amax(dim=(1, 2), keepdim=True).clamp(min=1e-6)
        greys = (127.5 + 127.5 * scaled).byte().numpy()
        lines.append([Panel(f"Level {level}, {name}", grey) for name, grey in zip(BANDS, greys, strict=True)])
    aspect = image.shape[1] / image.shape[0]
    return gallery([[Panel("The input", image)], *lines], 2 if aspect > 2 else 4, aspect, simulated=simulated)
