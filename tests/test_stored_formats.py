"""What format 1 means. A failure here needs a new format version and a migration, not a new number."""

import zlib

import numpy as np
import pytest
import torch

from gpr_lightning.cli.expansion import expand
from gpr_lightning.models.network import build_network
from gpr_lightning.settings.model import NetworkSpec
from gpr_lightning.sweeps.identity import job_identity


def numbers_for(name, shape):
    """The same on every machine and NumPy release, and different for every name."""
    values = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape)
    return torch.tensor(values, dtype=torch.float32)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("gpr_net", [-4079.08, -3.1834]),
        ("oem_hwnet", [-8670.38, 6.9147]),
        ("sesm_yolo", [-2114.93, -0.13662]),
    ],
)
def test_weights_keep_their_names_and_their_meaning(model, expected):
    settings = expand([f"model={model}"]).jobs[0].settings.model
    network = build_network(NetworkSpec(model=settings, classes=2, pixel_mean=128, pixel_std=40))
    for name, parameter in network.named_parameters():
        parameter.detach().copy_(numbers_for(name, parameter.shape) / parameter[0].numel() ** 0.5)
    pixels = (numbers_for("pixels", (2, 1, 128, 128)) * torch.linspace(0, 120, 128) + 128).to(torch.uint8)
    # In training mode, batch norm keeps the signal alive through these arbitrary weights.
    outputs = network.candidates(pixels)
    assert [(output * numbers_for("", output.shape)).sum().item() for output in outputs] == pytest.approx(
        expected, rel=2e-3
    )


def test_a_jobs_identity_holds_only_what_was_chosen():
    identity = job_identity(expand(["model=oem_hwnet", "recipe=paper"]).jobs[0].settings, "fingerprint")
    assert identity == {
        "model": {"family": "yolov5", "fourth_head": True, "oem": True, "c3wc": True},
        "recipe": {
            "name": "paper", "batch_size": 16, "learning_rate": 0.01, "weight_decay": 0.0005,
            "image_size": 640, "epochs": None,
        },
        "budget": {"name": "paper", "samples": None, "passes": 0, "validations": 1},
        "seed": 0,
        "data": "fingerprint",
        "precision": "auto",
    }  # fmt: skip
