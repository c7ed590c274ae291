"""Imports the training code once, and forks a worker for each job: `python -m ...fork_server DESCRIPTOR`.

Importing Lightning takes seconds, which every job of a sweep would otherwise pay. Over the connection come a
worker's arguments, and then any signals for it. Its exit code goes back.
"""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

from gpr_lightning.training import worker
from gpr_lightning.training.job import JobFolder


def serve(connection: Connection) -> list[str]:
    """Returns only in a forked process, with that worker's arguments. Raises once the launcher is gone."""
    os.environ[worker.LAUNCHER_VARIABLE] = str(os.getpid())
    gc.disable()  # imports leave no garbage, so looking for it only slows them
    with suppress(Exception):  # the worker meets the same fault, and reports it
        import_module("gpr_lightning.training.fit")
    gc.freeze()
    gc.enable()
    while True:
        arguments = connection.recv()
        if not isinstance(arguments, list):  # a signal that came too late
            continue
        if not (child := os.fork()):
            connection.close()
            return arguments
        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            if connection.poll(0.02):
                os.kill(child, connection.recv())
        connection.send(os.waitstatus_to_exitcode(ended[1]))


def _needs_fresh_process(folder: str) -> bool:
    """CUDA does not survive a fork, and Lightning starts further ranks by repeating the command."""
    trainer, torch = JobFolder(Path(folder)).read_settings().trainer, sys.modules.get("torch")
    return trainer.devices > 1 or not torch or torch.cuda.device_count() > 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        job = serve(Connection(int(sys.argv[1])))
    except (EOFError, ConnectionError):
        os._exit(0)  # a running worker ends with its parent
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if _needs_fresh_process(job[0]):
        os.execv(sys.executable, [*worker.COMMAND, *job])
    sys.exit(worker.main(*job))
