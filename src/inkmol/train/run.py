"""The entry points of training: read a config file, and train its model."""

import math
import os
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from pydantic import TypeAdapter, ValidationError

from inkmol.models.manifest import MANIFEST_FILE, find_model
from inkmol.recognise.sequence.spec import apply_preset, merge_tables
from inkmol.train.checkpoint import CHECKPOINT_FILE, read_model_settings
from inkmol.train.config import Config, ConfigPath, StartFrom
from inkmol.train.distributed import join_process_group
from inkmol.train.finder.task import FinderConfig, FinderTask
from inkmol.train.graph.task import GraphConfig, GraphTask
from inkmol.train.loop import Trainer
from inkmol.train.sequence.config import SequenceConfig
from inkmol.train.sequence.task import SequenceTask
from inkmol.train.text.task import TextConfig, TextTask

TASK_TYPES: dict[type, Any] = {
    GraphConfig: GraphTask,
    SequenceConfig: SequenceTask,
    FinderConfig: FinderTask,
    TextConfig: TextTask,
}
# A CPU kernel is built for each batch shape, and the default caches are too small to keep them all.
KERNEL_CACHE_VARIABLES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")


def read_config(path: Path) -> Config:
    """Read the training config in `path`. Raise ValueError, naming the file and the invalid setting."""
    return read_toml(path, parse_config)


def read_toml[Value](path: Path, parse_table: Callable[[dict[str, Any], Path], Value]) -> Value:
    """Return `parse_table(table, directory)` for the TOML file `path`, adding `path` to any ValueError."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"), parse_float=_parse_finite_float)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from error
    try:
        return parse_table(table, path.parent)
    except ValidationError as error:
        raise ValueError(f"{path}: {'; '.join(map(_format_error, error.errors()))}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _format_error(error: Mapping[str, Any]) -> str:
    is_unknown = error["type"] == "extra_forbidden"
    message = "unknown setting, or one that this type of model does not use" if is_unknown else error["msg"]
    return f"{'.'.join(map(str, error['loc']))}: {message}".removeprefix(": ")


def _parse_finite_float(text: str) -> float:
    """Reject TOML's `inf` and `nan`, which would pass validation wherever there is no upper bound."""
    if not math.isfinite(number := float(text)):
        raise ValueError(f"numbers must be finite, not {text}")
    return number


def parse_config(table: dict[str, Any], directory: Path) -> Config:
    """Validate `table` as the config of its task, with paths relative to `directory`, or raise ValueError.

    `model = "finder"` selects the page finder, and `"text"` the text-line network. A `model` table or a
    sequence model in `start_from` selects a sequence model, and the former overrides the latter's spec.
    Otherwise the task is the graph model.
    """
    if table.get("model") == "finder":
        return FinderConfig.model_validate(table, context=directory)
    if table.get("model") == "text":
        return TextConfig.model_validate(table, context=directory)
    start_from = table.get("start_from", "scratch" if "model" in table else "default")
    start_from = TypeAdapter(StartFrom).validate_python(start_from, context=directory)
    if spec := start_from != "scratch" and find_model(start_from).spec:
        # A run keeps its network, even if the model in `start_from` has been replaced since.
        output = TypeAdapter(ConfigPath).validate_python(table.get("output", ""), context=directory)
        spec = read_model_settings(output) or spec
        if isinstance(overrides := table.get("model", {}), dict):
            if spec["notation"] == "inchi-inline" and overrides.get("drawing_order") is False:
                spec = spec | {"notation": "inchi"}  # the same layers in canonical order
            table = table | {"model": merge_tables(spec, apply_preset(overrides))}
    elif "model" in table and start_from != "scratch":
        raise ValueError(f"start_from={start_from} is a graph model, but `model` describes a sequence model")
    return (SequenceConfig if "model" in table else GraphConfig).model_validate(table, context=directory)


def train(config: Config, *, quiet: bool = False) -> None:
    """Train or resume the run in `config.output`, and export its model there. `quiet` hides the progress.

    Raises ValueError or OSError for errors in the config or its data.
    """
    if (config.output / MANIFEST_FILE).exists() and not (config.output / CHECKPOINT_FILE).exists():
        raise ValueError(f"{config.output} contains a model that this run would replace: change `output`")
    torch.set_flush_denormal(True)
    for variable in KERNEL_CACHE_VARIABLES:
        os.environ.setdefault(variable, "6000")
    with join_process_group(config.device) as process:
        config.output.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(config.seed)
        with process.run_local_main_first():
            task = TASK_TYPES[type(config)](config, process.device)
        Trainer(task, config, process, quiet=quiet).fit()
