"""The training loop, tested on a tiny task."""

import itertools
import json
import time
from random import Random
from types import SimpleNamespace

import pytest
import torch
from torch import nn

from inkmol.nets.tensors import read_tensors
from inkmol.train.checkpoint import CHECKPOINT_FILE, TrainingState
from inkmol.train.config import Config
from inkmol.train.distributed import ProcessContext
from inkmol.train.loop import Trainer
from inkmol.train.task import BatchKey


class ShiftObjective(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(2, 16, 3, padding=1), nn.Conv2d(16, 16, 1), nn.Dropout(0.1), nn.Conv2d(16, 2, 1)
        )

    def forward(self, batch):
        return {"loss": (self.layers(batch["x"]).float() - batch["x"].roll(1, 2)).square().mean()}


class ToyTask:
    def __init__(self, interrupt_step=None):
        torch.manual_seed(0)
        self.objective = ShiftObjective().to(memory_format=torch.channels_last)
        self.batches, self.interrupt_step, self.exported_weights = self, interrupt_step, None

    def __getitem__(self, key):
        if key.step == self.interrupt_step:
            raise KeyboardInterrupt
        generator = torch.Generator().manual_seed(Random(key.seed).getrandbits(32))
        return {"x": torch.randn(key.size, 2, 8, 8, generator=generator)}

    def export_model(self, directory):
        self.exported_weights = nn.utils.parameters_to_vector(
            weight.contiguous() for weight in self.objective.parameters()
        )


class ExtendedTask(ToyTask):
    """A `SelfTrainingTask` whose round scales its batches."""

    scale = 1

    def __getitem__(self, key):
        return {"x": super().__getitem__(key)["x"] * self.scale}

    def extend_data(self, average, validation_count, process):
        self.scale = 100
        return True


def fit_task(task, config):
    Trainer(task, config, ProcessContext(torch.device("cpu"))).fit()


def train_task(task, directory, **settings):
    directory.mkdir(exist_ok=True)
    schedule = {"steps": 60, "learning_rate": 0.05, "warmup_steps": 2, "checkpoint_every": 20}
    fit_task(task, Config(output=directory, **schedule, **settings))
    return task


def read_history(directory):
    return json.loads(read_tensors(directory / CHECKPOINT_FILE)[1]["history"])


@pytest.fixture
def fake_clock(monkeypatch):
    """The loop's clock advances by 1 s per reading, and so per step."""
    monkeypatch.setattr("inkmol.train.loop.time", SimpleNamespace(monotonic=itertools.count().__next__))


@pytest.fixture
def learning_rates(monkeypatch):
    """The learning rate of each update so far."""
    rates, update_weights = [], Trainer._update_weights

    def record_update(trainer, batches, learning_rate):
        rates.append(learning_rate)
        return update_weights(trainer, batches, learning_rate)

    monkeypatch.setattr(Trainer, "_update_weights", record_update)
    return rates


def test_time_limit_replaces_steps_and_drives_decay(tmp_path, fake_clock, learning_rates):
    config = Config(output=tmp_path, steps=2, time_limit=8, learning_rate=0.04, warmup_steps=0)
    fit_task(task := ToyTask(), config)
    assert learning_rates == pytest.approx([0.04] * 5 + [0.03, 0.02, 0.01])
    assert task.exported_weights is not None
    (row,) = read_history(tmp_path)
    assert (row["step"], row["seconds"], row["samples"]) == (8, 8, 8 * config.batch_size)


def test_resumed_run_uses_remainder_of_time_limit(tmp_path, fake_clock, capsys):
    with pytest.raises(KeyboardInterrupt):
        train_task(ToyTask(interrupt_step=25), tmp_path, time_limit=30)
    for _ in range(2):
        train_task(ToyTask(), tmp_path, time_limit=30)
        assert [(row["step"], row["seconds"]) for row in read_history(tmp_path)] == [(20, 20), (30, 30)]
    assert "Raise `time_limit`" in capsys.readouterr().err


def test_time_limit_replays_only_while_next_batch_is_pending(tmp_path, fake_clock, learning_rates):
    class SlowTask(ToyTask):
        def __getitem__(self, key):
            while not key.is_validation and key.step == 1 and len(learning_rates) < 4:
                time.sleep(0.001)
            return super().__getitem__(key)

    fit_task(SlowTask(), Config(output=tmp_path, time_limit=3, replay={"updates": 1000}))
    assert 3 + 3 <= len(learning_rates) < 1000


def test_workers_receive_data_from_self_training(tmp_path):
    fit_task(ExtendedTask(), Config(output=tmp_path, steps=2, checkpoint_every=1, workers=1))
    first_row, last_row = read_history(tmp_path)
    assert last_row["training loss"] > 100 * first_row["training loss"]


def test_training_reduces_loss_and_writes_plot(tmp_path):
    task = ToyTask()
    batch = task[BatchKey("test", 0, 4)]
    initial_loss = task.objective(batch)["loss"]
    assert train_task(task, tmp_path).objective(batch)["loss"] < initial_loss / 3
    assert (tmp_path / "loss.png").read_bytes().startswith(b"\x89PNG")


def test_replay_reduces_loss_without_more_samples(tmp_path):
    batch, losses = ToyTask()[BatchKey("test", 0, 16)], []
    for updates in (0, 3):
        (directory := tmp_path / str(updates)).mkdir()
        replay = {"updates": updates, "kept_steps": 4}
        config = Config(output=directory, steps=10, learning_rate=0.01, warmup_steps=0, replay=replay)
        fit_task(task := ToyTask(), config)
        losses.append(task.objective.eval()(batch)["loss"])
        (row,) = read_history(directory)
        assert row["samples"] == 10 * config.batch_size
    assert losses[1] < 0.8 * losses[0]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"optimiser": "adamw", "schedule": "cosine"},
        {"optimiser": "radam-lookahead", "schedule": "growing-batch", "largest_pass": 32},
    ],
)
def test_resumed_run_equals_uninterrupted_run(tmp_path, settings):
    with pytest.raises(KeyboardInterrupt):
        train_task(ToyTask(interrupt_step=31), tmp_path / "resumed", **settings)
    assert read_tensors(tmp_path / "resumed" / CHECKPOINT_FILE)[1]["step"] == "20"
    assert torch.equal(
        train_task(ToyTask(), tmp_path / "resumed", **settings).exported_weights,
        train_task(ToyTask(), tmp_path / "uninterrupted", **settings).exported_weights,
    )


def test_training_rejects_pickle_as_checkpoint(tmp_path):
    torch.save({"step": 3}, tmp_path / CHECKPOINT_FILE)
    with pytest.raises(ValueError, match="cannot read the weights"):
        train_task(ToyTask(), tmp_path)


def test_resume_rejects_changed_seed(tmp_path):
    train_task(ToyTask(), tmp_path)
    with pytest.raises(ValueError, match="seed=0, not 1"):
        fit_task(ToyTask(), Config(output=tmp_path, seed=1))


def test_moving_average_window_grows_to_averaged_steps(tmp_path):
    model = nn.BatchNorm1d(1)
    state, expected = TrainingState(model, Config(output=tmp_path, averaged_steps=2)), 1.0
    for step in range(1, 16):
        for tensor in (model.weight, model.running_var, model.num_batches_tracked):
            tensor.data.fill_(2 * step)
        state.step = step
        state.average.update_parameters(model)
        expected += (2 * step - expected) / min(1 + step / 10, 2)
    average = state.average.module
    assert [average.weight.item(), average.running_var.item()] == pytest.approx([expected, expected])
    assert average.num_batches_tracked == 0
