#!/usr/bin/env python3
"""Run `inkmol read` and report the peak memory of its main process and of each worker. Linux only.

Every argument is passed to `inkmol read`. Its standard output is discarded.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

POLL_INTERVAL_S = 0.05


def iter_worker_pids(parent_pid: int) -> Iterator[int]:
    for process_directory in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # the process has exited
            stat_fields = (process_directory / "stat").read_bytes().rpartition(b")")[2].split()
            is_child = int(stat_fields[1]) == parent_pid
            if is_child and b"spawn_main" in (process_directory / "cmdline").read_bytes():
                yield int(process_directory.name)


def read_peak_memory_mb(pid: int) -> float:
    """Return the kernel's high-water mark, which includes peaks between polls, or 0 if `pid` has exited."""
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024 / 1e6
    return 0.0


def main() -> int:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(f"usage: {sys.argv[0]} INPUT... [OPTIONS]\n\n{__doc__}")
        return 0
    command = [sys.executable, "-m", "inkmol", "read", *sys.argv[1:]]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        peaks_mb = {process.pid: 0.0}
        while process.poll() is None:
            for pid in (process.pid, *iter_worker_pids(process.pid)):
                peaks_mb[pid] = max(peaks_mb.get(pid, 0.0), read_peak_memory_mb(pid))
            time.sleep(POLL_INTERVAL_S)
    for index, peak_mb in enumerate(peaks_mb.values()):
        print(f"{f'worker {index}' if index else 'main':<10}{peak_mb:6.0f} MB")
    return process.returncode


if __name__ == "__main__":
    sys.exit(main())
