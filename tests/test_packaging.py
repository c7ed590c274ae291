import tomllib
from pathlib import Path

import pytest

from gpr_lightning.errors import UserError, require_extra

ROOT = Path(__file__).parents[1]


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    source = ROOT / "src"
    found = {".".join(path.parent.relative_to(source).parts) for path in source.rglob("*.py")}
    assert set(listed) == found | {"gpr_lightning.conf"}


def test_a_missing_extra_is_named():
    require_extra("onnx", "json")
    with pytest.raises(UserError, match=r"no_such_module.*\[onnx\]"):
        require_extra("onnx", "json", "no_such_module")
