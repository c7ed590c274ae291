"""A private folder of the graphs that were made from model files. Any of them can be made again."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from gpr_lightning.files import replacing

CACHE_VARIABLE = "GPR_LIGHTNING_CACHE"
GRAPHS_KEPT = 16
CHECKSUM_BYTES = hashlib.sha256().digest_size


def cached_graph(source: bytes, purpose: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gave before for this `source` and `purpose`, or else what it gives now."""
    key = hashlib.sha256(source)
    key.update(purpose.encode())
    folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("gpr-lightning")) / "graphs"
    path = folder / f"{key.hexdigest()}-{version('gpr-lightning')}.graph"
    with suppress(OSError):
        entry = path.read_bytes()
        if entry == _with_checksum(content := entry[CHECKSUM_BYTES:]):
            return content
    content = make()
    with suppress(OSError):  # without a cache, the graph is made each time
        _store(_with_checksum(content), path)
    return content


def _with_checksum(content: bytes) -> bytes:
    """Damaged weights would still load."""
    return hashlib.sha256(content).digest() + content


def _store(content: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.parent.chmod(0o700)  # a graph holds the weights
    own = path.with_suffix(f".{os.getpid()}")  # another process may be storing the same one
    with replacing(own) as stream:
        stream.write(content)
    own.replace(path)
    graphs = path.parent.glob(f"{'[0-9a-f]' * 64}-*")
    for old in sorted(graphs, key=lambda graph: graph.stat().st_mtime)[:-GRAPHS_KEPT]:
        old.unlink()
