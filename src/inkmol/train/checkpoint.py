"""The state of a training run, and the safetensors checkpoint that it resumes from."""

import json
from pathlib import Path
from typing import Any

from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from inkmol.nets.tensors import read_tensors, write_tensors
from inkmol.train.config import Config
from inkmol.train.optimisers import make_optimisers

CHECKPOINT_FILE = "checkpoint.safetensors"
IMMUTABLE_SETTINGS = ("seed", "start_from", "optimiser")


class TrainingState:
    """A model with its optimisers, and the moving `average` of its weights, which is validated and exported.

    `history` has one row per validation, with the keys "step", "samples" (the total so far), "training loss",
    and the objective's validation metrics. With a `time_limit`, it also has "seconds", the training time so
    far. Checkpoints store these keys.
    """

    def __init__(self, model: nn.Module, config: Config) -> None:
        self.model, self.config, self.step = model, config, 0
        self.optimisers = make_optimisers(model, config)
        self.history: list[dict[str, float]] = []
        self.average = AveragedModel(model, multi_avg_fn=self._update_average, use_buffers=True).eval()
        self.average.n_averaged.fill_(1)  # at 0, an update would discard the initial or restored average

    def get_total(self, key: str) -> float:
        """Return `key`, "samples" or "seconds", at the last validation, or 0 if none was recorded."""
        return self.history[-1].get(key, 0) if self.history else 0

    def _update_average(self, averages: Any, tensors: Any, count: Any) -> None:
        """Average over a window that grows with `step` to `averaged_steps`. Integer buffers are skipped."""
        if averages[0].is_floating_point():
            window = min(1 + self.step / 10, self.config.averaged_steps)
            get_ema_multi_avg_fn(decay=1 - 1 / window)(averages, tensors, count)

    def save_checkpoint(self, path: Path) -> None:
        """Write the state and the config to `path`, atomically."""
        states = {"model": self.model.state_dict(), "average": self.average.module.state_dict()}
        for optimiser_index, optimiser in enumerate(self.optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                states[f"optimiser{optimiser_index}/{index}"] = state
        tensors = {f"{prefix}/{name}": state[name] for prefix, state in states.items() for name in state}
        history, settings = json.dumps(self.history), json.dumps(self.config.to_portable_dict())
        write_tensors(tensors, path, step=str(self.step), history=history, settings=settings)

    def restore_checkpoint(self, path: Path) -> None:
        """Load the state from `path`. Raise ValueError if the network or IMMUTABLE_SETTINGS differ."""
        tensors, metadata = read_tensors(path)
        saved, current = json.loads(metadata["settings"]), self.config.to_portable_dict()
        for name in IMMUTABLE_SETTINGS:
            if saved.get(name) != current[name]:
                raise ValueError(f"{path} has {name}={saved.get(name)}, not {current[name]}: change `output`")
        self.step, self.history = int(metadata["step"]), json.loads(metadata["history"])
        try:
            self.model.load_state_dict(_select_prefix("model/", tensors))
            self.average.module.load_state_dict(_select_prefix("average/", tensors))
        except RuntimeError as error:
            raise ValueError(f"{path} has the weights of a different network: change `output`") from error
        for optimiser_index, optimiser in enumerate(self.optimisers):
            weights, states = [weight for group in optimiser.param_groups for weight in group["params"]], {}
            for index, weight in enumerate(weights):
                state = _select_prefix(f"optimiser{optimiser_index}/{index}/", tensors)
                states[index] = {name: _match_strides(tensor, weight) for name, tensor in state.items()}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": states})


def read_model_settings(output_directory: Path) -> dict[str, Any]:
    """Return the `model` table of the checkpoint in `output_directory`, or {} if there is none."""
    path = output_directory / CHECKPOINT_FILE
    model = json.loads(read_tensors(path)[1]["settings"]).get("model") if path.exists() else None
    return model if isinstance(model, dict) else {}


def _select_prefix(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def _match_strides(state: Tensor, weight: Tensor) -> Tensor:
    """Return `state` in the memory layout of `weight`, which fused optimisers assume."""
    return weight.detach().clone().copy_(state) if state.shape == weight.shape else state
