import subprocess
import sys

import numpy as np
import pytest
import torch

from gpr_lightning import Detector, UserError
from gpr_lightning.cli.expansion import expand
from gpr_lightning.cli.export import export
from gpr_lightning.data.images import read_image
from gpr_lightning.inference import compiled
from gpr_lightning.inference.detector import save_model
from gpr_lightning.inference.export import checked_graph
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.inference.pipeline import detect
from gpr_lightning.models.gpr_net import ResidualUnit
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
CASES = {
    "gpr_net": ({"family": "gpr_net"}, STRIP),
    "oem": (OEM_HWNET, STRIP),
    "sesm": (SESM_YOLO, {"kind": "letterbox", "size": 320}),
}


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
        Detector.load(folder / f"{name}{suffix}", "cpu", compiled=False)
        for suffix in (".safetensors", ".onnx")
    )
    before, after = original.predict(scan, 0)[:5], exported.predict(scan, 0)[:5]
    assert exported.card == original.card
    assert len(before) == 5
    assert not np.allclose(before.scores, original.predict(255 - scan, 0).scores[:5], rtol=1e-3)
    np.testing.assert_allclose(after.boxes, before.boxes, atol=0.05)
    np.testing.assert_allclose(after.scores, before.scores, rtol=1e-3)
    assert sys.prefix.encode() not in (folder / f"{name}.onnx").read_bytes()


@pytest.mark.parametrize("name", CASES)
def test_a_compiled_model_gives_the_same_detections(folder, scan, name, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    path = folder / f"{name}.safetensors"
    plain, quick = Detector.load(path, "cpu", compiled=False), Detector.load(path, "cpu")
    assert quick.runner.graph is not None
    # The last has a size that the letterbox model's graph does not take.
    images = [scan, 255 - scan, scan[:, ::-1], scan[:, :300]]
    together = quick.predict_images(images, 0)
    for image, found in [*zip(images, together, strict=True), (scan, quick.predict(scan, 0))]:
        expected = plain.predict(image, 0)[:5]
        np.testing.assert_allclose(found.boxes[:5], expected.boxes, atol=0.05)
        np.testing.assert_allclose(found.scores[:5], expected.scores, rtol=1e-3)


def compile_untrained(model):
    card = ModelCard(
        network={"model": model, "classes": 1},
        class_names=("void",),
        framing=STRIP | {"width": 64, "height": 64, "nms_iou": 0.5},
        threshold=0.3,
        trained_on="simulated",
    )
    return checked_graph(build_network(card.network).folded(), card, traced=True)


@pytest.mark.parametrize("experiment", ["attention_sesm", "blocks_sesm", "necks_sesm", "baselines_sesm"])
def test_every_yolo_of_a_table_compiles(experiment):
    models = [job.settings.model for job in expand([f"+experiment={experiment}"]).jobs]
    yolos = [model for model in models if model.family in compiled.COMPILED_FAMILIES]
    assert len(yolos) >= 6
    assert all(map(compile_untrained, yolos))


def test_a_network_that_does_not_compile_prints_nothing(monkeypatch, capfd):
    monkeypatch.setattr(ResidualUnit, "forward", lambda _, x: x.mT)  # which the quick exporter lacks
    with pytest.raises(UserError, match="cannot be exported"):
        compile_untrained({"family": "gpr_net"})
    assert capfd.readouterr() == ("", "")


def test_the_cache_is_private_and_bounded_and_mends_itself(folder, tmp_path, monkeypatch):
    monkeypatch.setenv(compiled.CACHE_VARIABLE, str(tmp_path))
    Detector.load(folder / "sesm.safetensors", "cpu")
    (graph,) = (tmp_path / "graphs").iterdir()
    whole = graph.read_bytes()
    assert graph.parent.stat().st_mode & 0o077 == 0

    graph.write_bytes(whole[:4_000_000] + bytes(100) + whole[4_000_100:])
    for name in ["notes.txt", *(f"{number:064x}-0.graph" for number in range(20))]:
        graph.with_name(name).touch()
    Detector.load(folder / "sesm.safetensors", "cpu")
    assert graph.read_bytes()[4_000_000:4_000_100] != bytes(100)
    assert len(list(graph.parent.glob("*.graph"))) == compiled.GRAPHS_KEPT
    assert graph.with_name("notes.txt").exists()

    monkeypatch.setenv(compiled.CACHE_VARIABLE, str(graph))  # no folder can be made there
    assert Detector.load(folder / "sesm.safetensors", "cpu").runner.graph is not None


@pytest.mark.parametrize("model", ["oem.onnx", "sesm.safetensors"])
def test_an_export_or_a_cached_model_needs_no_pytorch(folder, simulated_data, tmp_path, model):
    Detector.load(folder / model, "cpu")
    script = (
        "import sys, typer; from gpr_lightning.cli.predict import predict;"
        "app = typer.Typer(); app.command()(predict); app(sys.argv[1:], standalone_mode=False);"
        "assert 'torch' not in sys.modules"
    )
    arguments = [folder / model, simulated_data / "test", "--device", "cpu", "--out", tmp_path]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert (tmp_path / "report.html").is_file()


def test_refusals(folder, scan, tmp_path):
    with pytest.raises(UserError, match="--image-size 300 210"):
        Detector.load(folder / "sesm.onnx").predict(scan[:, :300])
    with pytest.raises(UserError, match="is an export"):
        expand([f"init={folder / 'sesm.onnx'}"])
    with pytest.raises(UserError, match="--overwrite"):
        export(folder / "sesm.safetensors")
    (tmp_path / "cut.onnx").write_bytes((folder / "sesm.onnx").read_bytes()[:5000])
    with pytest.raises(UserError, match="damaged"):
        Detector.load(tmp_path / "cut.onnx")
