import subprocess
import sys

import numpy as np
import pytest
import torch

from gpr_lightning import Detector, UserError
from gpr_lightning.cli.export import export
from gpr_lightning.data.images import read_image
from gpr_lightning.inference.detector import save_model
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.inference.pipeline import detect
from gpr_lightning.models.network import build_network
from gpr_lightning.settings.imaging import PRESETS

pytest.importorskip("onnxscript")

# One wavelet level has every operator of three, and exports in half the time.
OEM_HWNET = {"family": "yolov5", "fourth_head": True, "oem": True, "c3wc": True, "wavelet_levels": 1}
SESM_YOLO = {"family": "yolov8", "slim_block": True, "ms_fpn": True, "scsa": True}
STRIP = {
    "kind": "strip",
    "scale_across": 0.3,
    "scale_down": 0.6,
    "width": 192,
    "height": 128,
    "overlap": 0.25,
}
CASES = {"oem": (OEM_HWNET, STRIP), "sesm": (SESM_YOLO, {"kind": "letterbox", "size": 320})}


@pytest.fixture(scope="module")
def scan(simulated_data):
    return read_image(min(simulated_data.rglob("*.png")))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, scan):
    folder = tmp_path_factory.mktemp("exports")
    for name, (model, framing) in CASES.items():
        card = ModelCard(
            network={"model": model, "classes": 2, "pixel_mean": 128, "pixel_std": 20},
            class_names=("空洞", "seepage"),
            framing=framing | {"nms_iou": 0.5},
            threshold=0.3,
            trained_on="simulated",
            imaging=PRESETS["interlayer"],
            image_size=(1005, 210),
        )
        torch.manual_seed(0)
        network = build_network(card.network)
        # Without true statistics the signal dies out, and any graph would give the same boxes.
        for module in network.modules():
            if isinstance(module, torch.nn.BatchNorm2d):
                module.momentum = 1
                # On SiLU's straight part, or a stronger scan would grow, with its rounding, in each layer.
                torch.nn.init.constant_(module.weight, 0.5)
                torch.nn.init.constant_(module.bias, 2)
        detect(network, card.framing, scan)
        save_model(folder / f"{name}.safetensors", network, card)
        export(folder / f"{name}.safetensors")
    return folder


@pytest.mark.parametrize("name", CASES)
def test_an_export_gives_the_same_detections(folder, scan, name):
    original, exported = (
        Detector.load(folder / f"{name}{suffix}", "cpu") for suffix in (".safetensors", ".onnx")
    )
    before, after = original.predict(scan, 0)[:5], exported.predict(scan, 0)[:5]
    assert exported.card == original.card
    assert len(before) == 5
    assert not np.allclose(before.scores, original.predict(255 - scan, 0).scores[:5], rtol=1e-3)
    np.testing.assert_allclose(after.boxes, before.boxes, atol=0.05)
    np.testing.assert_allclose(after.scores, before.scores, rtol=1e-3)
    assert sys.prefix.encode() not in (folder / f"{name}.onnx").read_bytes()


def test_predicting_from_an_export_needs_no_pytorch(folder, simulated_data, tmp_path):
    script = (
        "import sys, typer; from gpr_lightning.cli.predict import predict;"
        "app = typer.Typer(); app.command()(predict); app(sys.argv[1:], standalone_mode=False);"
        "assert 'torch' not in sys.modules"
    )
    arguments = [folder / "oem.onnx", simulated_data / "test", "--out", tmp_path]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert (tmp_path / "report.html").is_file()


def test_refusals(folder, scan, tmp_path):
    with pytest.raises(UserError, match="--image-size 300 210"):
        Detector.load(folder / "sesm.onnx").predict(scan[:, :300])
    with pytest.raises(UserError, match="--overwrite"):
        export(folder / "sesm.safetensors")
    (tmp_path / "cut.onnx").write_bytes((folder / "sesm.onnx").read_bytes()[:5000])
    with pytest.raises(UserError, match="damaged"):
        Detector.load(tmp_path / "cut.onnx")
