"""The training loop that all tasks share."""

import itertools
import math
import time
import warnings
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from random import Random
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from inkmol.train.checkpoint import CHECKPOINT_FILE, TrainingState
from inkmol.train.config import Config
from inkmol.train.distributed import ProcessContext
from inkmol.train.progress import ProgressReporter
from inkmol.train.schedule import compute_schedule
from inkmol.train.task import Batch, BatchKey, SelfTrainingTask, Task

VALIDATION_BATCH_COUNT = 12
MAX_GRADIENT_NORM = 5.0


class Trainer:
    """Trains `task` in one `process` of a run, resuming from any checkpoint in `config.output`.

    Raises ValueError if that checkpoint does not match `config`, or differs between processes. The data
    loader's workers persist until the data changes, because each must be sent all the data.
    """

    def __init__(self, task: Task, config: Config, process: ProcessContext, *, quiet: bool = False) -> None:
        self._task, self._config, self._process = task, config, process
        self._state, self._model = TrainingState(task.objective, config), task.objective.train()
        if (config.output / CHECKPOINT_FILE).exists():
            self._state.restore_checkpoint(config.output / CHECKPOINT_FILE)
        if len(set(steps := process.gather_values(self._state.step))) > 1:
            problem = f"checkpoint steps differ across ranks: {steps}"
            raise ValueError(f"{problem}; output={config.output} must be on a shared file system")
        if process.world_size > 1:
            # Not every supported PyTorch has the new name for `broadcast_buffers`.
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                self._model = DistributedDataParallel(
                    self._model, broadcast_buffers=False, gradient_as_bucket_view=True
                )
        self._keys: list[BatchKey] = []
        self._loader = self._create_loader()
        self._replay_buffer: deque[list[Batch]] = deque(maxlen=config.replay.kept_steps)
        self._start_time, self._seconds = 0.0, self._state.get_total("seconds")
        is_quiet = quiet or process.rank > 0
        self._reporter = ProgressReporter(config, self._state.step, self._seconds, quiet=is_quiet)

    def fit(self) -> None:
        """Train up to `config.steps` or `config.time_limit`, then export the averaged model.

        Raises ValueError on divergence.
        """
        config, state, is_main = self._config, self._state, self._process.rank == 0
        self._start_time = time.monotonic() - self._seconds
        size, count = config.batch_size, min(VALIDATION_BATCH_COUNT, config.steps)
        keys = [BatchKey("validation", index, size, index * size) for index in range(count)]
        validation_batches = list(self._load_batches(keys))
        with self._reporter.progress_bar:
            while not self._is_finished():
                metrics = self._train_to_checkpoint()
                metrics |= self._validate_average(validation_batches) if is_main else {}
                state.history.append(self._process.gather_values(metrics)[0])  # each rank's schedule uses it
                if is_main:
                    state.save_checkpoint(config.output / CHECKPOINT_FILE)
                    self._reporter.report_validation(state.history)
                self._run_self_training()
        if is_main:
            state.model.load_state_dict(state.average.module.state_dict())
            self._task.export_model(config.output)

    def _is_finished(self) -> bool:
        return self._config.compute_progress(self._state.step, self._seconds) == 1

    def _run_self_training(self) -> None:
        """Let a `SelfTrainingTask` extend its data, and restart the workers, which hold copies of it."""
        task, state = self._task, self._state
        if self._is_finished() or not isinstance(task, SelfTrainingTask):
            return
        if task.extend_data(state.average.module, len(state.history), self._process):
            self._loader = self._create_loader()

    def _create_loader(self) -> DataLoader:
        worker_count = self._config.workers
        options: dict[str, Any] = {"num_workers": worker_count, "persistent_workers": worker_count > 0}
        return DataLoader(cast(Any, self._task.batches), batch_size=None, sampler=self._keys, **options)

    def _load_batches(self, keys: list[BatchKey]) -> Iterator[Batch]:
        self._keys[:], device = keys, self._process.device
        return ({name: tensor.to(device) for name, tensor in batch.items()} for batch in self._loader)

    def _train_to_checkpoint(self) -> dict[str, float]:
        """Train until the next checkpoint is due, and return the training part of its history row."""
        config, state, process = self._config, self._state, self._process
        next_checkpoint = (state.step // config.checkpoint_every + 1) * config.checkpoint_every
        steps = range(
            state.step, next_checkpoint if config.time_limit else min(config.steps, next_checkpoint)
        )
        batch_size, get_learning_rate = compute_schedule(config, state.history)
        micro_batch_count = math.ceil(batch_size / config.largest_pass)
        size = math.ceil(batch_size / micro_batch_count)
        sample_count = int(state.get_total("samples"))
        keys: list[BatchKey] = []
        for step, index in itertools.product(steps, range(micro_batch_count)):
            offset = sample_count + (len(keys) * process.world_size + process.rank) * size
            keys.append(BatchKey(f"{config.seed}/{process.rank}/{index}", step, size, offset))
        batches, losses = itertools.batched(self._load_batches(keys), micro_batch_count), []
        step_sample_count = size * micro_batch_count * process.world_size
        for step, future in zip(steps, self._prefetch_batches(batches, len(steps)), strict=False):
            seed = zlib.crc32(f"{config.seed}/{process.rank}/{step}".encode())
            torch.manual_seed(seed)  # for dropout
            learning_rate = get_learning_rate(step, self._seconds)
            micro_batches = list(self._await_batches(future, Random(seed), learning_rate))
            losses += self._update_weights(micro_batches, learning_rate)
            if config.replay.updates:
                self._replay_buffer.append(micro_batches)
            if config.time_limit:  # all ranks use the clock of rank 0
                self._seconds = process.gather_values(time.monotonic() - self._start_time)[0]
            elif config.replay.updates:
                for replayed in Random(seed).choices(self._replay_buffer, k=config.replay.updates):
                    self._update_weights(replayed, learning_rate)
            state.step, sample_count = state.step + 1, sample_count + step_sample_count
            state.average.update_parameters(state.model)
            self._reporter.report_step(step_sample_count, state.step, self._seconds)
            if self._is_finished():
                break
        # A test after each update would make the host wait for the GPU.
        if not nn.utils.get_total_norm(list(state.model.parameters())).isfinite():
            raise ValueError(f"training diverged by step {state.step}: lower learning_rate, and run it again")
        row = {
            "step": state.step,
            "samples": sample_count,
            "training loss": torch.stack(losses).mean().item(),
        }
        return row | ({"seconds": self._seconds} if config.time_limit else {})

    def _prefetch_batches[Value](self, batches: Iterator[Value], count: int) -> Iterator[Future[Value]]:
        """Yield a future for each of `count` `batches`. A thread loads each during the previous step."""
        with ThreadPoolExecutor(1) as executor:
            futures = deque([executor.submit(next, batches)])
            for index in range(count):
                if index + 1 < count:
                    futures.append(executor.submit(next, batches))
                yield futures.popleft()

    def _await_batches(
        self, future: Future[tuple[Batch, ...]], rng: Random, learning_rate: float
    ) -> tuple[Batch, ...]:
        """Return the result of `future`. With a `time_limit`, replay batches until all ranks have theirs."""
        if self._config.time_limit and self._replay_buffer:
            for _ in range(self._config.replay.updates):
                if all(self._process.gather_values(future.done())):
                    break
                self._update_weights(rng.choice(self._replay_buffer), learning_rate)
        return future.result()

    def _update_weights(self, micro_batches: list[Batch], learning_rate: float) -> list[Tensor]:
        """Accumulate gradients over `micro_batches`, step the optimisers, and return each batch's loss."""
        state, losses = self._state, []
        for batch in micro_batches:
            with self._process.enable_autocast():
                loss = self._model(batch)["loss"]
            (loss / len(micro_batches)).backward()
            losses.append(loss.detach())
        nn.utils.clip_grad_norm_(state.model.parameters(), MAX_GRADIENT_NORM, foreach=True)
        for optimiser in state.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate
            optimiser.step()
        state.model.zero_grad()
        return losses

    def _validate_average(self, batches: list[Batch]) -> dict[str, float]:
        """Return the mean of each metric of the averaged model over `batches`, ignoring NaN."""
        with torch.no_grad(), torch.compiler.set_stance("force_eager"), self._process.enable_autocast():
            rows = [self._state.average(batch) for batch in batches]
        return {name: torch.stack([row[name].float() for row in rows]).nanmean().item() for name in rows[0]}
