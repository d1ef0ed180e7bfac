"""Measures the cores that this process may use, and manages the memory of a worker."""

import ctypes
import math
import os
import sys
from contextlib import suppress
from pathlib import Path

CGROUP_ROOT, CGROUP_MEMBERSHIP_PATH = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
SINGLE_THREADED_BLAS = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # parameters of `mallopt` in glibc
MAX_RETAINED_BYTES, MAX_HEAP_BLOCK_BYTES = 256 * 2**20, 32 * 2**20


def count_available_cores() -> int:
    """Return the number of cores of this process, limited by the CPU quota of its container or service."""
    core_counts = [os.process_cpu_count() or 1]
    directories = {CGROUP_ROOT, CGROUP_ROOT / "cpu"}  # cgroups version 2 and 1
    with suppress(OSError):
        for line in CGROUP_MEMBERSHIP_PATH.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group, root = Path(path.lstrip("/")), CGROUP_ROOT / "cpu" if controllers else CGROUP_ROOT
                directories |= {root / ancestor for ancestor in (group, *group.parents)}
    for directory in directories:
        for names in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:
            with suppress(OSError, ValueError):  # without a limit, the quota is "max" or -1
                quota, period = map(int, " ".join((directory / name).read_text() for name in names).split())
                core_counts += [math.ceil(quota / period)] if quota > 0 else []
    return min(core_counts)


def measure_resident_bytes(process_id: int | None) -> int:
    """Return the resident memory of the process with `process_id`, or 0 if it has exited."""
    import psutil  # a single image needs no worker, and should not wait for this import

    try:
        return int(psutil.Process(process_id).memory_info().rss)
    except psutil.Error:
        return 0


def retain_freed_memory() -> None:
    """Make glibc reuse large freed blocks. It would unmap each array of a page, and fault in the next."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_MMAP_THRESHOLD, MAX_HEAP_BLOCK_BYTES)
        mallopt(M_TRIM_THRESHOLD, MAX_RETAINED_BYTES)
