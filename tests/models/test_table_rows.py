"""Every row of the comparison tables is the network that it claims to be."""

import pytest
import torch

from gpr_lightning.cli.expansion import expand
from gpr_lightning.errors import UserError
from gpr_lightning.models.anchor_free_head import AnchorFreeHead
from gpr_lightning.models.network import build_network, count_gflops, count_parameters
from gpr_lightning.settings.model import NetworkSpec

# Published counts include the anchor-free head's fixed vector 0 to 15, which is no parameter here.
FIXED_VECTOR = 16
# They leave out the scales and shifts of batch norms that were frozen. From scratch, these must be trained.
RESNET_NORMS, RTDETR_NORMS = 53_120, 53_248

# Parameters for two classes and three channels, and GFLOPs of the convolutions where that figure is known.
# Rows that are also in an ablation have their GFLOPs checked there.
YOLOV8N = {"yolov8n": (3_011_238, None)}
PUBLISHED = {
    "baselines_oem": {
        "faster_rcnn": (41_304_286 + RESNET_NORMS, None), "retinanet": (32_168_694 + RESNET_NORMS, None),
        "ssd_resnet": (13_188_114, None), "rtdetr": (42_731_082 + RTDETR_NORMS, None),
        "yolov3": (61_529_119, 154.55), "yolov5s": (7_025_023, None), "yolov7": (37_201_950, 104.43),
        "yolov8s": (11_136_374, 28.43), "yolo11s": (9_428_566, 21.30), "oem_hwnet": (12_987_892, None),
    },
    "baselines_sesm": {
        "faster_rcnn_c4": (28_285_573, None), "ssd_vgg": (23_879_570, None), "yolov5n": (2_508_854, 7.06),
        "yolov6n": (4_238_342, 11.70), "yolov7_tiny": (6_017_694, 13.03), **YOLOV8N,
        "wtconv": (2_619_414, 7.06), "ccfm": (1_969_318, None), "yolov9s": (7_288_182, 27.06),
        "yolov10n": (2_707_820, None), "yolo11n": (2_590_230, 6.31), "sesm_yolo": (2_320_130, None),
    },
    "attention_sesm": {
        **YOLOV8N, "iema": (3_016_214, 8.16), "cbam": (3_015_496, 8.08), "psa": (3_027_590, 8.28),
        "irmb": (3_028_454, 8.32), "scsa": (3_012_262, None),
    },
    "blocks_sesm": {
        **YOLOV8N, "saconv": (3_307_932, 8.79), "dynamic_conv": (3_495_774, 6.67),
        "wtconv": (2_749_206, 7.08), "mlla": (2_780_038, 7.54), "slim_block": (2_779_554, None),
    },
    "necks_sesm": {
        **YOLOV8N, "bifpn": (2_788_402, 8.12), "ccfm": (1_969_318, 6.61), "asf": (3_051_366, 8.49),
        "gold": (8_064_038, 17.41), "hs_fpn": (1_966_438, 6.42), "ms_fpn": (2_550_790, None),
    },
}  # fmt: skip


def specs(*overrides):
    return {
        job.variant: NetworkSpec(model=job.settings.model, classes=2) for job in expand(list(overrides)).jobs
    }


def published_count(spec):
    with torch.device("meta"):
        network = build_network(spec)
    return count_parameters(network) + FIXED_VECTOR * isinstance(network.head, AnchorFreeHead)


@pytest.mark.parametrize("experiment", PUBLISHED)
def test_every_row_has_its_published_size(experiment):
    rows = specs(f"+experiment={experiment}", "model.channels=3")
    assert list(rows) == list(PUBLISHED[experiment])
    for name, (count, gflops) in PUBLISHED[experiment].items():
        assert published_count(rows[name]) == count, name
        if gflops:
            assert count_gflops(rows[name], products=False) == pytest.approx(gflops, abs=0.006), name


@pytest.mark.parametrize(
    ("switches", "count"),
    [
        (["model.attention=iema", "model.attention_at=p5"], 3_080_774),
        (["model.attention=cbam", "model.attention_at=all"], 3_097_996),
        (["model.neck=hs_fpn_wide"], 5_182_630),
    ],
)
def test_the_readings_that_fit_the_papers_own_figures(switches, count):
    (spec,) = specs("model=yolov8n", "model.channels=3", *switches).values()
    assert published_count(spec) == count


def test_gflops_cover_attention_and_linear_layers():
    def products(*overrides):
        (spec,) = specs(*overrides).values()
        return count_gflops(spec) - count_gflops(spec, products=False)

    # 80 × 80 cells attend to each other, with keys of 16 channels and values of 32.
    assert products("model=yolov8n", "model.attention=psa") == pytest.approx(2 * 6400**2 * (16 + 32) / 1e9)
    # 1,000 regions pass two hidden layers and the predictors.
    assert products("model=faster_rcnn") == pytest.approx(2 * 1000 * (256 * 49 + 1024 + 15) * 1024 / 1e9)


def test_rtdetr_has_the_gflops_that_its_authors_give():
    (spec,) = specs("model=rtdetr", "model.channels=3").values()
    assert count_gflops(spec) == pytest.approx(136, rel=0.02)


def test_every_wavelet_row_is_another_network_that_can_be_counted():
    rows = specs("+experiment=wavelets")
    assert len({spec.model for spec in rows.values()}) == len(rows)
    assert count_gflops(rows["sym4"]) > 15


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["model=sesm_yolo", "model.neck=bifpn"], "model.ms_fpn and model.neck replace the same layers"),
        (["model=yolov8n", "model.attention=cbma"], "expected none, iema, cbam"),
        (["model=yolov5s", "model.oem_literal=true", "model.oem_softmax=none"], "needs a softmax"),
    ],
)
def test_switches_that_cannot_work_are_refused(overrides, message):
    with pytest.raises(UserError, match=message):
        expand(overrides)
