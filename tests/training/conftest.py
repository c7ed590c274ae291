import time

import psutil
import pytest


@pytest.fixture(scope="session")
def all_end():
    """Checks that processes end by themselves."""

    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def check(processes, seconds=60):
        deadline = time.monotonic() + seconds
        while any(map(running, processes)) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert not any(map(running, processes))

    return check
