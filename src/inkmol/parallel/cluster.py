"""An executor on a Dask cluster.

Each Dask thread supervises a `WorkerProcess`, as on one machine. Tasks do not run in the thread itself,
because a thread cannot be killed on a timeout, and a crash would count against all tasks of its Dask worker.
"""

import multiprocessing
import threading
import time
import uuid
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from distributed import Client, Future, KilledWorker
from distributed.client import FutureCancelledError
from distributed.comm import get_address_host_port

from inkmol.parallel.executor import StateFactory, Task, TaskFailure
from inkmol.parallel.process import WorkerProcess, check_state_name

QUEUED_TASKS_PER_THREAD = 16
THREAD_COUNT_REFRESH_SECONDS = 2  # Dask workers can join and leave at any time
SCHEDULER_LOST_MESSAGE = "the Dask scheduler was lost, or it cancelled the tasks"

# Used on Dask workers: maps a thread ID to the executor ID of its latest task and to its worker process.
_processes_by_thread: dict[int, tuple[str, WorkerProcess]] = {}


@dataclass(frozen=True, repr=False)
class _WorkerConfig:
    executor_id: str
    state_factory: StateFactory
    timeout: float | None
    state_name: str


class DaskExecutor:
    """Runs tasks on the cluster whose scheduler is at `address`, with a `timeout` in seconds for each.

    The constructor also creates the state locally, without a GPU, so that an invalid model raises
    ValueError before any task starts. An unreachable scheduler raises ValueError too.
    """

    def __init__(self, state_factory: StateFactory, address: str, timeout: float | None) -> None:
        self.state_name = state_factory(gpu=False).name
        self._config = _WorkerConfig(uuid.uuid4().hex, state_factory, timeout, self.state_name)
        try:
            get_address_host_port(address)  # given a malformed address, Client fails and hangs on closing
            self._client = Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ValueError(f"cannot connect to the Dask scheduler at {address}: {error}") from error
        self._thread_count, self._next_refresh_time = 0, 0.0
        self._last_upload: tuple[bytes, Future] | None = None

    def get_queue_capacity(self) -> int:
        """Return how many tasks should be pending to keep every worker busy."""
        if time.monotonic() > self._next_refresh_time:
            self._thread_count = sum(self._get_client().nthreads().values())
            self._next_refresh_time = time.monotonic() + THREAD_COUNT_REFRESH_SECONDS
        return QUEUED_TASKS_PER_THREAD * max(1, self._thread_count)

    def submit(self, task: Task, data: bytes | None) -> Callable[[], Any]:
        """Queue `task` with its `data`, and return a function that waits for its result."""
        data_future = None if data is None else self._upload_data(data)
        future = self._get_client().submit(_run_task, self._config, task, data_future, pure=False)
        return partial(_wait_for_result, future)

    def close(self) -> None:
        """Stop the worker processes and discard the pending tasks."""
        with suppress(OSError):  # the scheduler may already be unreachable
            if self._client.status == "running":
                self._client.run(_close_processes, self._config.executor_id, on_error="ignore")
        self._client.close()

    def _get_client(self) -> Client:
        """Raise ConnectionError if disconnected: Dask's own errors then vary by method and by version."""
        if self._client.status != "running":
            raise ConnectionError(SCHEDULER_LOST_MESSAGE)
        return self._client

    def _upload_data(self, data: bytes) -> Future:
        """Upload `data` as a task's result, which Dask can recompute; scattered data dies with its worker."""
        upload = self._last_upload
        if upload is None or upload[0] is not data:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # "Sending large graph"
                upload = self._last_upload = data, self._get_client().submit(bytes, data, pure=False)
        return upload[1]


def _wait_for_result(future: Future) -> Any:
    try:
        return future.result()
    except KilledWorker:
        return TaskFailure("several Dask workers died while processing this input")
    except FutureCancelledError as error:
        raise ConnectionError(SCHEDULER_LOST_MESSAGE) from error


def _run_task(config: _WorkerConfig, task: Task, data: bytes | None) -> Any:
    """Run `task` in the worker process of the current Dask thread."""
    multiprocessing.current_process().daemon = False  # Dask workers are daemons, which cannot have children
    executor_id, process = _processes_by_thread.get(threading.get_ident(), ("", None))
    if process is None or executor_id != config.executor_id:
        if process is not None:
            process.close()
        process = WorkerProcess(config.state_factory, config.timeout)
        _processes_by_thread[threading.get_ident()] = config.executor_id, process
    check_state_name(config.state_name, process.wait_until_ready())
    return process.run(task, data)


def _close_processes(executor_id: str) -> None:
    for owner_id, process in list(_processes_by_thread.values()):
        if owner_id == executor_id:
            process.close()
