import numpy as np
import pytest
import pywt
import torch
from torch import nn
from torch.nn import functional

from gpr_lightning.reports.figures import inside
from gpr_lightning.reports.grad_cam import grad_cam
from gpr_lightning.settings.framing import LetterboxFraming, StripFraming

STRIP = StripFraming(scale_across=0.5, scale_down=0.5, width=128, height=64, overlap=0.25, nms_iou=0.5)


class FirstChannel(nn.Module):
    def forward(self, maps):
        return maps[0][:, 0].flatten(1)[..., None]


class WhiteDetector(nn.Module):
    """Its map has a channel for white and one for black, and its scores read only the first."""

    side_step, nms_free = 8, False

    def __init__(self):
        super().__init__()
        self.head, self.unused = FirstChannel(), nn.Parameter(torch.zeros(1))

    def candidates(self, pixels):
        channels = torch.cat([pixels > 200, pixels < 50], dim=1).float()
        return None, self.head([functional.avg_pool2d(channels, 8)])


@pytest.mark.parametrize("framing", [STRIP, LetterboxFraming(size=448, nms_iou=0.5)])
def test_grad_cam_lights_what_the_score_depends_on_where_it_lies(framing):
    image = np.full((120, 900), 128, np.uint8)
    image[30:70, 600:660], image[60:100, 420:480] = 255, 0
    heat = grad_cam(WhiteDetector(), framing, image, 0.5, slice(400, 800))
    assert heat.shape == (120, 400)
    assert np.argwhere(heat > 0.5).mean(axis=0) == pytest.approx([50, 230], abs=3)
    assert heat[:, :150].max() == 0


@pytest.fixture
def panels(monkeypatch):
    monkeypatch.setattr(inside, "gallery", lambda groups, *_, **__: [p for group in groups for p in group])


@pytest.mark.usefixtures("panels")
def test_the_bands_are_those_of_pywavelets():
    image = np.random.default_rng(0).integers(256, size=(40, 64), dtype=np.uint8)
    low, details, _ = pywt.wavedec2(image - image.mean(), "db2", mode="zero", level=2)
    for panel, band in zip(inside.draw_wavelet_bands(image, "db2", 2)[-4:], [low, *details], strict=True):
        np.testing.assert_allclose(panel.pixels, 127.5 + 127.5 * band / np.abs(band).max(), atol=1.01)


@pytest.mark.usefixtures("panels")
def test_the_oem_steps_follow_an_echo():
    image = np.full((70, 130), 128, np.uint8)
    image[24:32, 40:88] = 255
    _, _, edges, mask, finest, *_ = inside.draw_oem_steps(image)
    assert 0 < np.count_nonzero(edges.pixels) < np.count_nonzero(mask.pixels) < mask.pixels.size / 4
    assert mask.pixels[edges.pixels > 0].all()
    assert (finest.heat[28, 64], finest.heat[60, 10]) == (1, 0)
