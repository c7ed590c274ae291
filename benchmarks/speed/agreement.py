"""Whether the device gives what the CPU does: crops, the OEM's mask, losses, gradients and detections."""

import copy

import numpy as np
import torch

from benchmarks.speed.prediction import survey_model
from gpr_lightning import Detector
from gpr_lightning.cli.expansion import expand
from gpr_lightning.data.sampling.batches import Batches
from gpr_lightning.data.sampling.device_crops import CropPainter, LayoutBatches, Layouts
from gpr_lightning.models.oem import kornia_mask, opencv_mask
from gpr_lightning.models.targets import Targets
from gpr_lightning.training.fit import make_plan


def _line(what, difference, limit):
    return [
        f"Against the CPU: {what}",
        f"{difference:.2g}",
        "",
        "",
        f"under {limit:g}: {'met' if difference < limit else 'short'}",
    ]


def _step(network, batch, mask, device):
    network = copy.deepcopy(network).to(device)
    pixels, boxes, labels = (tensor.to(device) for tensor in batch)
    loss = sum(
        network.losses(pixels, None if mask is None else mask.to(device), Targets(boxes, labels)).values()
    )
    gradients = torch.autograd.grad(loss, list(network.parameters()))
    return loss.item(), torch.cat([gradient.flatten() for gradient in gradients]).cpu()


def agreement(bench):
    torch.backends.cudnn.allow_tf32 = False
    for model in ("sesm_yolo", "oem_hwnet"):
        plan = make_plan(expand([*bench.training, f"model={model}"]).jobs[0].settings, bench.dataset)
        network, batches = plan.fresh_network(), Batches(plan.samples, 8)
        batch = batches[0]
        (loss, gradient), (other_loss, other_gradient) = (
            _step(network, batch, network.prior(batch.pixels), device) for device in ("cpu", bench.device)
        )
        yield _line(f"{model}'s loss, relative", abs(other_loss / loss - 1), 0.001)
        yield _line(
            f"{model}'s gradient, relative", float((other_gradient - gradient).norm() / gradient.norm()), 0.05
        )

    layouts = Layouts(*(tensor.to(bench.device) for tensor in LayoutBatches(batches, plan.samples)[0]))
    painted = CropPainter(plan.samples, bench.device)(layouts).pixels.cpu().float()
    yield _line("crops, mean grey levels", float((painted - batch.pixels).abs().mean()), 3)
    mask = kornia_mask(batch.pixels.to(bench.device)).cpu()
    yield _line("the mask, share of pixels", float((mask != opencv_mask(batch.pixels)).float().mean()), 0.01)

    model, images = survey_model(bench), sorted((bench.simulated(300) / "val").rglob("*.png"))
    best = [
        [found.scores.max(initial=0) for found in detector.predict_images(images, 0)]
        for detector in (
            Detector.load(model, "cpu", float32=True),
            Detector.load(model, bench.device, compiled=False),
        )
    ]
    yield _line("each image's best confidence", float(abs(np.subtract(*best)).max()), 0.01)
