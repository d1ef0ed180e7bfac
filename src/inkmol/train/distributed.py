"""The device and rank of a training process, which runs alone or as one of several under torchrun."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

import torch
from torch import distributed

PROCESS_GROUP_TIMEOUT = timedelta(hours=6)  # other ranks wait while the first generates layouts


class ProcessContext(NamedTuple):
    device: torch.device
    rank: int = 0
    world_size: int = 1
    local_rank: int = 0

    @contextmanager
    def run_local_main_first(self) -> Iterator[None]:
        """Run the block in local rank 0 of each machine before the other ranks, so that it fills caches."""
        if self.world_size > 1 and self.local_rank > 0:
            distributed.barrier()
        yield
        if self.world_size > 1 and self.local_rank == 0:
            distributed.barrier()

    def gather_values[Value](self, value: Value) -> list[Value]:
        """Return the `value` of every process, in order of rank."""
        values = [value] * self.world_size
        if self.world_size > 1:
            distributed.all_gather_object(values, value)
        return values

    def enable_autocast(self) -> torch.autocast:
        """Return a context for bfloat16 mixed precision, disabled if the device lacks support."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=has_bfloat16(self.device))


def has_bfloat16(device: torch.device) -> bool:
    """Return whether `device` has native bfloat16 instructions; emulation is far slower than float32."""
    is_cuda = device.type == "cuda"
    return torch.cuda.is_bf16_supported(False) if is_cuda else torch.cpu._is_avx512_bf16_supported()


@contextmanager
def join_process_group(device_name: str) -> Iterator[ProcessContext]:
    """Select the device for `device_name` ("auto", "cpu" or "cuda"), and join any torchrun group.

    Raises ValueError for "cuda" without a GPU.
    """
    if device_name == "cuda" and not torch.cuda.is_available():
        raise ValueError('the config sets device = "cuda", but PyTorch finds no GPU')
    local_rank = int(os.environ.get("LOCAL_RANK", "0"))
    is_cuda = device_name != "cpu" and torch.cuda.is_available()
    device = torch.device("cuda", local_rank) if is_cuda else torch.device("cpu")
    if is_cuda:
        torch.cuda.set_device(device)
        torch.set_float32_matmul_precision("high")
        torch.backends.cuda.enable_cudnn_sdp(False)  # it builds a kernel for every batch shape
    if not distributed.is_available() or not distributed.is_torchelastic_launched():
        yield ProcessContext(device)
        return
    distributed.init_process_group("nccl" if is_cuda else "gloo", timeout=PROCESS_GROUP_TIMEOUT)
    try:
        yield ProcessContext(device, distributed.get_rank(), distributed.get_world_size(), local_rank)
    finally:
        distributed.destroy_process_group()
