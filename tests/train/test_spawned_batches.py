"""On Windows and macOS the data loader spawns its workers, so a task's batch source must be picklable."""

import multiprocessing
import operator
from concurrent.futures import ProcessPoolExecutor

import torch
from tiny_models import make_tiny_spec

from inkmol.train.finder.task import FinderConfig
from inkmol.train.graph.task import GraphConfig
from inkmol.train.run import TASK_TYPES
from inkmol.train.sequence.config import SequenceConfig
from inkmol.train.task import BatchKey


def test_spawned_worker_generates_same_batches(tmp_path):
    settings = {"output": tmp_path, "start_from": "scratch", "data": {"layouts": 3, "max_atoms": 20}}
    configs = (
        GraphConfig(**settings),
        FinderConfig(**settings, model="finder"),
        SequenceConfig(**settings, model=make_tiny_spec("icmdt")),
    )
    key = BatchKey("0", 0, 1)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for config in configs:
            batches = TASK_TYPES[type(config)](config, torch.device("cpu")).batches
            torch.testing.assert_close(pool.submit(operator.getitem, batches, key).result(), batches[key])
