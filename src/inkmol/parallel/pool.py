"""A parallel, ordered `map` over an iterable of any length, with bounded memory."""

import multiprocessing
import signal
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor

import cv2

ITEMS_PER_CHUNK = 32
QUEUED_CHUNKS_PER_WORKER = 4


def map_in_order[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], process_count: int
) -> Generator[Result]:
    """Yield the result of `function` for each of `items`, computed in `process_count` processes.

    The function, the items and the results must be picklable. Close the generator to stop early.
    """
    if process_count == 1:
        yield from map(function, items)
        return
    # Forking is unsafe once a progress bar has started its thread.
    pool = ProcessPoolExecutor(process_count, multiprocessing.get_context("spawn"), _initialise_worker)
    buffer_size = QUEUED_CHUNKS_PER_WORKER * process_count
    try:
        yield from pool.map(function, items, chunksize=ITEMS_PER_CHUNK, buffersize=buffer_size)
    finally:
        pool.shutdown(cancel_futures=True)


def _initialise_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process handles Ctrl-C
    cv2.setNumThreads(1)
