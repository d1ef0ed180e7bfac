"""Trains and evaluates the runs of a study, skipping the work that is already done."""

import itertools
import json
import logging
import multiprocessing
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import Any

import torch

from inkmol.models.manifest import MANIFEST_FILE, find_model
from inkmol.nets.tensors import read_tensors
from inkmol.render.layout import save_layouts
from inkmol.render.layout_generation import iter_layouts
from inkmol.train.checkpoint import CHECKPOINT_FILE
from inkmol.train.layouts import get_cache_path
from inkmol.train.run import read_toml, train
from inkmol.train.sequence.config import SequenceConfig
from inkmol.train.study.config import StudyConfig, Trial
from inkmol.train.study.evaluation import evaluate_trial
from inkmol.train.study.tables import Scores, write_tables

log = logging.getLogger(__name__)


def read_study(path: Path) -> tuple[StudyConfig, dict[str, SequenceConfig]]:
    """Return the study in `path` and each run's config. Raise ValueError, naming the invalid setting."""
    study = read_toml(path, lambda table, directory: StudyConfig.model_validate(table, context=directory))
    return study, read_toml(path, lambda _, directory: study.build_run_configs(directory))


def run_study(path: Path, jobs: int) -> Path:
    """Complete the study in `path` with `jobs` processes, and return the path of its Markdown tables.

    If a run or a trial fails, all other work is finished before ValueError is raised.
    """
    study, configs = read_study(path)
    study.output.mkdir(parents=True, exist_ok=True)
    configs = {name: _prepare_layouts(config, study.output) for name, config in configs.items()}
    for config in configs.values():
        _check_unchanged(config)
    trained = {name for name, config in configs.items() if (config.output / MANIFEST_FILE).exists()}
    tasks = {name: partial(train, configs[name], quiet=True) for name in configs if name not in trained}
    for name, _ in _run_tasks(tasks, jobs):
        log.info("Trained %s", name)
        trained.add(name)
    all_trials = (trial for table in study.tables for trial in table.list_trials())
    trials = {trial.name: trial for trial in all_trials if trained.issuperset(trial.runs)}
    scores = _update_scores(study, trials, configs, jobs)
    tables_path = write_tables(study, scores)
    if failed := sorted((configs.keys() - trained) | (trials.keys() - scores.keys())):
        raise ValueError(f"{'; '.join(failed)} failed. {tables_path} has the tables that are complete")
    return tables_path


def _update_scores(
    study: StudyConfig, trials: Mapping[str, Trial], configs: Mapping[str, SequenceConfig], jobs: int
) -> Scores:
    """Evaluate the `trials` whose stored scores are missing or stale, and return all the current scores.

    A score's "recipe" entry is its cache key: the test image count and the model names, which hash
    the weights.
    """
    path = study.output / "scores.json"
    scores = json.loads(path.read_bytes()) if path.exists() else {}
    cache_keys, tasks = {}, {}
    for name, trial in trials.items():
        run_configs = [configs[run] for run in trial.runs]
        cache_keys[name] = [study.test_pictures, *(find_model(config.output).name for config in run_configs)]
        if scores.get(name, {}).get("recipe") != cache_keys[name]:
            tasks[name] = partial(evaluate_trial, trial, run_configs, study.test_pictures)
    for name, result in _run_tasks(tasks, jobs):
        log.info("Evaluated %s: %s exact", name, result["exact"])
        scores[name] = result | {"recipe": cache_keys[name]}
        path.with_suffix(".partial").write_text(json.dumps(scores, indent=1))
        path.with_suffix(".partial").replace(path)
    return {name: scores[name] for name in trials if scores.get(name, {}).get("recipe") == cache_keys[name]}


def _prepare_layouts(config: SequenceConfig, directory: Path) -> SequenceConfig:
    """Return `config` with a layouts file in `directory` that runs on the same data share.

    The file has each molecule once, so that held-out molecules are never trained on, whatever the seed.
    """
    data = config.data
    path = get_cache_path(directory, data, data.max_atoms, data.markush_share)
    if not path.exists():
        log.info("Generating up to %d molecule layouts", data.layouts)
        layouts = iter_layouts(data.molecules, max_atoms=data.max_atoms, markush_share=data.markush_share)
        save_layouts(itertools.islice(layouts, data.layouts), path)
    return config.model_copy(update={"data": data.model_copy(update={"molecules": (path,)})})


def _check_unchanged(config: SequenceConfig) -> None:
    """Raise ValueError if `config.output` has a checkpoint with different settings."""
    if (path := config.output / CHECKPOINT_FILE).exists():
        saved = json.loads(read_tensors(path)[1]["settings"])
        for name, value in config.to_portable_dict().items():
            if saved.get(name, value) != value:
                raise ValueError(f"{config.output} has a run with different `{name}`: delete it to retrain")


def _run_tasks(tasks: Mapping[str, Callable[[], Any]], jobs: int) -> Iterator[tuple[str, Any]]:
    """Run `tasks`, `jobs` at a time. Yield the name and result of each success, and log each failure."""
    executor = ThreadPoolExecutor(jobs)
    try:
        names = {executor.submit(_run_in_process, task): name for name, task in tasks.items()}
        for future in as_completed(names):
            if error := future.exception():
                log.error("Failed %s: %s", names[future], error)
            else:
                yield names[future], future.result()
    finally:
        executor.shutdown(cancel_futures=True)


def _run_in_process(task: Callable[[], Any]) -> Any:
    """Run `task` in a new process. In a shared pool, one killed worker would fail every other task too."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), torch.set_num_threads, (1,)) as pool:
        return pool.submit(task).result()
