import subprocess
import sys
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
import torch

from gpr_lightning import Detector, UserError
from gpr_lightning.cli.expansion import expand
from gpr_lightning.cli.export import export
from gpr_lightning.data.images import read_image
from gpr_lightning.inference import compiled, graph_cache
from gpr_lightning.inference.bfloat16_runner import Bfloat16Runner
from gpr_lightning.inference.detector import save_model
from gpr_lightning.inference.export import checked_graph
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.inference.onnx_runner import OnnxRunner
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


needs_openvino = pytest.mark.skipif(not find_spec("openvino"), reason="OpenVINO is only for x86 Linux")


@pytest.fixture(scope="module")
def scan(simulated_data):
    return read_image(min(simulated_data.rglob("*.png")))


def lively_network(card, scan):
    """Without true statistics the signal dies out, and any graph would give the same boxes."""
    torch.manual_seed(0)
    network = build_network(card.network)
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
            # On SiLU's straight part, or a stronger scan would grow, with its rounding, in each layer.
            torch.nn.init.constant_(module.weight, 0.5)
            torch.nn.init.constant_(module.bias, 2)
    detect(network, card.framing, scan)
    return network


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
        save_model(folder / f"{name}.safetensors", lively_network(card, scan), card)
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
    plain, quick = Detector.load(path, "cpu", compiled=False), Detector.load(path, "cpu", float32=True)
    assert quick.runner.graph is not None
    # The last has a size that the letterbox model's graph does not take.
    images = [scan, 255 - scan, scan[:, ::-1], scan[:, :300]]
    together = quick.predict_images(images, 0)
    for image, found in [*zip(images, together, strict=True), (scan, quick.predict(scan, 0))]:
        expected = plain.predict(image, 0)[:5]
        np.testing.assert_allclose(found.boxes[:5], expected.boxes, atol=0.05)
        np.testing.assert_allclose(found.scores[:5], expected.scores, rtol=1e-3)


@needs_openvino
@pytest.mark.parametrize("name", CASES)
def test_bfloat16_gives_each_tile_its_own_boxes_however_tiles_are_grouped(folder, scan, name, monkeypatch):
    """A CPU that lacks bfloat16 runs the same code in float32."""
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(compiled, "has_bfloat16_cpu", lambda: True)
    plain, quick = (
        Detector.load(folder / f"{name}.safetensors", "cpu", compiled=way).runner for way in (False, True)
    )
    assert isinstance(quick.graph, Bfloat16Runner)
    height, width = quick.graph.frame
    tiles = np.stack([np.roll(scan, 47 * number, 1)[None, :height, :width] for number in range(21)])
    # Batches are started before earlier ones are read, as along a survey.
    for batches in ([tiles[:1]], [tiles[:7]], [tiles[:6], tiles[6:]]):
        started = [quick(batch) for batch in batches]
        assert_each_tile_has_its_own_boxes(chain(*started), plain(np.concatenate(batches)))


def assert_each_tile_has_its_own_boxes(outputs, true_outputs):
    """Loosely, as untrained weights magnify rounding. test_bfloat16.py has trained ones."""
    boxes, true_boxes = (np.stack([boxes for boxes, _ in pairs]) for pairs in (outputs, true_outputs))
    distances = np.median(abs(boxes[:, None] - true_boxes), axis=(2, 3))
    assert distances.argmin(axis=1).tolist() == list(range(len(true_boxes)))
    assert np.median(distances.diagonal()) < 1


def compile_untrained(model, scan):
    card = ModelCard(
        network={"model": model, "classes": 1, "pixel_mean": 128, "pixel_std": 20},
        class_names=("void",),
        framing=STRIP | {"width": 64, "height": 64, "nms_iou": 0.5},
        threshold=0.3,
        trained_on="simulated",
    )
    return checked_graph(lively_network(card, scan).folded(), card, traced=True)


@pytest.mark.parametrize("experiment", ["attention_sesm", "blocks_sesm", "necks_sesm", "baselines_sesm"])
def test_every_yolo_of_a_table_compiles(experiment, scan):
    models = [job.settings.model for job in expand([f"+experiment={experiment}"]).jobs]
    yolos = [model for model in models if model.family in compiled.COMPILED_FAMILIES]
    assert len(yolos) >= 6
    graphs = [compile_untrained(model, scan) for model in yolos]
    tiles = np.stack([scan[None, 20:84, left : left + 64] for left in range(0, 900, 45)])
    for graph in graphs if find_spec("openvino") else ():
        plain, quick = OnnxRunner(graph, Path("graph")), Bfloat16Runner(graph)
        assert (quick.stride, quick.nms_free) == (plain.stride, plain.nms_free)
        assert_each_tile_has_its_own_boxes(quick(tiles), plain(tiles))


def test_a_network_that_does_not_compile_prints_nothing(scan, monkeypatch, capfd):
    monkeypatch.setattr(ResidualUnit, "forward", lambda _, x: x.mT)  # which the quick exporter lacks
    with pytest.raises(UserError, match="cannot be exported"):
        compile_untrained({"family": "gpr_net"}, scan)
    assert capfd.readouterr() == ("", "")


def test_the_cache_is_private_and_bounded_and_mends_itself(folder, tmp_path, monkeypatch):
    monkeypatch.setenv(graph_cache.CACHE_VARIABLE, str(tmp_path))
    (tmp_path / "graphs").mkdir(0o755)
    Detector.load(folder / "sesm.safetensors", "cpu", float32=True)
    (graph,) = (tmp_path / "graphs").iterdir()
    whole = graph.read_bytes()
    assert graph.parent.stat().st_mode & 0o077 == 0

    graph.write_bytes(whole[:4_000_000] + bytes(100) + whole[4_000_100:])
    for name in ["notes.txt", *(f"{number:064x}-0.graph" for number in range(20))]:
        graph.with_name(name).touch()
    Detector.load(folder / "sesm.safetensors", "cpu", float32=True)
    assert graph.read_bytes()[4_000_000:4_000_100] != bytes(100)
    assert len(list(graph.parent.glob("*.graph"))) == graph_cache.GRAPHS_KEPT
    assert graph.with_name("notes.txt").exists()

    monkeypatch.setenv(graph_cache.CACHE_VARIABLE, str(graph))  # no folder can be made there
    assert Detector.load(folder / "sesm.safetensors", "cpu", float32=True).runner.graph is not None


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
