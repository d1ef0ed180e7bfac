"""The interfaces between encoders and decoders."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from inkmol.models.sequence_spec import MIN_PATCH_FOREGROUND_LEVEL


class Memory(NamedTuple):
    """An encoder's output for a batch of images."""

    tokens: Tensor  # B × N × width
    positions: Tensor  # B × N × 2: each token's centre, as x and y in pixels
    mask: Tensor | None = None  # B × N: false for padding


class TokenSelection(NamedTuple):
    """The tokens to keep of each image, as `indices` (B × N) in raster order; `mask` is false for padding."""

    indices: Tensor
    mask: Tensor | None


class DecoderOutput(NamedTuple):
    logits: Tensor  # B × T × vocabulary size
    attention: Tensor | None = None  # B × layers × heads × T × N: cross-attention as log-probabilities


class Encoder(nn.Module):
    width: int
    stride: int  # pixels between neighbouring tokens

    def forward(self, pixels: Tensor, selection: TokenSelection | None = None) -> Memory:
        """Encode `pixels` (B × C × H × W), keeping only the tokens of any `selection`."""
        raise NotImplementedError


class Decoder(nn.Module):
    def forward(self, memory: Memory, tokens: Tensor, output_head_count: int = 0) -> DecoderOutput:
        """Return the logits after each of `tokens`.

        The output includes the cross-attention of each layer's first `output_head_count` heads.
        """
        raise NotImplementedError

    def start_decoding(self, memory: Memory) -> tuple[list[Tensor], list[Tensor]]:
        """Return the initial state and the constant context of `decode_step`, with one row for each image."""
        raise NotImplementedError

    def decode_step(
        self, tokens: Tensor, state: Sequence[Tensor], context: Sequence[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        """Return the logits of `forward` after one more of `tokens` in each row, and the next `state`.

        `tokens` and `state` have one row per beam. The rows of an image are contiguous.
        """
        raise NotImplementedError


def round_up(length: int) -> int:
    """Round `length` up to a multiple of 8, to limit the shapes for which CPU kernels must be built."""
    return -(-length // 8) * 8


def select_foreground_tokens(ink: Tensor, stride: int, token_count: int | None) -> TokenSelection:
    """Select the patches of `ink` with foreground. A `token_count` avoids a wait for the device."""
    maxima = ink.unflatten(1, (-1, stride)).amax(2).unflatten(2, (-1, stride)).amax(3).flatten(1)
    is_foreground = maxima >= maxima.amax(1, keepdim=True).clamp(max=MIN_PATCH_FOREGROUND_LEVEL)
    is_foreground, indices = is_foreground.byte().sort(stable=True, descending=True)
    token_count = token_count or round_up(int(is_foreground.sum(1).max()))
    return TokenSelection(indices[:, :token_count], is_foreground[:, :token_count].bool())


def flatten_grid(grid: Tensor, stride: float, selection: TokenSelection | None) -> Memory:
    """Return the `selection` of `grid` (B × rows × columns × width), or all of it. `stride` is in pixels."""
    batch_size, row_count, column_count, _ = grid.shape
    if selection is None:
        indices = torch.arange(row_count * column_count, device=grid.device).expand(batch_size, -1)
        tokens, mask = grid.flatten(1, 2), None
    else:
        indices, mask = selection
        offsets = torch.arange(batch_size, device=grid.device)[:, None] * (row_count * column_count)
        tokens = grid.flatten(0, 2).index_select(0, (indices + offsets).flatten()).unflatten(0, indices.shape)
    rows = indices // column_count
    cells = torch.stack((indices - rows * column_count, rows), -1)  # ONNX export lacks a dynamic remainder
    return Memory(tokens, (cells + 0.5) * stride, mask)
