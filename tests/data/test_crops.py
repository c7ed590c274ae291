"""Training samples: the boxes must stay on what they label, through every augmentation."""

import cv2
import numpy as np
import pytest
import torch
from scipy.signal import hilbert

from gpr_lightning.cli.expansion import expand
from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.loading import load_dataset
from gpr_lightning.data.sampling.batches import Batches
from gpr_lightning.data.sampling.crops import StripCrops
from gpr_lightning.data.sampling.device_crops import CropPainter, LayoutBatches, Layouts
from gpr_lightning.data.sampling.image_cache import ImageCache
from gpr_lightning.data.sampling.mosaic import Mosaics
from gpr_lightning.data.sampling.strip_framing import choose_framing

RECIPE = expand(["recipe=strip"]).jobs[0].settings.recipe


def scan_with_bars(folder, width, height, boxes):
    """Grey, with white bars of class 0 and black ones of class 1, in turn."""
    image = np.full((height, width), 114, np.uint8)
    labels = np.arange(len(boxes)) % 2
    for (left, top, right, bottom), label in zip(boxes, labels, strict=True):
        image[top:bottom, left:right] = 0 if label else 255
    path = folder / f"{width}x{height}.png"
    cv2.imwrite(str(path), image)
    return Scan(path.name, path, width, height, np.array(boxes, np.float32), labels)


@pytest.fixture
def scans(tmp_path):
    return [
        scan_with_bars(tmp_path, 1005, 210, [[30, 40, 90, 60], [200, 120, 848, 140], [900, 60, 970, 82]]),
        scan_with_bars(tmp_path, 150, 210, [[10, 150, 70, 170], [80, 30, 130, 52]]),
    ]


def assert_boxes_fit_their_bars(sample):
    for box, label in zip(sample.boxes, sample.labels, strict=True):
        left, top, right, bottom = np.r_[np.ceil(box[:2]) + 1, box[2:] - 1].astype(int)
        inside = sample.image[top:bottom, left:right]
        assert (inside < 60).all() if label else (inside > 145).all()


def test_crops_keep_boxes_on_their_bars_and_polarity_unchanged(scans):
    crops = StripCrops(scans, ImageCache(), choose_framing(scans), RECIPE, seed=0)
    samples = [crops[index] for index in range(200)]
    for sample in samples:
        assert sample.image.shape == (crops.framing.height, crops.framing.width)
        assert_boxes_fit_their_bars(sample)
    assert sum(len(sample.labels) for sample in samples) > 300


def test_a_stretch_of_a_very_long_defect_is_never_left_unlabelled(tmp_path):
    scans = [scan_with_bars(tmp_path, 3000, 210, [[0, 20, 60, 40], [500, 100, 2500, 120]])]
    crops = StripCrops(scans, ImageCache(), choose_framing(scans, (0.5, 0.6), (256, 128)), RECIPE, seed=0)
    showing = [
        sample for sample in map(crops.__getitem__, range(100)) if (sample.image < 60).sum(axis=1).max() > 40
    ]
    assert len(showing) > 50
    assert all(1 in sample.labels for sample in showing)


def test_mosaics_keep_boxes_on_their_bars(scans):
    mosaics = Mosaics(scans, ImageCache(), size=320, seed=0, plain_from=50)
    samples = [mosaics[index] for index in range(100)]
    for sample in samples:
        assert sample.image.shape == (320, 320)
        assert_boxes_fit_their_bars(sample)
    assert max(len(sample.labels) for sample in samples[:50]) > 3
    assert max(len(sample.labels) for sample in samples[50:]) == 3


@pytest.mark.parametrize(
    ("width", "height", "box"),
    [
        (224, 224, [50, 50, 140, 130]),
        (3000, 256, [50, 50, 130, 90]),
        (2000, 2048, [50, 50, 90, 62]),
        (90, 40, [5, 5, 15, 9]),
    ],
)
def test_the_framing_keeps_boxes_learnable(tmp_path, width, height, box):
    framing = choose_framing([scan_with_bars(tmp_path, width, height, [box])])
    assert framing.width % 64 == framing.height % 64 == 0
    assert 10 <= (box[2] - box[0]) * framing.scale_across <= framing.overlap * framing.width
    assert 8 <= round((box[3] - box[1]) * framing.scale_down) <= framing.height / 2


def test_ranks_together_hold_the_batch_of_one_device(scans):
    crops = StripCrops(scans, ImageCache(), choose_framing(scans), RECIPE, seed=3)
    whole = Batches(crops, 8)[5]
    for rank in range(2):
        assert torch.equal(Batches(crops, 8, rank, ranks=2)[5].pixels, whole.pixels[rank::2])
    assert not torch.equal(Batches(crops, 8)[6].pixels, whole.pixels)


@pytest.mark.parametrize(("crop", "other_radar"), [(None, 0), ((256, 64), 0), (None, 1)])
def test_crops_painted_on_the_device_match_the_hosts(scans, simulated_data, crop, other_radar):
    recipe = RECIPE.model_copy(update={"other_radar": other_radar})
    real = load_dataset(expand([f"data.root={simulated_data}"]).jobs[0].settings.data).splits["train"]
    for source in (scans, real):
        crops = StripCrops(source, ImageCache(), choose_framing(source, (0.5, 0.6), crop), recipe, seed=0)
        batches = Batches(crops, 64, rank=1, ranks=2)
        expected, painted = batches[3], CropPainter(crops, "cpu")(LayoutBatches(batches, crops)[3])
        assert torch.equal(painted.boxes, expected.boxes)
        assert torch.equal(painted.labels, expected.labels)
        for ours, theirs in zip(painted.pixels.float(), expected.pixels.float(), strict=True):
            assert (ours - theirs).abs().mean() < 0.1 * theirs.std() + 0.5


def test_painting_reads_no_value_back(scans):
    crops = StripCrops(scans, ImageCache(), choose_framing(scans, crop=(256, 128)), RECIPE, seed=0)
    layouts = LayoutBatches(Batches(crops, 4, few_shapes=True), crops)[0]
    batch = CropPainter(crops, "meta")(Layouts(*(tensor.to("meta") for tensor in layouts)))
    assert (batch.pixels.shape, batch.labels.shape) == ((4, 1, 128, 256), (4, 16))


def test_another_radar_turns_the_phase_but_keeps_the_echos_place_and_polarity(tmp_path):
    rows = np.arange(256) - 120
    trace = 128 + 60 * np.exp(-((rows / 14) ** 2)) * np.cos(rows * 2 * np.pi / 16)
    cv2.imwrite(str(tmp_path / "echo.png"), np.tile(trace.round().astype(np.uint8)[:, None], 600))
    scan = Scan("echo", tmp_path / "echo.png", 600, 256, np.float32([[0, 100, 600, 141]]), np.array([0]))
    recipe = RECIPE.model_copy(update={"other_radar": 0.5})
    crops = StripCrops([scan], ImageCache(), choose_framing([scan], (1, 1), (128, 256)), recipe, seed=0)
    phases = []
    for index in range(60):
        (piece,), sample = crops.layout(index).pieces, crops[index]
        analytic = hilbert(sample.image[:, 64] - np.median(sample.image))
        centre = sample.boxes[0, 1::2].mean() - 0.5
        assert abs(abs(analytic).argmax() - centre) < 3
        at_centre = np.interp(centre, np.arange(256), analytic)
        assert at_centre.real > 0
        assert -np.angle(at_centre) == pytest.approx(piece.phase, abs=0.1)
        phases.append(piece.phase)
    assert 20 < np.count_nonzero(phases) < 40
    assert np.ptp(phases) > 2


@pytest.mark.parametrize(
    ("box", "scale", "crop"),
    [([50, 50, 130, 75], (0.3, 1.0), (128, 256)), ([50, 50, 150, 200], (0.32, 0.5), (128, 128))],
)
def test_gpr_net_enlarges_thin_boxes_and_spares_the_flanks_of_tall_ones(tmp_path, box, scale, crop):
    habits = expand(["model=gpr_net"]).jobs[0].settings.model.habits
    framing = choose_framing([scan_with_bars(tmp_path, 900, 256, [box])], habits=habits)
    assert (framing.scale_across, framing.scale_down) == pytest.approx(scale)
    assert (framing.width, framing.height) == crop
