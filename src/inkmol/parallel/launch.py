"""Starts the process of a worker, by the fastest method that is safe in the calling process."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.machinery import ModuleSpec
from multiprocessing.process import BaseProcess
from typing import Any

from inkmol.parallel.resources import SINGLE_THREADED_BLAS

# None removes a variable. Dask sets the trim threshold, with which glibc maps every large array anew.
WORKER_ENVIRONMENT = {**SINGLE_THREADED_BLAS, "MALLOC_TRIM_THRESHOLD_": None}


def launch_process(target: Callable[..., None], *arguments: Any, imports_main: bool) -> BaseProcess:
    """Return a running daemon process that calls `target` with `arguments`. This is not thread-safe.

    Without `imports_main`, the process never runs the caller's script, which then needs no `__main__` guard.
    """
    is_forked = is_fork_safe()  # a forked child does not repeat the imports
    context: Any = multiprocessing.get_context("fork" if is_forked else "spawn")
    process = context.Process(target=target, args=arguments, daemon=True)
    with ExitStack() as stack:
        if sys.platform != "win32":
            stack.enter_context(_block_sigint(is_forked))
        stack.enter_context(_use_worker_environment())
        if not imports_main:
            stack.enter_context(_hide_main_module())
        process.start()
    return process


def is_fork_safe() -> bool:
    """Return whether this is a Linux process with one thread, counting those of native libraries."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1  # noqa: PTH208
    return False


@contextmanager
def _block_sigint(is_forked: bool) -> Iterator[None]:
    """Leave Ctrl-C to the main process. The child inherits the signal mask, so its imports are covered."""
    if not is_forked:
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # if `start` launched the tracker, that would unblock SIGINT
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


@contextmanager
def _use_worker_environment() -> Iterator[None]:
    """Set WORKER_ENVIRONMENT for a child to inherit: `multiprocessing` has no parameter for it."""
    previous_values = {name: os.environ.get(name) for name in WORKER_ENVIRONMENT}
    _update_environment(WORKER_ENVIRONMENT)
    try:
        yield
    finally:
        _update_environment(previous_values)


def _update_environment(values: dict[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@contextmanager
def _hide_main_module() -> Iterator[None]:
    """A spawned child imports the main module by its name or its path, unless that name is `__main__`."""
    module = sys.modules["__main__"]
    previous_spec, module.__spec__ = getattr(module, "__spec__", None), ModuleSpec("__main__", None)
    try:
        yield
    finally:
        module.__spec__ = previous_spec
