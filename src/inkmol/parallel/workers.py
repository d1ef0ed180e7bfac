"""An executor with a pool of local worker processes."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import partial
from queue import SimpleQueue
from typing import Any

from inkmol.parallel.executor import StateFactory, Task
from inkmol.parallel.launch import is_fork_safe
from inkmol.parallel.process import WorkerProcess, check_state_name
from inkmol.parallel.resources import count_available_cores

DEFAULT_TIMEOUT_SECONDS = 300.0
QUEUED_TASKS_PER_WORKER = 64  # enough that one slow task leaves no worker idle; bounds the memory
MIN_FORKED_WORKERS = 4  # one that starts on demand must be spawned, and so repeats the imports


def resolve_worker_count(jobs: int | None) -> int:
    """Return `jobs` limited to the cores of this process, or if None, as many as its CPU quota allows."""
    return min(jobs, os.process_cpu_count() or 1) if jobs else count_available_cores()


class WorkerPool:
    """Runs tasks in up to `worker_count` single-threaded processes, with a `timeout` in seconds for each.

    The constructor starts at least `initial_worker_count` processes, and the others on demand. It waits for
    the first to create its state, so that an invalid model raises ValueError before any task starts.
    """

    def __init__(
        self,
        state_factory: StateFactory,
        worker_count: int,
        timeout: float | None = DEFAULT_TIMEOUT_SECONDS,
        initial_worker_count: int = 1,
    ) -> None:
        self._processes = [WorkerProcess(state_factory, timeout) for _ in range(worker_count)]
        self._queue: SimpleQueue[tuple[Future[Any], Task, bytes | None] | None] = SimpleQueue()
        self._lock = threading.Lock()
        self._pending_count = self._thread_count = 0
        self._is_closed = False
        initial_worker_count = max(initial_worker_count, MIN_FORKED_WORKERS if is_fork_safe() else 1)
        try:
            for process in self._processes[:initial_worker_count]:
                process.start_child()
            self.state_name = self._processes[0].wait_until_ready()
        except BaseException:
            self.close()
            raise

    def get_queue_capacity(self) -> int:
        """Return how many tasks should be pending to keep every worker busy."""
        return QUEUED_TASKS_PER_WORKER * len(self._processes)

    def submit(self, task: Task, data: bytes | None) -> Callable[[], Any]:
        """Queue `task` with its `data`, and return a function that waits for its result."""
        future: Future[Any] = Future()
        with self._lock:
            if self._is_closed:
                raise CancelledError
            self._queue.put((future, task, data))
            self._pending_count += 1
            if self._thread_count < min(self._pending_count, len(self._processes)):
                process = self._processes[self._thread_count]
                threading.Thread(target=self._dispatch_tasks, args=[process], daemon=True).start()
                self._thread_count += 1
        return future.result

    def close(self) -> None:
        """Stop the worker processes and discard the pending tasks."""
        with self._lock:
            self._is_closed = True
        for process in self._processes:
            process.close()
            self._queue.put(None)

    def _dispatch_tasks(self, process: WorkerProcess) -> None:
        while self._dispatch_next_task(process):
            pass

    def _dispatch_next_task(self, process: WorkerProcess) -> bool:
        """Run one queued task in `process`, or return False once the pool is closed.

        This is a separate function so that the task and its result are freed while the thread is idle.
        """
        if not (job := self._queue.get()):
            return False
        future, task, data = job
        try:
            check_state_name(self.state_name, process.wait_until_ready())
            resolve_future = partial(future.set_result, process.run(task, data))
        except Exception as error:
            resolve_future = partial(future.set_exception, error)
        with self._lock:
            self._pending_count -= 1
        resolve_future()
        return True
