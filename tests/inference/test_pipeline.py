"""Tiling and merging, around a stand-in network that boxes exactly the bright bars that it sees."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from torchvision.ops import batched_nms

from gpr_lightning.inference import merging
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.merging import TileMerger
from gpr_lightning.inference.pipeline import TorchRunner, detect
from gpr_lightning.inference.streaming import find_boxes
from gpr_lightning.inference.suppression import suppress
from gpr_lightning.inference.tiling import plan_tiles
from gpr_lightning.settings.framing import LetterboxFraming, StripFraming

STRIP = StripFraming(scale_across=0.5, scale_down=0.5, width=256, height=128, overlap=0.25, nms_iou=0.5)


class BarFinder(torch.nn.Linear):
    side_step, nms_free = 32, False

    def __init__(self):
        super().__init__(1, 1)

    def candidates(self, pixels):
        boxes, scores = torch.zeros(len(pixels), 64, 4), torch.zeros(len(pixels), 64, 1)
        for tile, image in enumerate(pixels[:, 0].numpy()):
            for index, (rows, columns) in enumerate(ndimage.find_objects(ndimage.label(image > 180)[0])):
                boxes[tile, index] = torch.tensor([columns.start, rows.start, columns.stop, rows.stop])
                scores[tile, index] = 0.9
        return boxes, scores


def assert_finds(boxes, width, height, framing=STRIP, tolerance=2.5, span=None):
    image = np.full((height, width), 100, np.uint8)
    for left, top, right, bottom in boxes:
        image[top:bottom, left:right] = 255
    (found,) = find_boxes(TorchRunner(BarFinder()), framing, [image], span=span)
    np.testing.assert_allclose(sorted(found.boxes.tolist()), sorted(boxes), atol=tolerance)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    bars=st.lists(
        st.tuples(st.integers(12, 400), st.integers(12, 1500), st.integers(0, 600)), min_size=1, max_size=6
    ),
    height=st.sampled_from([100, 256, 700]),
    tail=st.integers(12, 300),
)
def test_each_bar_is_found_once_wherever_the_seams_fall(bars, height, tail):
    boxes, end = [], 0
    for gap, length, depth in bars:
        top = depth % (height - 20)
        boxes.append([end + gap, top, end + gap + length, top + 20])
        end += gap + length
    assert_finds(boxes, end + tail, height)


def test_long_bars_above_each_other_stay_apart():
    assert_finds([[100, 40, 2900, 60], [700, 66, 1800, 86]], 3000, 256)


def test_a_bar_across_a_corner_of_four_tiles_is_one():
    assert_finds([[300, 100, 800, 420]], 1200, 600)


def test_a_short_scan_is_not_found_again_in_its_padding():
    assert_finds([[10, 50, 60, 80]], 95, 256)


def test_letterbox_boxes_return_to_the_image():
    framing = LetterboxFraming(size=640, nms_iou=0.6)
    assert_finds([[100, 40, 748, 60], [900, 150, 960, 170]], 1005, 210, framing)
    assert plan_tiles((210, 1005), framing, stride=64).frame == (192, 704)
    assert plan_tiles((210, 1005), framing, stride=32).frame == (160, 672)


def tile(*rows):
    table = np.array(rows, np.float32).reshape(-1, 6)
    return Detections(table[:, :4], table[:, 4], table[:, 5].astype(np.int64))


def merge_tiles(tiles, shape=(256, 832)):
    """By default the windows span 0 to 256 and 160 to 416."""
    merger = TileMerger(plan_tiles(shape, STRIP, 32), threshold=0)
    for found in tiles:
        merger.add(found)
    assert merger.complete
    return merger.objects()


def test_a_weak_box_does_not_stretch_a_confident_one():
    merged = merge_tiles([tile([170, 10, 240, 20, 0.9, 0]), tile([170, 10, 400, 20, 0.01, 0])])
    np.testing.assert_allclose(merged[merged.scores > 0.5].boxes, [[170, 10, 240, 20]])


def test_classes_are_not_linked():
    merged = merge_tiles([tile([100, 10, 256, 20, 0.9, 0]), tile([160, 10, 300, 20, 0.9, 1])])
    assert merged.labels.tolist() == [0, 1]


def test_a_sliver_that_the_neighbour_rejects_is_dropped():
    assert len(merge_tiles([tile([246, 10, 256, 20, 0.9, 0]), tile()])) == 0


@pytest.mark.parametrize("shape", [(1, 1), (256, 2000)])
def test_an_empty_scan_has_no_boxes(shape):
    assert detect(BarFinder(), STRIP, np.zeros(shape, np.uint8)).boxes.shape == (0, 4)


@pytest.mark.parametrize("framing", [STRIP, LetterboxFraming(size=640, nms_iou=0.6)])
def test_a_road_is_read_in_parts_and_a_bar_may_run_through_them_all(framing):
    short = [[left, 100, left + 650, 120] for left in range(500, 90_000, 2_311)]
    assert_finds([[300, 30, 88_000, 50], *short], 91_000, 210, framing, span=1005)


def random_boxes(rng, count, window):
    corners = rng.uniform(window[:2], window[2:], (count, 2))
    sizes = rng.uniform((20, 30), (300, 60), (count, 2))
    boxes = np.c_[corners - sizes / 2, corners + sizes / 2].clip(
        np.tile(window[:2], 2), np.tile(window[2:], 2)
    )
    return Detections(boxes, rng.random(count, np.float32), rng.integers(0, 2, count))


@pytest.mark.parametrize("shape", [(256, 20_000), (600, 8_000)])
def test_merging_on_the_way_equals_merging_at_the_end(monkeypatch, shape):
    rng = np.random.default_rng(0)
    tiles = [random_boxes(rng, rng.integers(40), window) for window in plan_tiles(shape, STRIP, 32).windows]
    at_the_end = merge_tiles(tiles, shape).best_first()
    monkeypatch.setattr(merging, "TILES_PER_MERGE", 2)
    assert len(at_the_end) < 0.9 * sum(map(len, tiles))
    np.testing.assert_allclose(merge_tiles(tiles, shape).best_first().boxes, at_the_end.boxes)


@pytest.mark.parametrize("iou", [0.2, 0.5, 0.7])
def test_suppression_agrees_with_torchvision(iou):
    found = random_boxes(np.random.default_rng(1), 1500, np.array([0, 0, 2000, 128]))
    kept = batched_nms(*map(torch.tensor, (found.boxes, found.scores.astype(float), found.labels)), iou)
    assert 20 < len(kept) < 1400
    np.testing.assert_array_equal(suppress(found, iou).boxes, found.boxes[kept.numpy()])


def test_images_that_share_batches_keep_their_own_boxes():
    images = [np.full((256, width), 100, np.uint8) for width in (300, 9000, 700, 40)]
    for index, image in enumerate(images):
        image[20 * index + 20 : 20 * index + 40, 10:-10] = 255
    for image, found in zip(images, find_boxes(TorchRunner(BarFinder()), STRIP, images), strict=True):
        np.testing.assert_array_equal(found.boxes, detect(BarFinder(), STRIP, image).boxes)
        assert len(found) == 1
