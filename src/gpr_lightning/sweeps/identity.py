"""What makes two jobs the same, and the claim that keeps other jobs out of a folder."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gpr_lightning.errors import UserError
from gpr_lightning.files import PARTIAL_SUFFIX, read_json, write_json
from gpr_lightning.settings.run import RunSettings
from gpr_lightning.training.job import FORMAT_VERSION, JobFolder

CLAIM_FILE = "identity.json"
LOCK_FILE = ".lock"


def job_identity(settings: RunSettings, data: Any) -> dict[str, Any]:
    """Everything that decides a job's result. Files count by content, and the machine does not count.

    Defaults are left out, so that a setting added by a later release does not orphan finished work.
    """
    identity = settings.model_dump(
        mode="json", include={"model", "recipe", "budget", "seed"}, exclude_defaults=True
    )
    identity |= {"data": data, "precision": settings.trainer.precision}
    if settings.init:
        with settings.init.open("rb") as model:
            identity["init"] = hashlib.file_digest(model, "sha256").hexdigest()
    return identity


def default_folder(name: str, settings: RunSettings, identity: dict[str, Any]) -> Path:
    data = settings.data
    data_name = re.sub(r"[^\w-]+", "_", data.root.resolve().stem)[:40] if data.root else data.scene
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:8]
    return Path("runs") / f"{name}-{data_name}-{settings.budget.name}-{digest}"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep a second launch out of `folder`, which must be ours or empty. The lock dies with the process."""
    if folder.exists() and not (folder / CLAIM_FILE).exists():
        ours = {LOCK_FILE, CLAIM_FILE + PARTIAL_SUFFIX}
        if not folder.is_dir() or any(entry.name not in ours for entry in folder.iterdir()):
            raise UserError(f"{folder} already holds other files. Give out= a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK_FILE)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"Another launch is working in {folder}. Wait for it, or choose another out=."
        ) from None
    try:
        yield
    finally:
        lock.release()


def claim(folder: Path, identity: dict[str, Any], *, in_use: bool = False) -> None:
    """Mark `folder` as belonging to `identity`, unless that would overwrite other work."""
    marker = folder / CLAIM_FILE
    if marker.exists():
        stored = read_json(marker)
        if stored["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"{folder} was written by a newer gpr-lightning. Upgrade, or choose another out=."
            )
        changed = _differences(stored["identity"], identity)
        if not changed:
            return
        if in_use or _holds_work(folder):
            held = f"work that differs in: {', '.join(changed[:5])}"
            if _is_one_run(stored["identity"]) != _is_one_run(identity):
                held = "a sweep or search, not one run" if _is_one_run(identity) else "one run, not a sweep"
            raise UserError(
                f"{folder} holds {held}. Choose another out=, or delete that folder to start again."
            )
    write_json(marker, {"format_version": FORMAT_VERSION, "identity": identity})


def _is_one_run(identity: dict[str, Any]) -> bool:
    return isinstance(identity.get("seed"), int)


def _holds_work(folder: Path) -> bool:
    jobs = [JobFolder(marker.parent) for marker in folder.rglob(CLAIM_FILE)]
    return any(folder.glob("*/proposal.json")) or any(
        job.metrics.exists() or job.model.exists() or job.resume_state.exists() for job in jobs
    )


def _differences(old: Any, new: Any, path: str = "") -> list[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [path]
    keys = dict.fromkeys([*old, *new])
    return [
        name for key in keys for name in _differences(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
    ]
