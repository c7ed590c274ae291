import os
import subprocess
import sys
from pathlib import Path

import pytest

from gpr_lightning.simulation.dataset import write_dataset


@pytest.fixture(scope="session", autouse=True)
def _cache_apart(tmp_path_factory):
    os.environ["GPR_LIGHTNING_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds the public datasets."""
    folder = os.environ.get("GPR_TEST_DATA")
    if not folder:
        pytest.skip("GPR_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def simulated_data(tmp_path_factory):
    """Twenty simulated scans: 14 to train on, 3 to validate and 3 to test."""
    folder = tmp_path_factory.mktemp("simulated")
    write_dataset(folder, "interlayer", images=20)
    return folder


@pytest.fixture(scope="session")
def command():
    """Runs the program as a user would, and checks its exit code."""

    def run(*arguments, code=0, **options):
        line = [sys.executable, "-m", "gpr_lightning", *map(str, arguments)]
        result = subprocess.run(line, capture_output=True, text=True, timeout=600, **options)
        assert result.returncode == code, result.stdout + result.stderr
        return result

    return run
