"""The `Executor` interface, its tasks, and the executor that runs them in the calling process."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import cv2


class WorkerState(Protocol):
    """An object that each worker creates once and passes to every task, such as a loaded model."""

    @property
    def name(self) -> str:
        """The identity of the state, which must be equal in all workers of an executor."""


class StateFactory(Protocol):
    """A picklable callable that creates the worker state, such as `functools.partial(Reader, model)`."""

    def __call__(self, *, threads: int = ..., gpu: bool = ...) -> WorkerState: ...


@dataclass(frozen=True, repr=False)
class Task:
    """The call `function(state, *arguments)`. The task and its result must be picklable.

    It has no repr, because Dask logs the tasks that it runs and `arguments` can contain a password.
    """

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def run(self, state: WorkerState, data: bytes | None) -> Any:
        """Call the function on `state`, with `data` as a keyword argument unless it is None."""
        return self.function(state, *self.arguments, **({} if data is None else {"data": data}))


class TaskFailure(NamedTuple):
    """The result of a task that did not complete, as after a worker crash or a timeout."""

    reason: str


class Executor(Protocol):
    """Runs tasks on workers whose states all have the name `state_name`."""

    state_name: str

    def get_queue_capacity(self) -> int:
        """Return how many tasks should be pending, so that one slow task leaves no worker idle."""

    def submit(self, task: Task, data: bytes | None) -> Callable[[], Any]:
        """Queue `task`, and return a function that blocks until its result is available.

        If consecutive tasks have the same `data` object, it is sent to each worker only once.
        """

    def close(self) -> None:
        """Stop the workers and discard the pending tasks."""


class InProcessExecutor:
    """Runs tasks in the calling process: no start-up delay, but no timeout and no crash isolation."""

    def __init__(self, state_factory: StateFactory, thread_count: int) -> None:
        self._state = create_worker_state(state_factory, thread_count)
        self.state_name = self._state.name

    def get_queue_capacity(self) -> int:
        """Return 1, since tasks run one at a time."""
        return 1

    def submit(self, task: Task, data: bytes | None) -> Callable[[], Any]:
        """Return a function that runs `task` on `data`."""
        return partial(task.run, self._state, data)

    def close(self) -> None:
        """Do nothing: a task runs only when its result is requested."""


def create_worker_state(state_factory: StateFactory, thread_count: int) -> WorkerState:
    """Call `state_factory` with `thread_count` inference threads, and limit OpenCV to one thread.

    OpenCV's operations are too short to gain from threads, which would compete with those of inference.
    """
    cv2.setNumThreads(1)
    return state_factory(threads=thread_count)
