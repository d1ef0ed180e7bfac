"""Batches on a Dask scheduler and workers that the tests start on the loopback interface."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import dask
import fakes
import psutil
import pytest
import variants
from distributed import LocalCluster
from documents import make_archive

from inkmol import Batch, Reader
from inkmol.parallel.cluster import DaskExecutor
from inkmol.parallel.executor import Task

FREE_PORT = "127.0.0.1:0"


def start_cluster(**options):
    return LocalCluster(host="127.0.0.1", dashboard_address=FREE_PORT, **options)


def test_cluster_output_equals_local_output_after_resume_and_worker_loss(scratch, monkeypatch):
    gate_path = scratch / "gate"
    monkeypatch.setenv("FAKE_GATE", str(gate_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(fakes.__file__).parent), prepend=os.pathsep)
    tiff = Path(fakes.save_tiff("a.tif", [*fakes.ANSWERS, fakes.BLOCKING, *fakes.ANSWERS])).read_bytes()
    crashing_png = variants.encode_image(fakes.make_image(fakes.SEGFAULT))
    Path("b.zip").write_bytes(make_archive({"pages.tif": tiff, "crash.png": crashing_png}))
    options = {"inputs": ["b.zip", "a.tif", "missing.png"], "model": fakes.FakeRecogniser(), "single": True}
    with (
        start_cluster(n_workers=2, threads_per_worker=1, worker_dashboard_address=FREE_PORT) as cluster,
        ThreadPoolExecutor() as pool,
    ):
        batch = Batch(**options, scheduler=cluster.scheduler_address)

        # Interrupt a local run after two pages, so that the cluster has to resume it.
        local_run = Batch(**options).open_output(Path("cluster.csv"), None, resume=False, overwrite=False)
        with pytest.raises(KeyboardInterrupt), local_run as (_, pages):
            next(pages), next(pages)
            raise KeyboardInterrupt
        for pid_file in scratch.glob("gate.*"):
            pid_file.unlink()

        future = pool.submit(batch.write, "cluster.csv", resume=True)
        pid_file, *_ = fakes.wait_until(lambda: list(scratch.glob("gate.*")))
        dask_worker = psutil.Process(int(pid_file.suffix[1:])).parent()
        dask_worker.send_signal(signal.SIGKILL)
        gate_path.touch()
        progress = future.result()
    assert Batch(**options).write("local.csv") == progress
    assert (progress.pages, progress.statuses["error"]) == (20, 2)
    assert Path("cluster.csv").read_text() == Path("local.csv").read_text()


@pytest.mark.filterwarnings("error:Sending large graph")
def test_dask_executor_raises_connection_error_after_scheduler_loss():
    task, reader_factory = Task(print, ()), partial(Reader, fakes.FakeRecogniser(), single=True)
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1kB"}),
        start_cluster(n_workers=0) as cluster,
        closing(DaskExecutor(reader_factory, cluster.scheduler_address, None)) as executor,
    ):
        wait_for_result = executor.submit(task, bytes(2000))
        cluster.close()
        for operation in (wait_for_result, executor.get_queue_capacity, partial(executor.submit, task, None)):
            with pytest.raises(ConnectionError, match="scheduler was lost"):
                operation()


def test_batch_rejects_malformed_scheduler_address(scratch):
    batch = Batch(fakes.save_image("a.png"), model=fakes.FakeRecogniser(), scheduler="nonsense://")
    with pytest.raises(ValueError, match="Dask scheduler"):
        batch.write("out.csv")
