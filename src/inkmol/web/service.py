"""Runs tasks in worker processes, so that a file that hangs or crashes a worker affects no other request."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from functools import partial
from importlib import import_module
from typing import Any

from anyio import CapacityLimiter, to_thread

from inkmol.parallel.executor import StateFactory, Task, TaskFailure
from inkmol.parallel.workers import WorkerPool
from inkmol.web.limits import ServerLimits

TASK_MODULES = ("inkmol.web.reading", "inkmol.web.tasks")
MAX_INITIAL_WORKERS = 4  # each holds the models in memory, so the others start only for a long document
PREFETCHED_RESULTS_PER_WORKER = 8  # how far the other workers may advance past a slow page


class TaskFailedError(Exception):
    """A task timed out or crashed its worker."""


def _create_reader(reader_factory: StateFactory, **options: Any) -> Any:
    """Import TASK_MODULES before the first task, whose timeout would otherwise include the imports."""
    for name in TASK_MODULES:
        import_module(name)
    return reader_factory(**options)


class WorkerService:
    """Owns `worker_count` reading processes, plus one process so that a correction never waits for a page.

    Each process calls `reader_factory` once. Raises ValueError if the model cannot be loaded.
    """

    def __init__(self, reader_factory: StateFactory, worker_count: int, limits: ServerLimits) -> None:
        self.limits, self._worker_count = limits, worker_count
        reader_factory = partial(_create_reader, reader_factory)
        self._read_pool = WorkerPool(reader_factory, worker_count, limits.task_timeout_s, MAX_INITIAL_WORKERS)
        self._correction_pool = WorkerPool(reader_factory, 1, limits.task_timeout_s)
        max_read_tasks = (limits.max_concurrent_reads + limits.max_concurrent_exports) * worker_count
        self._thread_limiter = CapacityLimiter(max_read_tasks + limits.max_concurrent_corrections)
        self.model_name = self._read_pool.state_name

    def close(self) -> None:
        self._read_pool.close()
        self._correction_pool.close()

    async def run_task[Result](
        self, function: Callable[..., Result], *arguments: Any, is_correction: bool = False
    ) -> Result:
        """Return `function(reader, *arguments)` from a worker. Raises its error, or TaskFailedError.

        With `is_correction` it runs in the correction process, and so does not wait for pages.
        """
        pool = self._correction_pool if is_correction else self._read_pool
        get_result = pool.submit(Task(function, arguments), None)
        result = await to_thread.run_sync(get_result, limiter=self._thread_limiter, abandon_on_cancel=True)
        if isinstance(result, TaskFailure):
            raise TaskFailedError(result.reason)
        return result

    async def map_tasks[Item, Result](
        self, function: Callable[..., Result], items: Iterable[Item], *arguments: Any
    ) -> AsyncIterator[tuple[Item, Result | Exception]]:
        """Yield each of `items` in order, with `function(reader, item, *arguments)` or its exception.

        At most one task per worker is queued, so that requests interleave and an abandoned request stops.
        """
        timeout_s = self.limits.request_timeout_s
        deadline = time.monotonic() + timeout_s
        semaphore = asyncio.Semaphore(self._worker_count)

        async def try_task(item: Item) -> tuple[Item, Result | Exception]:
            async with semaphore:
                if time.monotonic() > deadline:
                    return item, TaskFailedError(f"the request exceeded its time limit of {timeout_s:g} s")
                try:
                    return item, await self.run_task(function, item, *arguments)
                except Exception as error:
                    return item, error

        pending: deque[asyncio.Task[tuple[Item, Result | Exception]]] = deque()
        try:
            for item in items:
                pending.append(asyncio.create_task(try_task(item)))
                if len(pending) > PREFETCHED_RESULTS_PER_WORKER * (self._worker_count - 1):
                    yield await pending.popleft()
            while pending:
                yield await pending.popleft()
        finally:
            for task in pending:
                task.cancel()
