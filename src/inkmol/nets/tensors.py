"""Reads and writes tensor files. They are safetensors, so loading one never executes code."""

from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

FORMAT_VERSION = "1"


def to_float16_state(network: nn.Module) -> dict[str, Tensor]:
    """Return the state dict of `network` on the CPU, with floating-point tensors in float16."""
    state = {name: tensor.cpu() for name, tensor in network.state_dict().items()}
    return {name: tensor.half() if tensor.is_floating_point() else tensor for name, tensor in state.items()}


def write_tensors(tensors: dict[str, Tensor], path: Path, **metadata: str) -> None:
    """Write `tensors` and `metadata` to `path`, replacing any existing file atomically."""
    partial_path = path.with_name(path.name + ".partial")
    contiguous = {name: tensor.contiguous() for name, tensor in tensors.items()}
    partial_path.write_bytes(save(contiguous, {"format": FORMAT_VERSION, **metadata}))
    partial_path.replace(path)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Return the tensors and metadata in `path`.

    Raises ValueError if the file is missing, corrupt or of another format version.
    """
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if (version := metadata.get("format")) != FORMAT_VERSION:
                raise ValueError(f"{path} has format {version}, but inkmol supports format {FORMAT_VERSION}")
            return {name: file.get_tensor(name) for name in file.keys()}, metadata  # noqa: SIM118
    except (SafetensorError, FileNotFoundError) as error:
        raise ValueError(f"cannot read the weights in {path}: {error}") from error
