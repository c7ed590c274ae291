import os

import pytest
import torch
import wandb

from gpr_lightning.cli.expansion import expand
from gpr_lightning.errors import UserError
from gpr_lightning.training.checkpoints import SafeCheckpointIO
from gpr_lightning.training.hardware import choose_hardware
from gpr_lightning.training.wandb_run import WandbRun
from gpr_lightning.training.worker import explain


def test_a_checkpoint_never_runs_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    torch.save({"record": MakesAFolder()}, tmp_path / "resume.ckpt")
    with pytest.raises(UserError, match="damaged"):
        SafeCheckpointIO().load_checkpoint(tmp_path / "resume.ckpt", weights_only=False)
    assert not (tmp_path / "made").exists()


def test_a_wandb_failure_is_only_a_warning(monkeypatch, tmp_path, capsys):
    from types import SimpleNamespace

    def refuse(**_):
        raise wandb.Error("no service")

    monkeypatch.setattr(wandb, "init", refuse)
    run = WandbRun(SimpleNamespace(dataset=SimpleNamespace(simulated=True)))
    run.start(expand([]).jobs[0].settings, tmp_path, "variant", None)
    run.log_results({})
    run.finish(failed=False)
    assert "goes on without it: no service" in capsys.readouterr().err


def test_running_out_of_memory_is_explained():
    with pytest.raises(RuntimeError) as raised:
        torch.empty(2**60, dtype=torch.uint8)
    assert explain(raised.value).startswith("Out of memory")


@pytest.mark.parametrize(("has_bfloat16", "precision"), [(True, "bf16-mixed"), (False, "16-mixed")])
def test_a_gpu_is_used_when_present(monkeypatch, has_bfloat16, precision):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bfloat16)
    hardware = choose_hardware(expand([]).jobs[0].settings.trainer)
    assert (hardware.accelerator, hardware.precision) == ("cuda", precision)
    with pytest.raises(UserError, match="sees 1"):
        choose_hardware(expand(["trainer.devices=2"]).jobs[0].settings.trainer)
