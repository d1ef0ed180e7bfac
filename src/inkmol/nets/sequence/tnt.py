"""Transformer in Transformer (Han et al., 2021) with any number of levels. ICMDT's Deep TNT has three."""

import math
from itertools import pairwise
from typing import Literal, Self

import torch
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional as F

from inkmol.core.settings import Settings
from inkmol.nets.sequence import layers
from inkmol.nets.sequence.protocols import Encoder, Memory, TokenSelection, flatten_grid


class LevelSpec(Settings):
    """One level: the side of its patches in `pixels`, its token and MLP widths, and its attention heads."""

    pixels: PositiveInt
    width: PositiveInt
    hidden: PositiveInt
    heads: PositiveInt

    def build_layer(self) -> layers.EncoderLayer:
        attention = layers.SelfAttention(self.width, self.heads, bias=False)
        return layers.EncoderLayer(attention, layers.make_mlp(self.width, self.hidden))


class TNTSpec(Settings):
    """`levels` run from the smallest patches (cells) to the largest (the exterior level).

    Each of the `blocks` has one layer per level, and `exterior_only_layers` follow them. `cell_positions` and
    `patch_positions` are the position encodings of the first and the last level.
    """

    kind: Literal["tnt"] = "tnt"
    levels: tuple[LevelSpec, ...] = Field(min_length=2)
    blocks: PositiveInt = 12
    exterior_only_layers: NonNegativeInt = 0
    cell_positions: Literal["learned", "fixed"] = "learned"
    patch_positions: Literal["learned", "rotary", "none"] = "learned"
    class_token: bool = False

    @model_validator(mode="after")
    def _validate_levels(self) -> Self:
        for inner, outer in pairwise(self.levels):
            if outer.pixels % inner.pixels:
                raise ValueError(f"levels: pixels={outer.pixels} must be a multiple of {inner.pixels}")
        for level in self.levels:
            if level.width % level.heads:
                raise ValueError(f"levels: width={level.width} must be a multiple of heads={level.heads}")
        return self

    def build_encoder(self, in_channels: int, image_size: int | None) -> Encoder:
        """Build a TNT for `in_channels`. Raises ValueError if learned positions have no `image_size`."""
        if image_size is None and self.patch_positions == "learned":
            raise ValueError('patch_positions="learned" requires framing.size')
        return TNT(self, in_channels, image_size or 0)


class TNT(Encoder):
    """Below the exterior level each patch is processed independently, so omitted blank patches cost nothing.

    `cells` embeds pixels as tokens of the first level. For each further level, `embeddings` makes a token of
    a patch's children, to which `child_positions` are added first. `inner` and `exterior` hold the layers of
    each block.
    """

    def __init__(self, spec: TNTSpec, in_channels: int, image_size: int) -> None:
        super().__init__()
        cell, exterior = spec.levels[0], spec.levels[-1]
        self.spec, self.width, self.stride = spec, exterior.width, exterior.pixels
        self.size_ratios = [outer.pixels // inner.pixels for inner, outer in pairwise(spec.levels)]
        level_pairs = zip(self.size_ratios, pairwise(spec.levels), strict=True)
        shapes = [(ratio**2, inner.width, outer.width) for ratio, (inner, outer) in level_pairs]
        self.cells = nn.Conv2d(in_channels, cell.width, 2 * cell.pixels - 1, cell.pixels, cell.pixels - 1)
        self.embeddings = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(count * inner), nn.Linear(count * inner, outer), nn.LayerNorm(outer))
            for count, inner, outer in shapes
        )
        self.child_positions = nn.ParameterList(_make_embedding(count, inner) for count, inner, _ in shapes)
        if spec.cell_positions == "fixed":
            encoding = layers.encode_positions(torch.arange(self.size_ratios[0] ** 2), cell.width)
            self.child_positions[0] = nn.Parameter(encoding, requires_grad=False)
        patch_count, is_learned = (image_size // self.stride) ** 2, spec.patch_positions == "learned"
        self.patch_positions = _make_embedding(patch_count, self.width) if is_learned else None
        self.class_token = _make_embedding(1, self.width) if spec.class_token else None
        self.inner = nn.ModuleList(InnerLevels(spec.levels, shapes) for _ in range(spec.blocks))
        layer_count = spec.blocks + spec.exterior_only_layers
        self.exterior = nn.ModuleList(exterior.build_layer() for _ in range(layer_count))
        self.norm = nn.LayerNorm(self.width)

    def forward(self, pixels: Tensor, selection: TokenSelection | None = None) -> Memory:
        grid = self.cells(pixels).movedim(1, -1)
        for ratio in self.size_ratios:
            grid = grid.unflatten(2, (-1, ratio)).unflatten(1, (-1, ratio)).transpose(2, 3).flatten(3)
        children, positions, mask = flatten_grid(grid, self.stride, selection)
        states = []
        for embedding, child_positions in zip(self.embeddings, self.child_positions, strict=True):
            states.append(children.reshape(-1, *child_positions.shape) + child_positions)
            children = embedding(states[-1].flatten(1))
        x, rotary = children.view(*positions.shape[:2], -1), None
        if self.patch_positions is not None:
            position_grid = self.patch_positions.view(*grid.shape[1:3], -1).expand(len(x), -1, -1, -1)
            x = x + flatten_grid(position_grid, self.stride, selection).tokens
        if self.class_token is not None:
            x = torch.cat((self.class_token.expand(len(x), 1, -1), x), 1)
            positions = F.pad(positions, (0, 0, 1, 0), value=-self.stride)
            mask = None if mask is None else F.pad(mask, (1, 0), value=True)
        if self.spec.patch_positions == "rotary":
            rotary = layers.encode_rotary(positions / self.stride, self.width // self.spec.levels[-1].heads)
        for index, layer in enumerate(self.exterior):
            if index < len(self.inner):
                states, update = self.inner[index](states)
                update = update.view(len(x), -1, self.width)
                x = x + F.pad(update, (0, 0, x.shape[1] - update.shape[1], 0))
            x = layer(x, mask, rotary)
        return Memory(self.norm(x), positions, mask)


class InnerLevels(layers.Compilable):
    """One block's levels below the exterior. `layers` attend among siblings; `fusions` project to the parent.

    `shapes` has, for each level, the count of children per parent, their width, and the parent's width.
    """

    def __init__(self, levels: tuple[LevelSpec, ...], shapes: list[tuple[int, int, int]]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(level.build_layer() for level in levels[:-1])
        self.fusions = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(inner), nn.Flatten(), nn.Linear(count * inner, outer))
            for count, inner, outer in shapes
        )

    def forward(self, states: list[Tensor]) -> tuple[list[Tensor], Tensor]:
        """Return the new `states` (each parents × children × width), and the exterior tokens' update."""
        new_states: list[Tensor] = []
        update = states[0]
        for layer, fusion, state in zip(self.layers, self.fusions, states, strict=True):
            new_states.append(layer(state + update.view_as(state) if new_states else state))
            update = fusion(new_states[-1])
        return new_states, update


def resize_positions(embedding: Tensor, patch_count: int) -> Tensor:
    """Interpolate a learned position `embedding` (patches × width) to a square grid of `patch_count`."""
    grid = embedding.float().T.unflatten(1, (math.isqrt(len(embedding)), -1))[None]
    return F.interpolate(grid, math.isqrt(patch_count), mode="bicubic")[0].flatten(1).T


def _make_embedding(row_count: int, width: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(row_count, width) * 0.02)
