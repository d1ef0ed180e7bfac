"""Depthwise convolution that avoids two cases in which PyTorch's trains very slowly on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class DepthwiseConv(nn.Conv2d):
    """Runs in float32 when strided on a CPU, where bfloat16 is up to ten times slower."""

    def __init__(self, channels: int, kernel: int, stride: int = 1, *, bias: bool = True) -> None:
        super().__init__(channels, channels, kernel, stride, kernel // 2, groups=channels, bias=bias)

    def forward(self, input: Tensor) -> Tensor:
        """Convolve `input` (B × C × H × W); a strided convolution on a CPU runs in float32."""
        if not input.is_cpu or self.stride == (1, 1):
            return super().forward(input)
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float())


def apply_wide_depthwise(x: Tensor, kernels: Tensor) -> Tensor:
    """Convolve `x` (B × C × H × W) with `kernels` (C × 1 × K × K), without a stride or a bias."""
    kernels = kernels.to(x.dtype)
    return _WideDepthwise.apply(x, kernels) if x.is_cpu else _apply_depthwise(x, kernels, kernels.shape[-1])


class _WideDepthwise(torch.autograd.Function):
    """Computes the kernel gradient as a convolution, which is five times faster for kernels wider than 3."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, kernels: Tensor) -> Tensor:
        ctx.save_for_backward(x, kernels)
        return _apply_depthwise(x, kernels, kernels.shape[-1])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        """Stack the batch vertically, with padding between images, so that one convolution sums over it."""
        x, kernels = ctx.saved_tensors
        size = kernels.shape[-1]
        padded = (F.pad(images.movedim(1, -1), (0, 0, 0, 0, 0, size // 2)) for images in (x, gradient))
        stacked_x, stacked_gradient = (images.flatten(0, 1)[None] for images in padded)
        kernel_gradient = _apply_depthwise(stacked_x.movedim(-1, 1), stacked_gradient.movedim(-1, 0), size)
        return _apply_depthwise(gradient, kernels.flip(2, 3), size), kernel_gradient.transpose(0, 1)


def _apply_depthwise(x: Tensor, kernels: Tensor, kernel_size: int) -> Tensor:
    return F.conv2d(x, kernels, padding=kernel_size // 2, groups=len(kernels))
