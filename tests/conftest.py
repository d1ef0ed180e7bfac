"""Shared fixtures. This file also makes pytest put the helper modules beside it on the import path."""

import os
import sys

import pytest


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def fake_model(scratch, monkeypatch):
    """Commands read with `fakes`, in this process."""
    import fakes

    from inkmol.parallel.executor import InProcessExecutor

    monkeypatch.setattr("inkmol.reader.api.load_recogniser", fakes.load_recogniser)
    for name in ("inkmol.parallel.workers.WorkerPool", "inkmol.batch.run.WorkerPool"):
        monkeypatch.setattr(name, lambda create_state, *_, **__: InProcessExecutor(create_state, 1))
    monkeypatch.setattr(os, "environ", os.environ.copy())


@pytest.fixture(autouse=True)
def limit_torch_threads():
    """A reader's thread count persists, and oversubscribed threads make tiny networks very slow."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
