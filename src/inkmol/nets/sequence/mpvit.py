"""MPViT (Lee et al., 2022), the multi-path vision Transformer that is MPOCSR's encoder."""

from typing import Any, Literal, Self

import torch
from pydantic import PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional as F

from inkmol.core.settings import Settings
from inkmol.nets.sequence.depthwise import DepthwiseConv, apply_wide_depthwise
from inkmol.nets.sequence.layers import Compilable, make_mlp
from inkmol.nets.sequence.protocols import Encoder, Memory, TokenSelection, flatten_grid

HEADS_PER_KERNEL = {3: 2, 5: 3, 7: 3}  # how many heads get their relative positions from each kernel size
HEAD_COUNT = sum(HEADS_PER_KERNEL.values())


class MPViTSpec(Settings):
    """`widths`, `layers`, `paths` and `strides` have one entry per stage.

    `drop_path` is the stochastic depth rate of the last layer; the rate rises linearly from 0 in the first.
    """

    kind: Literal["mpvit"] = "mpvit"
    widths: tuple[PositiveInt, ...]
    layers: tuple[PositiveInt, ...]
    paths: tuple[PositiveInt, ...] = (2, 3, 3, 3)
    strides: tuple[Literal[1, 2], ...] = (1, 2, 2, 2)
    mlp_ratio: PositiveInt = 4
    drop_path: float = 0.0

    @model_validator(mode="after")
    def _validate_stages(self) -> Self:
        if not 0 < len(self.widths) == len(self.layers) == len(self.paths) == len(self.strides):
            raise ValueError("widths, layers, paths and strides must each have one entry per stage")
        if any(width % HEAD_COUNT for width in self.widths):
            raise ValueError(f"widths={list(self.widths)} must be multiples of {HEAD_COUNT}")
        return self

    def build_encoder(self, in_channels: int, image_size: int | None) -> Encoder:
        """Build an MPViT for `in_channels`. It does not depend on `image_size`."""
        return MPViT(self, in_channels)


class MPViT(Encoder):
    def __init__(self, spec: MPViTSpec, channels: int) -> None:
        super().__init__()
        width = spec.widths[0]
        self.width, self.stride = spec.widths[-1], 4 * 2 ** spec.strides.count(2)
        self.stem = nn.Sequential(ConvBlock(channels, width // 2, 3, 2), ConvBlock(width // 2, width, 3, 2))
        drop_rates = torch.linspace(0, spec.drop_path, sum(spec.layers), device="cpu")
        stage_rates = enumerate(drop_rates.split(list(spec.layers)))
        self.stages = nn.Sequential(*(Stage(spec, index, rates.tolist()) for index, rates in stage_rates))

    def forward(self, pixels: Tensor, selection: TokenSelection | None = None) -> Memory:
        return flatten_grid(self.stages(self.stem(pixels)).movedim(1, -1), self.stride, selection)


class Stage(nn.Module):
    """Stage `index` of `spec`: Transformer `paths` over patch `embeddings` of increasing receptive field.

    `local` is a parallel convolutional branch, and `fusion` merges it with the paths.
    """

    def __init__(self, spec: MPViTSpec, index: int, drop_rates: list[float]) -> None:
        super().__init__()
        width, path_count = spec.widths[index], spec.paths[index]
        self.embeddings = nn.ModuleList(
            nn.Sequential(DepthwiseConv(width, 3, stride, bias=False), ConvBlock(width, width))
            for stride in (spec.strides[index], *[1] * (path_count - 1))
        )
        self.local = nn.Sequential(ConvBlock(width, width), ConvBlock(width, width, 3, groups=width))
        self.local.append(ConvBlock(width, width, linear=True))
        self.paths = nn.ModuleList(Path(width, spec.mlp_ratio, drop_rates) for _ in range(path_count))
        self.fusion = ConvBlock(width * (path_count + 1), spec.widths[min(index + 1, len(spec.widths) - 1)])

    def forward(self, x: Tensor) -> Tensor:
        """Fuse the convolutional branch and the transformer paths of `x` (B × C × H × W)."""
        branches: list[Tensor] = []
        for embedding, path in zip(self.embeddings, self.paths, strict=True):
            x = embedding(x)
            if not branches:
                branches.append(x + self.local(x))
            branches.append(path(x))
        return self.fusion(torch.cat(branches, 1))


class Path(nn.Module):
    """Transformer layers that share a convolutional `position` encoding and a `relative` position encoding.

    `projections` computes each layer's query, key and value.
    """

    def __init__(self, width: int, mlp_ratio: int, drop_rates: list[float]) -> None:
        super().__init__()
        self.position = DepthwiseConv(width, 3)
        self.relative = nn.ModuleList(
            DepthwiseConv(width // HEAD_COUNT * count, kernel) for kernel, count in HEADS_PER_KERNEL.items()
        )
        self.projections = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width, 1e-6), nn.Linear(width, 3 * width)) for _ in drop_rates
        )
        self.layers = nn.ModuleList(PathLayer(width, mlp_ratio, rate) for rate in drop_rates)

    def forward(self, x: Tensor) -> Tensor:
        """Apply the transformer layers to `x` (B × C × H × W), and keep its shape."""
        for projection, layer in zip(self.projections, self.layers, strict=True):
            grid = (x + self.position(x)).movedim(1, -1)
            qkv = projection(grid)
            inputs = (grid, qkv, self._encode_relative_positions(qkv.chunk(3, -1)[2]))
            x = layer(*(tensor.flatten(1, 2) for tensor in inputs)).view_as(grid).movedim(-1, 1)
        return x

    def _encode_relative_positions(self, values: Tensor) -> Tensor:
        """Apply the three `relative` convolutions as one, with the smaller kernels padded."""
        convs: list[Any] = list(self.relative)
        kernels = [F.pad(conv.weight, [max(HEADS_PER_KERNEL) // 2 - conv.padding[0]] * 4) for conv in convs]
        bias = torch.cat([conv.bias for conv in convs]).to(values.dtype)
        output = apply_wide_depthwise(values.contiguous().movedim(-1, 1), torch.cat(kernels))
        return output.movedim(1, -1) + bias


class PathLayer(Compilable):
    """A layer with factorised attention, whose cost is linear in N. Its input `x` is B × N × width."""

    def __init__(self, width: int, mlp_ratio: int, drop_rate: float) -> None:
        super().__init__()
        self.drop_rate = drop_rate
        self.out, self.norm = nn.Linear(width, width), nn.LayerNorm(width, 1e-6)
        self.feed_forward = make_mlp(width, width * mlp_ratio)

    def forward(self, x: Tensor, qkv: Tensor, relative_encoding: Tensor) -> Tensor:
        """Apply factorised attention and the MLP to `x`.

        `x` and `relative_encoding` are B × tokens × width, and `qkv` is three times as wide.
        """
        query, key, value = qkv.chunk(3, -1)
        head_width = self.out.in_features // HEAD_COUNT
        # One wide product, masked to a block for each head, is faster than eight narrow ones.
        head_indices = torch.arange(self.out.in_features, device=x.device) // head_width
        context = (key.mT.softmax(-1) @ value) * (head_indices[:, None] == head_indices)
        x = x + self._drop_path(self.out(query @ (context * head_width**-0.5) + query * relative_encoding))
        return x + self._drop_path(self.feed_forward(self.norm(x)))

    def _drop_path(self, branch: Tensor) -> Tensor:
        if not (self.training and self.drop_rate):
            return branch
        return branch * F.dropout(branch.new_ones(len(branch), 1, 1), self.drop_rate)


class ConvBlock(nn.Module):
    """A convolution, then `finish`: BatchNorm and, unless `linear` is set, Hardswish."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel: int = 1,
        stride: int = 1,
        groups: int = 1,
        linear: bool = False,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(
            in_channels, out_channels, kernel, stride, kernel // 2, groups=groups, bias=False
        )
        self.finish = _NormActivation(out_channels, linear)

    def forward(self, x: Tensor) -> Tensor:
        """Convolve `x` (B × C × H × W), and apply `finish` to the channels of each position."""
        if self.conv.kernel_size == (1, 1):  # unlike a convolution, this needs no kernel for each shape
            grid = F.linear(x.movedim(1, -1), self.conv.weight.flatten(1))
        else:
            grid = self.conv(x).movedim(1, -1)
        return self.finish(grid.flatten(0, 2)).view_as(grid).movedim(-1, 1)


class _NormActivation(Compilable):
    def __init__(self, width: int, linear: bool) -> None:
        super().__init__()
        self.norm, self.activation = nn.BatchNorm1d(width), nn.Identity() if linear else nn.Hardswish()

    def forward(self, rows: Tensor) -> Tensor:
        return self.activation(self.norm(rows))
