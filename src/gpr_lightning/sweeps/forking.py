"""The launcher's end of `training.fork_server`."""

import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing import Pipe


class ForkServer:
    """Runs one worker at a time. It starts importing at once, while the launcher still reads the data."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._code: int | None = 0
        self._launch()

    def _launch(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-m", "gpr_lightning.training.fork_server", str(theirs.fileno())],
                env=self._environment,
                pass_fds=[theirs.fileno()],
            )

    def start(self, arguments: list[str]) -> None:
        if self._server.poll() is not None:
            self._launch()
        self._code = None
        self._connection.send(arguments)

    def close(self) -> None:
        self._server.kill()
        self._server.wait()
        self._connection.close()

    # The rest is `subprocess.Popen`'s interface to the latest worker.

    def wait(self, timeout: float | None = None) -> int:
        if self._code is None:
            if not self._connection.poll(timeout):
                raise subprocess.TimeoutExpired("worker", timeout or 0)
            try:
                self._code = self._connection.recv()
            except (EOFError, ConnectionError):  # the server was killed, and its worker ends with it
                self._code = self._server.wait()
        return self._code

    def send_signal(self, number: int) -> None:
        with suppress(ConnectionError):
            self._connection.send(number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)
