"""Opens ONNX Runtime sessions that are configured for inputs of varying size."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime

from inkmol.core.arrays import Floats, Ink

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC"}  # the default times every algorithm for each new size


class RuntimeOptions(NamedTuple):
    """The number of CPU `threads` for each network, and whether to run it on a `gpu`."""

    threads: int = 1
    gpu: bool = False


def open_session(path: Path, options: RuntimeOptions, data_file: str = "") -> onnxruntime.InferenceSession:
    """Load the ONNX file `path`, whose external tensors are in the file `data_file` beside it.

    Raises ValueError if it is damaged, or if `options.gpu` cannot be met.
    """
    if options.gpu and CUDA not in onnxruntime.get_available_providers():
        raise ValueError("reading on a GPU requires the package onnxruntime-gpu instead of onnxruntime")
    config = onnxruntime.SessionOptions()
    config.intra_op_num_threads = options.threads
    config.log_severity_level = 4
    config.enable_mem_pattern = False  # input sizes vary, so no allocation plan is ever reused
    config.add_session_config_entry("session.intra_op.allow_spinning", "0")
    providers = [(CUDA, CUDA_OPTIONS), CPU] if options.gpu else [CPU]
    try:
        if data_file:
            data = path.with_name(data_file).read_bytes()
            config.add_external_initializers_from_files_in_memory([data_file], [data], [len(data)])
        session = onnxruntime.InferenceSession(path.read_bytes(), config, providers, enable_fallback=False)
    except Exception as error:  # ONNX Runtime's exceptions have no other common base class
        reason = "cannot be loaded on the GPU" if options.gpu else "is damaged"
        raise ValueError(f"the model in {path.parent} {reason}: {error}") from error
    if options.gpu and CUDA not in session.get_providers():  # it falls back to the CPU with only a warning
        raise ValueError("the GPU cannot be used: ONNX Runtime could not load CUDA and cuDNN")
    return session


def to_input_tensor(ink: Ink) -> Floats:
    """Convert `ink` to a 1 × 1 × height × width tensor with values from 0 to 1."""
    return np.multiply(ink, np.float32(1 / 255), dtype=np.float32)[None, None]
