"""Shares a list of tasks between the calling thread and worker processes that live only for that list.

The caller starts on the tasks at once, so they never wait for a worker to start.
"""

import multiprocessing
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from typing import Any

from inkmol.parallel.executor import StateFactory, Task, WorkerState
from inkmol.parallel.process import WorkerProcess, check_state_name

type _TaskQueue = deque[tuple[Task, Future[Any]]]


def _can_start_workers() -> bool:
    """Return False in a frozen application, and in a child process, whose parent already uses the cores."""
    return multiprocessing.parent_process() is None and not getattr(sys, "frozen", False)


def share_tasks(
    tasks: Sequence[Task],
    data: bytes | None,
    state: WorkerState,
    state_factory: StateFactory,
    worker_count: int,
) -> Generator[Any]:
    """Yield the result of each of `tasks` on `data`, in order. Close the generator to stop early.

    A task runs on the caller's `state`, or in one of `worker_count` processes that call `state_factory`.
    Its result is a `TaskFailure` if it crashes a worker. A worker that fails to start takes no task.
    """
    futures = deque(Future[Any]() for _ in tasks)
    queue = deque(zip(tasks, futures, strict=True))
    with ExitStack() as stack:
        processes = []
        with suppress(OSError):  # as at a limit on processes
            for _ in range(worker_count if _can_start_workers() else 0):
                process = stack.enter_context(closing(WorkerProcess(state_factory, None, imports_main=False)))
                process.start_child()
                processes.append(process)
        stack.callback(queue.clear)
        for process in processes:
            arguments = (queue, data, process, state.name)
            threading.Thread(target=_dispatch_tasks, args=arguments, daemon=True).start()
        while futures:
            while not futures[0].done() and (job := _pop_job(queue)):
                job[1].set_result(job[0].run(state, data))
            yield futures.popleft().result()


def _dispatch_tasks(queue: _TaskQueue, data: bytes | None, process: WorkerProcess, state_name: str) -> None:
    try:
        check_state_name(state_name, process.wait_until_ready())
    except (OSError, ValueError):
        return
    while job := _pop_job(queue):
        task, future = job
        try:
            future.set_result(process.run(task, data))
        except Exception as error:
            future.set_exception(error)


def _pop_job(queue: _TaskQueue) -> tuple[Task, Future[Any]] | None:
    try:
        return queue.popleft()  # which is atomic
    except IndexError:
        return None
