"""The interface between the training loop and a model family."""

from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from torch import Tensor, nn

from inkmol.models.manifest import WEIGHTS_FILE
from inkmol.nets.tensors import read_tensors
from inkmol.train.distributed import ProcessContext

Batch = dict[str, Tensor]


class BatchKey(NamedTuple):
    stream: str  # "validation", or the seed, rank and micro-batch index of a sequence of training batches
    step: int
    size: int
    sample_offset: int = 0  # the count of samples before this batch, over all processes

    @property
    def seed(self) -> str:
        return f"{self.stream}/{self.step}"

    @property
    def is_validation(self) -> bool:
        return self.stream == "validation"


class BatchSource(Protocol):
    def __getitem__(self, key: BatchKey) -> Batch:
        """Return the batch for `key`, which must be the same in every process."""


class Task(Protocol):
    """`objective` maps a batch to named scalars. The loop minimises "loss" and records the others."""

    @property
    def objective(self) -> nn.Module: ...

    @property
    def batches(self) -> BatchSource: ...

    def export_model(self, directory: Path) -> None:
        """Write the objective's network to `directory`, as a model that the reader can load."""


@runtime_checkable
class SelfTrainingTask(Protocol):
    def extend_data(self, average: nn.Module, validation_count: int, process: ProcessContext) -> bool:
        """Label more data with the `average` objective if a round is due, and return whether any was added.

        Every `process` calls this after each validation but the last; `validation_count` is the number so
        far.
        """


def to_network_input(ink: Tensor) -> Tensor:
    """Convert `ink` (B × H × W bytes) to B × 1 × H × W floats from 0 to 1, in channels-last memory format."""
    return (ink[..., None].float() / 255).permute(0, 3, 1, 2)


def load_initial_weights(network: nn.Module, directory: Path) -> None:
    """Load the weights of the model in `directory` into `network`. Raise ValueError if they do not fit."""
    try:
        network.load_state_dict(read_tensors(directory / WEIGHTS_FILE)[0])
    except RuntimeError as error:
        raise ValueError(f"the weights in start_from={directory} do not fit this model: {error}") from error
