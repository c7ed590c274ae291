import numpy as np
import pytest
import torch
from torch import nn
from torchvision.models import resnet50
from torchvision.ops import box_iou

from gpr_lightning.cli.expansion import expand
from gpr_lightning.inference.detector import Detector, save_model
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.models.anchor_free_head import AnchorFreeHead
from gpr_lightning.models.anchors import anchors_for
from gpr_lightning.models.libraries import faster_rcnn, proposals
from gpr_lightning.models.libraries.common import AnchorBoxes
from gpr_lightning.models.libraries.imagenet import start_from
from gpr_lightning.models.network import build_network
from gpr_lightning.models.targets import Targets
from gpr_lightning.settings.framing import LetterboxFraming
from gpr_lightning.settings.model import NetworkSpec

BASELINES = [
    "yolov3", "yolov5n", "yolov6n", "yolov7", "yolov7_tiny", "yolov8s", "yolov9s", "yolov10n", "yolo11n",
    "yolo11s", "faster_rcnn", "faster_rcnn_c4", "retinanet", "ssd_resnet", "ssd_vgg", "rtdetr",
]  # fmt: skip
BOXES = torch.tensor([[[6, 6, 34, 16]], [[32, 16, 56, 28]]])
TARGETS = Targets(BOXES.float(), torch.tensor([[0], [1]]))


def bars():
    """Two images of 64 × 32 with one bar each; the class is the bar's polarity."""
    pixels = torch.from_numpy(np.random.default_rng(0).integers(120, 136, (2, 1, 32, 64), np.uint8))
    for image, ((left, top, right, bottom),), grey in zip(pixels, BOXES, (250, 5), strict=True):
        image[:, top:bottom, left:right] = grey
    return pixels


def settings_of(name):
    return expand([f"model={name}"]).jobs[0].settings.model


def network_of(name):
    model = settings_of(name)
    # Anchors near the bars' size, but on neither of them.
    anchors = [(20 + 2 * index, 9 + index) for count in model.anchors_per_level for index in range(count)]
    torch.manual_seed(0)
    return build_network(NetworkSpec(model=model, classes=2, anchors=anchors, pixel_mean=128, pixel_std=40))


@torch.no_grad()
def finds_both_bars(network, pixels):
    """Batch norm takes the images' own statistics, and on regions those of the last training step."""
    for name, module in network.named_modules():
        module.training = isinstance(module, nn.BatchNorm2d) and "regions" not in name
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0
    found = []
    for boxes, scores, true_box, label in zip(*network.candidates(pixels), *TARGETS, strict=True):
        best, best_label = divmod(int(scores.argmax()), 2)
        found.append(best_label == label and box_iou(boxes[best, None], true_box) > 0.6)
    network.train()
    return all(found)


@pytest.mark.parametrize("name", BASELINES)
def test_overfits_a_tiny_batch_with_every_parameter(name, monkeypatch):
    monkeypatch.setattr(faster_rcnn, "LEAST_TRAINING_REGIONS", 6)
    monkeypatch.setattr(proposals, "LEAST_PROPOSALS", 4)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # far slower on maps of a few cells
    network, pixels = network_of(name), bars()
    for head in network.children():
        if isinstance(head, AnchorFreeHead):
            head.favour_small_boxes()
    assert not finds_both_bars(network, pixels)

    optimizer = torch.optim.AdamW(network.parameters(), 0.002 * network.spec.model.rate_factor, fused=True)
    for step in range(1, 61):
        optimizer.zero_grad()
        terms = network.losses(pixels, None, TARGETS)
        if network.spec.model.head == "anchor":
            terms["objectness"] *= 200  # its gain goes with the area, and these images are tiny
        sum(terms.values()).backward()
        assert all(parameter.grad is not None for parameter in network.parameters())  # DDP relies on this
        optimizer.step()
        if step % 4 == 0 and finds_both_bars(network, pixels):
            return
    pytest.fail("The best box is still not the bar.")


@pytest.mark.parametrize("name", ["faster_rcnn", "ssd_resnet", "rtdetr"])
def test_a_library_detector_survives_an_empty_batch_folding_and_its_model_file(name, tmp_path):
    network, pixels = network_of(name), bars()
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 0.5
            nn.init.constant_(module.weight, 0.5)
    with torch.autocast("cpu", torch.bfloat16):
        terms = network.losses(pixels, None, Targets(TARGETS.boxes, torch.full((2, 1), -1)))
    assert all(term.dtype == torch.float32 and term.isfinite() for term in terms.values())
    sum(terms.values()).backward()
    assert all(parameter.grad is not None for parameter in network.parameters())

    framing = LetterboxFraming(size=64, nms_iou=0.5)
    card = ModelCard(
        network=network.spec, class_names=("a", "b"), framing=framing, threshold=0, trained_on="real"
    )
    save_model(tmp_path / "model.safetensors", network, card)
    loaded = Detector.load(tmp_path / "model.safetensors", "cpu", compiled=False).runner.network
    assert not any(isinstance(module, nn.BatchNorm2d) for module in loaded.body.modules())
    with torch.no_grad():
        ours, theirs = (
            each.candidates(pixels)[1].flatten(1).sort().values for each in (loaded, network.eval())
        )
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=0)


@pytest.mark.parametrize("name", ["faster_rcnn", "retinanet", "ssd_resnet"])
def test_fitted_anchors_match_thin_boxes(name):
    random = np.random.default_rng(0)
    sizes = np.stack([np.exp(random.normal(4.7, 0.3, 200)), random.uniform(10, 14, 200)], axis=1)
    corners = random.uniform(0, 100, (200, 2))
    boxes = torch.tensor(np.hstack([corners, corners + sizes]), dtype=torch.float32)
    model = settings_of(name)

    def matched(anchors):
        anchor_boxes = AnchorBoxes(NetworkSpec(model=model, classes=1, anchors=anchors))(128, 256)
        return (box_iou(boxes, anchor_boxes).amax(dim=1) > 0.5).float().mean()

    assert matched(anchors_for(model, sizes, keep_defaults=True)) > 0.75
    assert matched(()) < 0.4


def test_imagenet_weights_reach_every_resnet_layer_and_show_in_the_table():
    resnet, network = resnet50().eval(), network_of("faster_rcnn_c4").eval()
    start_from(network, resnet.state_dict())
    grey = torch.randn(1, 1, 32, 32)
    resnet.fc = nn.Identity()
    with torch.no_grad():
        ours = network.head.regions.box_head(network.body(grey)[0])
        torch.testing.assert_close(ours, resnet(grey.repeat(1, 3, 1, 1)), rtol=1e-3, atol=1e-2)
    (job,) = expand(["model=retinanet", "model.imagenet=true"]).jobs
    assert job.label == "retinanet+imagenet"
    assert "ImageNet" in job.settings.model.caveats[0]


def test_only_the_one_to_many_head_of_yolov10_trains_the_body_and_only_the_other_predicts():
    network, pixels = network_of("yolov10n"), bars()
    terms = network.losses(pixels, None, TARGETS)
    sum(term for name, term in terms.items() if name.startswith("one_to_one")).backward()
    trained = {name.partition(".")[0] for name, value in network.named_parameters() if value.grad is not None}
    assert trained == {"head"}
    assert terms["one_to_one_class"] != terms["class"]  # the heads start alike, so the assignment differs
    del network.one_to_many
    assert network.nms_free
    assert network.candidates(pixels)[1].shape == (2, 42, 2)
