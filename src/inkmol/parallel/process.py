"""A supervised worker process, which is restarted after a crash, a timeout or excessive memory use."""

import gc
import math
import multiprocessing
import os
import signal
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from inkmol.parallel.executor import StateFactory, Task, TaskFailure, WorkerState, create_worker_state
from inkmol.parallel.launch import launch_process
from inkmol.parallel.resources import measure_resident_bytes, retain_freed_memory

MAX_ATTEMPTS = 2  # a crash can be transient: a lack of memory, or a signal from another process
# Resident memory beyond that of the loaded state. A limit on address space would break GPU runtimes, which
# reserve far more than they use, and under it PDFium omits the images that it cannot allocate.
MAX_TASK_MEMORY_BYTES = 4_000_000_000
POLL_INTERVAL_SECONDS = 0.05
_LIFECYCLE_LOCK = threading.Lock()  # `Process.start` reaps finished children, which races with `join`


class WorkerProcess:
    """Runs one task at a time in a child process, with a `timeout` in seconds for each.

    `imports_main` is as for `launch_process`. Only `close` is thread-safe. Each reply of the child is a pair
    (result, exception).
    """

    def __init__(
        self, state_factory: StateFactory, timeout: float | None, *, imports_main: bool = True
    ) -> None:
        self._state_factory, self._timeout, self._imports_main = state_factory, timeout, imports_main
        self._process: BaseProcess | None = None
        self._connection: Connection
        self._state_name = ""  # reported by the first child; a restarted one must report the same
        self._is_ready = self._is_closed = False
        self._state_bytes = 0
        self._cached_data: bytes | None = None  # the data of the last task, which the child retains

    def start_child(self) -> None:
        """Start the child unless it is running, without waiting for it to create its state."""
        with _LIFECYCLE_LOCK:
            if self._is_closed:
                raise ChildProcessError("the worker process is closed")
            if self._process is not None:
                return
            self._connection, child_end = multiprocessing.Pipe()
            with child_end:
                arguments = (child_end, self._state_factory)
                process = launch_process(_serve_tasks, *arguments, imports_main=self._imports_main)
            self._process, self._is_ready, self._cached_data = process, False, None

    def wait_until_ready(self) -> str:
        """Return the name of the child's state once it exists. Re-raise the state factory's error."""
        self.start_child()
        if not self._is_ready:
            try:
                state_name = _unpack_reply(*self._connection.recv())
            except (EOFError, ConnectionError) as error:
                raise ChildProcessError(f"a worker failed to start ({self._kill_child()})") from error
            check_state_name(self._state_name or state_name, state_name)
            self._state_name, self._is_ready, self._state_bytes = state_name, True, self._measure_memory()
        return self._state_name

    def run(self, task: Task, data: bytes | None) -> Any:
        """Return the result of `task` on `data`, or a `TaskFailure` past a limit or MAX_ATTEMPTS crashes."""
        for _ in range(MAX_ATTEMPTS):
            self.wait_until_ready()
            is_cached = data is self._cached_data
            try:
                self._connection.send((task, is_cached, None if is_cached else data))
                self._cached_data = data
                if exceeded_limit := self._wait_for_reply():
                    self._kill_child()
                    return TaskFailure(f"processing exceeded the {exceeded_limit}")
                reply = self._connection.recv()
            except (EOFError, OSError):
                exit_reason = self._kill_child()
            else:
                return _unpack_reply(*reply)
        return TaskFailure(f"the worker process crashed ({exit_reason})")

    def close(self) -> None:
        """Kill the child, and prevent a restart."""
        with _LIFECYCLE_LOCK:
            self._is_closed = True
            if self._process is not None:
                self._process.kill()
                self._process.join()

    def _wait_for_reply(self) -> str:
        """Return "" once the child has replied, or the description of the limit that it exceeds first."""
        deadline = time.monotonic() + (self._timeout or math.inf)
        while not self._connection.poll(min(POLL_INTERVAL_SECONDS, self._timeout or math.inf)):
            if time.monotonic() >= deadline:
                return f"time limit of {self._timeout:g} s"
            if self._measure_memory() - self._state_bytes > MAX_TASK_MEMORY_BYTES:
                return f"memory limit of {MAX_TASK_MEMORY_BYTES / 10**9:g} GB"
        return ""

    def _measure_memory(self) -> int:
        return measure_resident_bytes(self._process.pid) if self._process else 0

    def _kill_child(self) -> str:
        """Kill the child if it is still running, and return a description of its exit status."""
        with _LIFECYCLE_LOCK:
            process, self._process = self._process, None
            assert process is not None
            process.kill()
            process.join()
        self._connection.close()
        if (code := process.exitcode or 0) >= 0:
            return f"exit code {code}"
        return "killed, possibly out of memory" if code == -9 else str(signal.strsignal(-code)).lower()


def check_state_name(expected: str, actual: str) -> None:
    """Raise ValueError if a worker's `actual` state name is not `expected`, as when a model was replaced."""
    if actual != expected:
        raise ValueError(f"a worker loaded {actual}, but {expected} was expected")


def _unpack_reply(result: Any, error: Exception | None) -> Any:
    if error is not None:
        raise error
    return result


def _serve_tasks(connection: Connection, state_factory: StateFactory) -> None:
    """Run the child's main loop: create the state, report its name, and run tasks until the pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    retain_freed_memory()
    with suppress(EOFError, ConnectionError):
        try:
            state = create_worker_state(state_factory, 1)
        except (ValueError, OSError) as error:
            connection.send((None, error))
            return
        gc.freeze()  # the modules and the state live until exit, so the collector need not scan them
        connection.send((state.name, None))
        cached_data = None
        while True:
            cached_data = _run_next_task(connection, state, cached_data)


def _run_next_task(connection: Connection, state: WorkerState, cached_data: bytes | None) -> bytes | None:
    """Receive and run one task, and return its data. The task and its result are freed on return."""
    task, is_cached, received_data = connection.recv()
    data = cached_data if is_cached else received_data
    try:
        result = task.run(state, data)
    except Exception as error:
        connection.send((None, error))
    else:
        connection.send((result, None))
    return data


def _exit_with_parent() -> None:
    """Exit when the parent does, so that a child blocked in a task cannot outlive a killed parent."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
