"""The settings that all training tasks share. Field names are config keys; docs/training.md lists them."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationInfo

from inkmol.core.settings import Settings


def _resolve_path(path: Path, info: ValidationInfo) -> Path:
    """Return `path` relative to the config file's directory, which is the validation context."""
    if "\0" in str(path):
        raise ValueError("a path cannot contain a null character")
    try:
        return (info.context or Path()) / path.expanduser()
    except RuntimeError as error:
        raise ValueError(f"cannot expand the home directory in {path}") from error


ConfigPath = Annotated[Path, AfterValidator(_resolve_path)]
ModelName = Literal["scratch", "default", "mpocsr", "icmdt"]
StartFrom = Annotated[ModelName | ConfigPath, Field(union_mode="left_to_right")]
Fraction = Annotated[float, Field(ge=0, le=1)]


class DataConfig(Settings):
    molecules: tuple[ConfigPath, ...] = ()  # SMILES files, directories of them, or one layouts file
    layouts: PositiveInt = 3000
    max_atoms: int = Field(default=90, ge=2, le=200)


class LabelledDataConfig(DataConfig):
    labelled: tuple[ConfigPath, ...] = ()
    unlabelled: tuple[ConfigPath, ...] = ()  # real images, which the initial model pseudo-labels
    labelled_share: Fraction = 0.3  # of each batch, for both together


class GrowingBatchConfig(Settings):
    """ICMDT's schedule: batch size and learning rate double together, until the validation loss plateaus."""

    double_every: PositiveInt = 1  # validations
    doublings: NonNegativeInt = 6
    patience: PositiveInt = 3  # validations without improvement, after which the rate decays
    least_gain: float = Field(default=0.01, ge=0, lt=1)  # the minimum relative improvement
    decay: float = Field(default=0.5, gt=0, le=1)


class ReplayConfig(Settings):
    """Extra updates on recent batches, which keep a GPU busy while the CPUs render the next one.

    With a `time_limit`, `updates` is a maximum: they stop as soon as the next batch is ready.
    """

    updates: NonNegativeInt = 0  # per step, after the update on the new batch
    kept_steps: PositiveInt = 1000  # the count of steps whose batches stay in device memory


class Config(Settings):
    """The base of each task's config. The defaults fine-tune the packaged model."""

    output: ConfigPath
    start_from: StartFrom = "default"
    steps: PositiveInt = 600
    time_limit: PositiveFloat | None = None  # seconds of training, over all resumptions; replaces `steps`
    batch_size: PositiveInt = 16  # per process
    largest_pass: PositiveInt = 128  # a larger batch is split into micro-batches, and gradients accumulate
    optimiser: Literal["muon", "adamw", "radam-lookahead"] = "muon"
    schedule: Literal["ramp", "cosine", "growing-batch"] = "ramp"
    growing_batch: GrowingBatchConfig = GrowingBatchConfig()
    learning_rate: float = Field(default=2e-4, gt=0)
    weight_decay: float = Field(default=0.02, ge=0)
    warmup_steps: NonNegativeInt = 30
    decay_share: float = Field(default=0.5, gt=0, le=1)  # the final fraction of steps, in which "ramp" decays
    averaged_steps: PositiveInt = 400  # the window of the moving average that is exported
    checkpoint_every: PositiveInt = 200
    seed: int = Field(default=0, ge=-(2**63), lt=2**63)  # the range that PyTorch accepts
    device: Literal["auto", "cpu", "cuda"] = "auto"
    workers: NonNegativeInt = 0  # data loader processes per training process
    replay: ReplayConfig = ReplayConfig()
    compile: bool = False
    data: DataConfig = DataConfig()

    def compute_progress(self, step: int, seconds: float) -> float:
        """Return the fraction of the run that is complete after `step` steps and `seconds` of training."""
        return min(1.0, seconds / self.time_limit if self.time_limit else step / self.steps)

    def to_portable_dict(self) -> dict[str, Any]:
        """Return JSON values with each path reduced to its name, so that a run can change machines."""
        return json.loads(json.dumps(self.model_dump(), default=lambda path: path.name))
