"""A study's config file: the runs to train, and the tables to make of their scores."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from inkmol.core.settings import Settings
from inkmol.recognise.sequence.spec import apply_preset, merge_tables
from inkmol.train.config import ConfigPath
from inkmol.train.sequence.config import SequenceConfig


class Trial(Settings):
    """One evaluation on the test images. Predictions of several `runs` or rotations (`turns`) are fused."""

    runs: tuple[str, ...] = Field(min_length=1)
    denoise: bool = False
    beams: int = Field(default=1, ge=1, le=64)
    turns: int = Field(default=1, ge=1, le=4)

    @property
    def name(self) -> str:
        """The trial's key in the scores file."""
        return f"{'+'.join(self.runs)}, {self.beams} beams, {self.turns} turns{', denoised' * self.denoise}"


class Row(Trial):
    title: str
    published: float | Literal["better", "worse"] | None = None  # a word if the paper gives no figure


class Table(Settings):
    title: str
    measure: Literal["exact", "levenshtein"]
    noise: tuple[str, ...] = Field(min_length=2)  # runs that differ only in their seed
    curves: bool = False
    rows: tuple[Row, ...] = Field(min_length=2)  # the first is the reference

    def list_trials(self) -> list[Trial]:
        return [*(Trial(runs=(name,)) for name in self.noise), *self.rows]


class StudyConfig(Settings):
    output: ConfigPath
    test_pictures: PositiveInt = 1000
    shared: dict[str, Any] = Field(default_factory=dict)
    runs: dict[str, dict[str, Any]]  # each overrides `shared`, or the run that its `like` key names
    tables: tuple[Table, ...]

    @model_validator(mode="after")
    def _validate_runs(self) -> Self:
        referenced = {name for table in self.tables for trial in table.list_trials() for name in trial.runs}
        for name, run in self.runs.items():
            if not re.fullmatch(r"\w[\w.-]*", name):
                raise ValueError(f"the run name {name!r} must be a valid directory name")
            if not isinstance(run.get("like", ""), str):
                raise ValueError(f"runs.{name}.like must be the name of a run")
            if not isinstance(run.get("model", {}), dict):
                raise ValueError(f"runs.{name}.model must be a table")
        referenced |= {run["like"] for run in self.runs.values() if "like" in run}
        if unknown := sorted(referenced - self.runs.keys()):
            raise ValueError(f"runs has no entry {unknown[0]!r}")
        return self

    def build_run_configs(self, directory: Path) -> dict[str, SequenceConfig]:
        """Return each run's config, with paths relative to `directory`, or raise ValueError."""
        output = self.output.absolute()
        tables = {name: self._resolve_run(name, ()) | {"output": output / name} for name in self.runs}
        return {name: SequenceConfig.model_validate(tables[name], context=directory) for name in tables}

    def _resolve_run(self, name: str, visited: tuple[str, ...]) -> dict[str, Any]:
        if name in visited:
            raise ValueError(f"runs.{name}.like is circular")
        run = dict(self.runs[name])
        base = self._resolve_run(run.pop("like"), (*visited, name)) if "like" in run else self.shared
        return merge_tables(base, run | {"model": apply_preset(run.get("model", {}))})
