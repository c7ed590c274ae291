import torch

from gpr_lightning.models.anchor_free_head import DISTANCE_BINS, WIDENING_BINS
from gpr_lightning.models.network import build_network
from gpr_lightning.settings.model import NetworkSpec


def mirror_error(mirror):
    """How far the answers for an image and for its mirror image are from mirroring each other."""
    torch.manual_seed(0)
    network = build_network(NetworkSpec(model={"family": "gpr_net", "mirror": mirror}, classes=2))
    torch.nn.init.normal_(network.head.predictor.weight, std=0.5)
    pixels = torch.randint(256, (2, 1, 64, 96), dtype=torch.uint8)
    with torch.no_grad():
        for _ in range(100):
            network.candidates(pixels)  # gives batch norm realistic statistics
        (boxes, scores), (other_boxes, other_scores) = (
            [output.unflatten(1, (8, 12)) for output in network.eval().candidates(images)]
            for images in (pixels, pixels.flip(3))
        )
    left, top, right, bottom = other_boxes.flip(2).unbind(-1)
    mirrored = torch.stack([96 - right, top, 96 - left, bottom], dim=-1)
    return max((boxes - mirrored).abs().max(), 100 * (scores - other_scores.flip(2)).abs().max())


def test_the_direction_of_travel_makes_no_difference():
    assert mirror_error(mirror=True) < 0.01
    assert mirror_error(mirror=False) > 1


def test_the_bins_span_the_widest_crop_and_start_finer_than_a_cell():
    numbers = torch.arange(DISTANCE_BINS).float()
    cells = WIDENING_BINS.distance(numbers)
    torch.testing.assert_close(WIDENING_BINS.number(cells), numbers)
    assert cells[1] < 0.5
    assert 2 * 8 * cells[-1] > 640
