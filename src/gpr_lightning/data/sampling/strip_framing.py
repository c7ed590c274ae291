"""The scale and crop of the strip recipe, chosen from the training boxes alone.

Compute goes with the number of pixels, so images shrink until their boxes are just large enough to learn.
"""

import math
from collections.abc import Sequence

import numpy as np

from gpr_lightning.data.boxes import box_sizes
from gpr_lightning.data.dataset import Scan
from gpr_lightning.settings.framing import SIDE_STEP, StripFraming
from gpr_lightning.settings.model_base import Habits

AMPLE_BOX_WIDTH = 32  # pixels after scaling
# Squeezed further, the steep flanks of a tall echo would alias.
LEAST_BOX_ASPECT = 0.7
MIN_CROP_HEIGHT, MAX_CROP_SIDE = 128, 640
MAX_ENLARGEMENT = 2.0
NMS_IOU = 0.5
USUAL_HABITS = Habits()


def choose_framing(
    scans: Sequence[Scan],
    scale: tuple[float, float] | None = None,
    crop: tuple[int, int] | None = None,
    habits: Habits = USUAL_HABITS,
) -> StripFraming:
    """Fill in whichever of `scale` (across, down) and `crop` (width, height) is not given."""
    widths, heights = box_sizes(np.concatenate([scan.boxes for scan in scans])).T
    scan_height = float(np.median([scan.height for scan in scans]))
    if scale is None:
        least_down = min(habits.thin_box_height / float(np.quantile(heights, 0.1)), MAX_ENLARGEMENT)
        full_height = crop[1] if crop else _crop_side(scan_height * least_down, MIN_CROP_HEIGHT)
        # Fill the crop's height, unless thin boxes in a very tall scan would vanish.
        down = max(min(full_height / scan_height, MAX_ENLARGEMENT), least_down)
        unaliased = min(LEAST_BOX_ASPECT * down * float(np.median(heights)), AMPLE_BOX_WIDTH)
        scale = min(max(habits.box_width, unaliased) / float(np.median(widths)), 1.0), down

    wide_box = float(np.quantile(widths, 0.95)) * scale[0]
    if crop is None:
        crop = (
            _crop_side(1.25 * wide_box, habits.crop_width),
            _crop_side(scan_height * scale[1], MIN_CROP_HEIGHT),
        )
    # A box narrower than the overlap lies whole in at least one tile.
    overlap = min(max(wide_box / crop[0], 0.25), 0.5)
    return StripFraming(
        scale_across=scale[0],
        scale_down=scale[1],
        width=crop[0],
        height=crop[1],
        overlap=overlap,
        nms_iou=NMS_IOU,
    )


def _crop_side(pixels: float, least: int) -> int:
    return min(max(math.ceil(round(pixels) / SIDE_STEP) * SIDE_STEP, least), MAX_CROP_SIDE)
