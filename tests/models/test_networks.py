import numpy as np
import pytest
import torch

from gpr_lightning.cli.expansion import expand
from gpr_lightning.models.network import build_network, count_gflops, count_parameters
from gpr_lightning.models.pointwise import Pointwise
from gpr_lightning.models.targets import Targets
from gpr_lightning.settings.model import NetworkSpec

# Published counts include the anchor-free head's fixed vector 0 to 15, which is no parameter here.
FIXED_VECTOR = 16

# Parameters with 2 classes, with 80 classes, and GFLOPs.
YOLOV5S, HEAD4 = (7_025_023, 7_235_389, 15.76), (12_326_164, 12_626_620, 16.13)
C3WC, BOTH = (7_491_487, 7_701_853, 16.14), (12_987_892, 13_288_348, 16.51)
OEM_ROWS = {
    "yolov5s": YOLOV5S, "head4": HEAD4, "oem": YOLOV5S, "c3wc": C3WC,
    "head4+oem": HEAD4, "head4+c3wc": BOTH, "oem+c3wc": C3WC, "oem_hwnet": BOTH,
}  # fmt: skip
SESM_ROWS = {
    "yolov8n": (3_011_238, 8.08), "A": (2_779_554, 7.52), "B": (2_550_790, 7.15), "C": (3_012_262, 8.08),
    "D": (3_011_238, 8.08), "A+B": (2_319_106, 6.59), "A+C": (2_780_578, 7.52), "B+C": (2_551_814, 7.15),
    "A+B+C": (2_320_130, 6.59), "sesm_yolo": (2_320_130, 6.59),
}  # fmt: skip


def spec_of(*overrides, classes=2, **fields):
    return NetworkSpec(model=expand(list(overrides)).jobs[0].settings.model, classes=classes, **fields)


def parameters(spec):
    with torch.device("meta"):
        return count_parameters(build_network(spec))


def test_every_row_of_the_oem_ablation_has_its_published_size():
    jobs = expand(["+experiment=ablation_oem", "model.channels=3"]).jobs
    assert [job.variant for job in jobs] == list(OEM_ROWS)
    for job in jobs:
        two, eighty = (NetworkSpec(model=job.settings.model, classes=classes) for classes in (2, 80))
        assert (parameters(two), parameters(eighty), round(count_gflops(two), 2)) == OEM_ROWS[job.variant]


def test_every_row_of_the_sesm_ablation_has_its_published_size():
    jobs = expand(["+experiment=ablation_sesm", "model.channels=3"]).jobs
    assert [job.variant for job in jobs] == list(SESM_ROWS)
    for job in jobs:
        spec = NetworkSpec(model=job.settings.model, classes=2)
        count, gflops = SESM_ROWS[job.variant]
        assert parameters(spec) + FIXED_VECTOR == count
        assert count_gflops(spec, products=False) == pytest.approx(gflops, abs=0.006)


@pytest.mark.parametrize(
    ("local", "count"), [("identity", 2_316_962), ("absent", 2_291_362), ("dense", 2_547_938)]
)
def test_other_readings_of_the_local_branch(local, count):
    assert (
        parameters(spec_of("model=sesm_yolo", "model.channels=3", f"model.ms_local={local}")) + FIXED_VECTOR
        == count
    )


def test_one_input_channel_is_the_default():
    assert parameters(spec_of("model=yolov5s")) == YOLOV5S[0] - 2 * 32 * 6 * 6


def bright_and_dark_bars():
    """Two images with one bar each; the class is the bar's polarity."""
    pixels = torch.from_numpy(np.random.default_rng(0).integers(120, 136, (2, 1, 64, 128), np.uint8))
    boxes = torch.tensor([[[20, 12, 68, 26]], [[70, 36, 110, 48]]])
    for image, ((left, top, right, bottom),), grey in zip(pixels, boxes, (250, 5), strict=True):
        image[:, top:bottom, left:right] = grey
    return pixels, Targets(boxes.float(), torch.tensor([[0], [1]]))


@pytest.mark.parametrize("model", ["gpr_net", "oem_hwnet", "sesm_yolo"])
def test_overfits_a_tiny_batch_with_every_parameter(model):
    from torchvision.ops import box_iou

    torch.manual_seed(0)
    network = build_network(spec_of(f"model={model}", pixel_mean=128, pixel_std=40))
    if model == "sesm_yolo":
        network.head.favour_small_boxes()
    pixels, targets = bright_and_dark_bars()
    steps, reached = 80, set()
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.004, total_steps=steps)
    for _ in range(steps):
        optimizer.zero_grad()
        raw = network(pixels, network.prior(pixels))
        terms = network.loss(raw, targets, network.grid(pixels))
        if model == "oem_hwnet":
            terms["objectness"] *= 50  # its gain goes with the area, and these images are tiny
        sum(terms.values()).backward()
        reached |= {name for name, parameter in network.named_parameters() if parameter.grad is not None}
        optimizer.step()
        schedule.step()

    assert reached == dict(network.named_parameters()).keys()  # DDP relies on this
    for boxes, scores, true_box, label in zip(*network.candidates(pixels), *targets, strict=True):
        cell, best_label = divmod(int(scores.argmax()), 2)
        assert best_label == label
        assert box_iou(boxes[cell, None], true_box) > 0.6


@pytest.mark.parametrize("model", ["gpr_net", "oem_hwnet", "sesm_yolo"])
def test_folding_batch_norm_keeps_the_output(model):
    network = build_network(spec_of(f"model={model}"))
    pixels, _ = bright_and_dark_bars()
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 0.9
    with torch.no_grad():
        network.candidates(pixels)  # gives the statistics realistic values
        folded = network.folded()
        torch.testing.assert_close(
            folded.candidates(pixels), network.eval().candidates(pixels), rtol=1e-3, atol=1e-2
        )
    assert not any(isinstance(module, torch.nn.BatchNorm2d) for module in folded.modules())


@pytest.mark.parametrize("model", ["gpr_net", "oem_hwnet", "sesm_yolo"])
def test_a_step_stays_on_its_device_and_reads_no_value_back(model):
    """Tensors on the meta device hold no values and do not mix with the CPU's, so either slip would raise."""
    network = build_network(spec_of(f"model={model}")).to("meta")
    pixels, targets = bright_and_dark_bars()
    mask = network.prior(pixels)
    pixels, targets = pixels.to("meta"), Targets(*(tensor.to("meta") for tensor in targets))
    raw = network(pixels, None if mask is None else mask.to("meta"))
    sum(network.loss(raw, targets, network.grid(pixels)).values()).backward()
    assert all(parameter.grad.is_meta for parameter in network.parameters())


@pytest.mark.parametrize("model", ["gpr_net", "oem_hwnet", "sesm_yolo"])
def test_a_step_is_one_graph(model):
    network = build_network(spec_of(f"model={model}", *["model.wavelet_levels=1"] * (model == "oem_hwnet")))
    pixels, targets = bright_and_dark_bars()
    inputs = pixels, network.prior(pixels), targets
    # As on a GPU, where no step goes through the CPU's own backward passes.
    with torch.no_grad():
        whole = torch.compile(network.losses_on_grid, backend="eager", fullgraph=True, dynamic=False)
        torch.testing.assert_close(whole(*inputs, network.grid(pixels)), network.losses(*inputs))


def test_a_pointwise_convolution_trains_as_a_plain_one():
    quick, plain = Pointwise(6, 10), torch.nn.Conv2d(6, 10, 1)
    plain.load_state_dict(quick.state_dict())
    x = torch.randn(3, 6, 5, 7).contiguous(memory_format=torch.channels_last).requires_grad_()
    ours, theirs = (
        (y := layer(x), torch.autograd.grad(y.square().sum(), [x, *layer.parameters()]))
        for layer in (quick, plain)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    assert ours[0].is_contiguous(memory_format=torch.channels_last)


def test_the_switches_without_parameters_still_change_something():
    pixels, targets = bright_and_dark_bars()

    def box_loss(*overrides):
        torch.manual_seed(0)
        network = build_network(spec_of(*overrides))
        return network.loss(network(pixels, network.prior(pixels)), targets, network.grid(pixels))[
            "box"
        ].item()

    oem = ["model=yolov5s", "model.oem=true"]
    assert len({box_loss("model=yolov5s"), box_loss(*oem), box_loss(*oem, "model.oem_literal=true")}) == 3
    assert box_loss("model=yolov8n") != box_loss("model=yolov8n", "model.mpdiou=true")
