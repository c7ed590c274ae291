import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds the public datasets."""
    folder = os.environ.get("GPR_TEST_DATA")
    if not folder:
        pytest.skip("GPR_TEST_DATA is not set")
    return Path(folder).resolve()
