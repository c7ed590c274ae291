"""Prediction in bfloat16, with trained weights. A CPU that lacks it runs the same code in float32."""

import csv
import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import torch

from gpr_lightning import Detector
from gpr_lightning.data.boxes import pairwise_iou
from gpr_lightning.inference import compiled
from gpr_lightning.machine import has_bfloat16_cpu

# Importing it here would start its telemetry.
pytestmark = pytest.mark.skipif(not find_spec("openvino"), reason="OpenVINO is only for x86 Linux")


@pytest.fixture(scope="module")
def model(command, simulated_data, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained")
    budget = "budget=smoke", "budget.samples=800", "figures=false", "wandb.mode=disabled"
    command(f"data.root={simulated_data}", *budget, f"out={out}")
    return out / "model.safetensors"


def test_the_processor_is_judged_as_pytorch_judges_it():
    assert has_bfloat16_cpu() == torch.cpu._is_avx512_bf16_supported()


def test_confident_boxes_are_those_of_float32(model, simulated_data, monkeypatch):
    monkeypatch.setattr(compiled, "has_bfloat16_cpu", lambda: True)
    images = sorted(simulated_data.rglob("*.png"))
    plain = Detector.load(model, "cpu", compiled=False).predict_images(images, 0.3)
    quick = Detector.load(model, "cpu").predict_images(images, 0.2)
    overlaps, changes = [], []
    for expected, found in zip(plain, quick, strict=True):
        for row, score in zip(pairwise_iou(expected.boxes, found.boxes), expected.scores, strict=True):
            overlaps.append(row.max())
            changes.append(abs(found.scores[row.argmax()] - score))
    assert len(overlaps) >= 10
    assert np.median(overlaps) > 0.98
    assert min(overlaps) > 0.7  # of two cells that nearly tie, the other may win
    assert np.median(changes) < 0.005


def test_float32_can_be_asked_for(command, model, simulated_data, tmp_path):
    image = min(simulated_data.rglob("*.png"))
    command("predict", model, image, "--device", "cpu", "--float32", "--threshold", 0.05, "--out", tmp_path)
    rows = csv.DictReader((tmp_path / "defects.csv").read_text("utf-8-sig").splitlines())
    expected = Detector.load(model, "cpu", compiled=False).predict(image, 0.05).scores
    assert len(expected) > 0
    np.testing.assert_allclose(sorted(float(row["confidence"]) for row in rows), sorted(expected), atol=6e-5)


def test_a_detector_that_was_used_still_works_in_a_forked_process(model):
    script = """
import multiprocessing, sys, numpy
from gpr_lightning.inference import compiled, detector
compiled.has_bfloat16_cpu = lambda: True
loaded = detector.Detector.load(sys.argv[1], "cpu")
scans = [numpy.random.default_rng(0).integers(0, 255, (210, width), "uint8") for width in (100, 9000)]
def scores():
    return [loaded.predict(scan, 0).scores.tolist() for scan in scans]
before = scores()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(scores).get(120) == before != [[], []]
"""
    subprocess.run(
        [sys.executable, "-c", script, model], check=True, env=os.environ | {"OMP_NUM_THREADS": "2"}
    )


def test_it_uses_no_network_and_leaves_nothing_at_home(model, tmp_path):
    script = """
import sys, numpy
def refuse(event, _):
    if event in ("socket.getaddrinfo", "socket.connect", "urllib.Request"):
        print(event)
        raise OSError
sys.addaudithook(refuse)
from gpr_lightning.inference import compiled, detector
compiled.has_bfloat16_cpu = lambda: True
detector.Detector.load(sys.argv[1], "cpu").predict(numpy.zeros((64, 64), "uint8"))
print("openvino" in sys.modules)
"""
    environment = {"HOME": str(tmp_path), "GPR_LIGHTNING_CACHE": os.environ["GPR_LIGHTNING_CACHE"]}
    assert subprocess.check_output([sys.executable, "-c", script, model], env=environment) == b"True\n"
    assert not list(tmp_path.iterdir())
