"""Executors with real worker processes, and the ordering of their results."""

import errno
import itertools
import os
import threading
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import fakes
import pytest
from fakes import save_image, save_tiff

from inkmol import Batch
from inkmol.parallel.executor import InProcessExecutor, Task
from inkmol.parallel.ordering import run_in_order
from inkmol.parallel.pool import map_in_order
from inkmol.parallel.sharing import share_tasks
from inkmol.parallel.workers import WorkerPool, resolve_worker_count


def create_state(**_):
    return SimpleNamespace(name="test state")


def get_pid_and_data(state, data=None):
    return os.getpid(), data


def test_worker_pool_passes_each_task_its_data_and_preserves_order():
    payloads = [payload for payload in (b"a", None, b"b", b"c") for _ in range(5)]
    with closing(WorkerPool(create_state, 2)) as pool:
        jobs = ((index, Task(get_pid_and_data, ()), payload) for index, payload in enumerate(payloads))
        indices, results = zip(*run_in_order(pool, jobs), strict=True)
    assert pool.state_name == "test state"
    assert (indices, [data for _, data in results]) == (tuple(range(20)), payloads)
    assert os.getpid() not in {pid for pid, _ in results}


def test_batch_isolates_crash_and_timeout_to_one_page_each(scratch, monkeypatch):
    monkeypatch.setenv("FAKE_GATE", str(scratch / "never"))
    save_tiff("a.tif", [fakes.ETHANOL, fakes.SEGFAULT, fakes.CRASH, fakes.BLOCKING, fakes.ETHANOL])
    batch = Batch("a.tif", model=fakes.FakeRecogniser(), single=True, jobs=1, timeout=3)
    assert [(structure.page, structure.smiles or structure.message) for structure in batch.structures()] == [
        (1, "CCO"),
        (2, "the worker process crashed (segmentation fault)"),
        (3, "unexpected KeyError: 104"),
        (4, "processing exceeded the time limit of 3 s"),
        (5, "CCO"),
    ]


def test_batch_rejects_invalid_model_before_creating_output(scratch):
    with pytest.raises(ValueError, match=r"missing.* model"):
        Batch([save_image("a.png"), save_image("b.png")], model="missing").write("out.csv")
    assert not (scratch / "out.csv").exists()


def test_batch_of_one_image_starts_no_worker(scratch, monkeypatch):
    monkeypatch.delattr("inkmol.batch.run.WorkerPool")
    batch = Batch(save_tiff("a.tif", [fakes.ETHANOL]), model=fakes.FakeRecogniser(), single=True)
    assert [structure.smiles for structure in batch.structures()] == ["CCO"]


def test_run_in_order_bounds_prefetching():
    keys = itertools.count()
    jobs = ((key, None, None) for key in keys)
    with closing(run_in_order(InProcessExecutor(create_state, 1), jobs)) as results:
        assert next(results) == (0, None)
    assert next(keys) <= 3


def test_run_in_order_yields_results_while_input_is_blocked():
    unblock_event = threading.Event()

    def iter_jobs():
        yield "first", None, None
        unblock_event.wait()
        raise OSError("input failed")

    results = run_in_order(InProcessExecutor(create_state, 1), iter_jobs())
    assert next(results) == ("first", None)
    unblock_event.set()
    with pytest.raises(OSError, match="input failed"):
        next(results)


def test_map_in_order_consumes_infinite_input_lazily():
    with closing(map_in_order(str, itertools.count(), 2)) as results:
        assert list(itertools.islice(results, 1000)) == list(map(str, range(1000)))


def hold_memory(state, byte_count):
    data = b"x" * byte_count
    time.sleep(30 if byte_count else 0)
    return len(data)


def test_worker_over_memory_limit_fails_only_its_task(monkeypatch):
    monkeypatch.setattr("inkmol.parallel.process.MAX_TASK_MEMORY_BYTES", 50_000_000)
    with closing(WorkerPool(create_state, 1)) as pool:
        failure, result = (pool.submit(Task(hold_memory, (count,)), None)() for count in (10**8, 0))
    assert (failure.reason, result) == ("processing exceeded the memory limit of 0.05 GB", 0)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu.max": "max 100000", "service/cpu.max": "250000 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_default_worker_count_respects_cpu_quota(files, expected, tmp_path, monkeypatch):
    for name, text in {**files, "membership": "0::/service/job"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr("os.process_cpu_count", lambda: 64)
    monkeypatch.setattr("inkmol.parallel.resources.CGROUP_ROOT", tmp_path)
    monkeypatch.setattr("inkmol.parallel.resources.CGROUP_MEMBERSHIP_PATH", tmp_path / "membership")
    assert resolve_worker_count(None) == expected


def test_full_disk_leaves_no_truncated_overlay(scratch, monkeypatch):
    def save_partially(path, *_):
        Path(path).write_bytes(b"\x89PNG")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("inkmol.batch.tasks.draw_overlay", lambda *_: SimpleNamespace(save=save_partially))
    save_image("a.png", fakes.ETHANOL)
    (structure,) = Batch("a.png", model=fakes.FakeRecogniser(), single=True, overlay="checks").structures()
    assert (structure.status, list(Path("checks").iterdir())) == ("error", [])


def get_variable(state, name):
    return os.environ.get(name)


def test_worker_does_not_inherit_the_trim_threshold_of_dask(monkeypatch):
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")
    with closing(WorkerPool(create_state, 1)) as pool:
        assert pool.submit(Task(get_variable, ("MALLOC_TRIM_THRESHOLD_",)), None)() is None
    assert os.environ["MALLOC_TRIM_THRESHOLD_"] == "65536"


def create_invalid_state(**_):
    raise ValueError("the model is missing")


def test_shared_tasks_run_in_the_caller_if_workers_fail_to_start():
    results = share_tasks([Task(get_pid_and_data, ())] * 3, b"a", create_state(), create_invalid_state, 1)
    assert list(results) == [(os.getpid(), b"a")] * 3
