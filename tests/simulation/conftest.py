import pytest

from gpr_lightning.simulation.dataset import SCENES, simulate_scan


@pytest.fixture(scope="session")
def scans():
    """Eighty scans of each scene."""
    return {scene: [simulate_scan(scene, 0, index) for index in range(80)] for scene in SCENES}
