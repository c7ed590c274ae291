import os
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from gpr_lightning.cli.expansion import expand
from gpr_lightning.errors import UserError
from gpr_lightning.inference.detector import Detector, save_model
from gpr_lightning.inference.model_card import ModelCard, read_card
from gpr_lightning.models import plugins
from gpr_lightning.models.network import build_network, count_parameters
from gpr_lightning.settings.baselines import PluginSettings
from gpr_lightning.settings.framing import LetterboxFraming
from gpr_lightning.settings.model import NetworkSpec

EXAMPLES = Path(__file__).parents[2] / "examples"
PLUGIN = str(EXAMPLES / "my_networks.py")


def test_every_row_of_the_example_is_another_network(monkeypatch):
    monkeypatch.setenv(plugins.VARIABLE, PLUGIN)
    jobs = expand(["+experiment=my_ideas"], config_dir=EXAMPLES).jobs
    networks = [build_network(NetworkSpec(model=job.settings.model, classes=2)) for job in jobs]
    assert len({count_parameters(network) for network in networks}) == 5
    pixels = torch.zeros(2, 1, 64, 64, dtype=torch.uint8)
    assert [network.candidates(pixels)[0].shape[1] for network in networks] == [84, 84, 84, 84, 64]


def test_the_example_network_trains_from_the_command_line_and_loads(
    command, simulated_data, tmp_path, monkeypatch
):
    monkeypatch.setenv(plugins.VARIABLE, PLUGIN)
    command(
        "--config-dir", EXAMPLES, "model=tiny", "model.options.width=8", f"data.root={simulated_data}",
        "budget=smoke", "wandb.mode=disabled", "figures=false", f"out={tmp_path}",
    )  # fmt: skip
    assert read_card(tmp_path / "model.safetensors").network.model.options == {"width": 8}
    detector = Detector.load(tmp_path / "model.safetensors")
    assert detector.predict(np.full((200, 300), 128, np.uint8), threshold=0).boxes.shape[1] == 4


def test_a_model_file_cannot_cause_an_import(tmp_path, monkeypatch):
    (tmp_path / "named_by_the_file.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(plugins.VARIABLE, raising=False)
    card = ModelCard(
        network=NetworkSpec(model=PluginSettings(family="plugin", name="named_by_the_file"), classes=1),
        class_names=("void",), framing=LetterboxFraming(size=64, nms_iou=0.5),
        threshold=0.5, trained_on="real",
    )  # fmt: skip
    save_model(tmp_path / "model.safetensors", torch.nn.Linear(1, 1), card)
    with pytest.raises(UserError, match=f"network 'named_by_the_file'.*Set {plugins.VARIABLE}"):
        Detector.load(tmp_path / "model.safetensors")
    assert "named_by_the_file" not in sys.modules


def test_a_missing_plugin_file_is_named(monkeypatch):
    monkeypatch.setenv(plugins.VARIABLE, os.pathsep.join([PLUGIN, "absent.py"]))
    with pytest.raises(UserError, match=r"absent\.py, which is no Python file"):
        plugins.networks["tiny"]
