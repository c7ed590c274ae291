"""What this machine offers, found without importing PyTorch."""

import os
import shutil
from pathlib import Path


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usable_threads() -> int:
    """`OMP_NUM_THREADS`, which PyTorch follows too, or else the cores."""
    stated = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(stated), 1) if stated.isdecimal() else usable_cores()


def has_bfloat16_cpu() -> bool:
    """Whether Linux lists an x86 processor's bfloat16 instructions."""
    listing = Path("/proc/cpuinfo")
    return listing.is_file() and "avx512_bf16" in listing.read_text()


def has_gpu_driver() -> bool:
    """NVIDIA's or AMD's. Without one, PyTorch need not be asked for a GPU."""
    return bool(shutil.which("nvidia-smi")) or any(
        Path(name).exists() for name in ("/dev/nvidiactl", "/dev/kfd")
    )
