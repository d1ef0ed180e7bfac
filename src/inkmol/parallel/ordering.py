"""Submits a stream of tasks to an executor with bounded prefetching, and yields the results in order."""

import threading
from collections.abc import Callable, Generator, Iterable
from queue import SimpleQueue
from typing import Any

from inkmol.parallel.executor import Executor, Task

MAX_PREFETCHED_BYTES = 64_000_000  # of task data, such as archive members


def run_in_order[Key](
    executor: Executor, jobs: Iterable[tuple[Key, Task | None, bytes | None]]
) -> Generator[tuple[Key, Any]]:
    """Yield (key, result) for each (key, task, data) of `jobs`, run on `executor`. Close it to stop early.

    The result is a `TaskFailure` after a crash or a timeout, and None if the task is None.
    A separate thread consumes `jobs`, so that a blocked iterator does not delay finished results.
    """
    pending: SimpleQueue[tuple[Key, Callable[[], Any] | None, int] | BaseException | None] = SimpleQueue()
    condition = threading.Condition()
    pending_count = pending_bytes = 0
    is_stopped = False

    def is_full(capacity: int, added_bytes: int) -> bool:
        return pending_count >= capacity or (added_bytes > 0 and pending_bytes > MAX_PREFETCHED_BYTES)

    def submit_jobs() -> None:
        nonlocal pending_count, pending_bytes
        previous_data = None
        try:
            for key, task, data in jobs:
                # Shared data counts once, so that the pages of a file of any size run in parallel.
                added_bytes = 0 if data is None or data is previous_data else len(data)
                previous_data, capacity = data, executor.get_queue_capacity()
                with condition:
                    while pending_count and not is_stopped and is_full(capacity, added_bytes):
                        condition.wait()
                    if is_stopped:
                        return
                    pending_count, pending_bytes = pending_count + 1, pending_bytes + added_bytes
                pending.put((key, None if task is None else executor.submit(task, data), added_bytes))
            pending.put(None)
        except BaseException as error:
            pending.put(error)

    threading.Thread(target=submit_jobs, daemon=True).start()
    try:
        while (job := pending.get()) is not None:
            if isinstance(job, BaseException):
                raise job
            key, wait_for_result, byte_count = job
            result = wait_for_result and wait_for_result()
            with condition:
                pending_count, pending_bytes = pending_count - 1, pending_bytes - byte_count
                condition.notify()
            yield key, result
    finally:
        with condition:
            is_stopped = True
            condition.notify()
