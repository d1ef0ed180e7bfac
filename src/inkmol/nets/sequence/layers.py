"""The layers and position encodings that the Transformers share."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

GRID_FREQUENCY_BASE = 30.0  # tokens per radian at the lowest frequency, for positions in an image
MAX_UNFUSED_TOKENS = 4  # for so few tokens, fused attention costs more to set up than it saves


class Compilable(nn.Module):
    """A layer that is compiled separately, so equal layers share one compilation for all batch shapes."""


def compile_layers(module: nn.Module) -> None:
    """Apply `torch.compile` to every outermost `Compilable` in `module`."""
    torch._dynamo.config.recompile_limit = 32  # layers of every width count as one function
    if isinstance(module, Compilable):
        module.compile(dynamic=True)
    else:
        for child in module.children():
            compile_layers(child)


def encode_positions(positions: Tensor, width: int, frequency_base: float = 10_000.0) -> Tensor:
    """Return the sinusoidal encoding of `positions`, which adds a last axis of size `width`.

    Angular frequencies fall geometrically from 1 towards 1 / `frequency_base`.
    """
    angles = _compute_angles(positions, width // 2, frequency_base)
    return torch.cat((angles.sin(), angles.cos()), -1)


def encode_grid_positions(positions: Tensor, width: int) -> Tensor:
    """Return the sinusoidal encoding (… × `width`) of `positions` (… × 2, in token strides)."""
    return encode_positions(positions, width // 2, GRID_FREQUENCY_BASE).flatten(-2)


def encode_rotary(positions: Tensor, head_width: int, frequency_base: float = GRID_FREQUENCY_BASE) -> Tensor:
    """Return the rotary cosines and signed sines (… × 1 × 2 × 2 × `head_width`/2) of `positions` (… × axes).

    `frequency_base` is as in `encode_positions`.
    """
    angles = _compute_angles(positions, head_width // 2 // positions.shape[-1], frequency_base).flatten(-2)
    cos, sin = angles.cos(), angles.sin()
    return torch.stack((cos, cos, -sin, sin), -2).unflatten(-2, (2, 2)).unsqueeze(-4)


def _compute_angles(positions: Tensor, count: int, frequency_base: float) -> Tensor:
    return positions[..., None] * frequency_base ** -(torch.arange(count, device=positions.device) / count)


def _apply_rotary(x: Tensor, rotary: Tensor) -> Tensor:
    """Rotate `x`, whose last axis has the real parts and then the imaginary parts."""
    pairs, (cos, sin) = x.unflatten(-1, (2, -1)), rotary.to(x.dtype).unbind(-3)
    return torch.addcmul(pairs * cos, pairs.flip(-2), sin).flatten(-2)


def apply_attention(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None, is_causal: bool = False
) -> Tensor:
    """Return scaled dot-product attention, with the heads concatenated.

    `query`, `key` and `value` are B × tokens × heads × head width. `mask` (B × tokens) is false for padding.
    With `is_causal`, no token attends to a later one.
    """
    if query.shape[1] == key.shape[1] <= MAX_UNFUSED_TOKENS and mask is None and not is_causal:
        weights = ((query[:, :, None] * key[:, None]).sum(-1) * query.shape[-1] ** -0.5).softmax(2)
        return (weights[..., None] * value[:, None]).sum(2).flatten(2)
    mask = None if mask is None else mask[:, None, None]
    if query.is_cpu:  # on a CPU the backward pass is four times slower in bfloat16
        query, key, value = query.float(), key.float(), value.float()
    query, key, value = query.transpose(1, 2), key.transpose(1, 2), value.transpose(1, 2)
    with torch.autocast("cpu", enabled=False):
        output = F.scaled_dot_product_attention(query, key, value, mask, is_causal=is_causal)
    return output.transpose(1, 2).flatten(2)


class SelfAttention(nn.Module):
    def __init__(self, width: int, head_count: int, *, bias: bool = True) -> None:
        super().__init__()
        self.head_count = head_count
        self.qkv, self.out = nn.Linear(width, 3 * width, bias), nn.Linear(width, width)

    def project_qkv(self, x: Tensor, rotary: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        """Return the query, key and value of `x`. `rotary` is a result of `encode_rotary`, or None."""
        heads = self.qkv(x).unflatten(-1, (3 * self.head_count, -1))
        query_key, value = heads.split([2 * self.head_count, self.head_count], 2)
        query, key = (query_key if rotary is None else _apply_rotary(query_key, rotary)).chunk(2, 2)
        return query, key, value

    def forward(self, x: Tensor, mask: Tensor | None, rotary: Tensor | None, causal: bool = False) -> Tensor:
        """Attend within `x` (B × tokens × width). `rotary` is from `encode_rotary`.

        `mask` (B × tokens) is false for padding. With `causal`, no token attends to a later one.
        """
        return self.out(apply_attention(*self.project_qkv(x, rotary), mask, causal))


class ResidualConnection(nn.Module):
    """Adds a branch to its input, with LayerNorm before the branch (`pre_norm`) or after the sum."""

    def __init__(self, width: int, pre_norm: bool, dropout: float) -> None:
        super().__init__()
        self.norm, self.pre_norm, self.dropout = nn.LayerNorm(width), pre_norm, nn.Dropout(dropout)

    def prepare_input(self, x: Tensor) -> Tensor:
        """Return the branch's input: `x`, normalised if `pre_norm`."""
        return self.norm(x) if self.pre_norm else x

    def add_branch(self, x: Tensor, branch: Tensor) -> Tensor:
        """Add the output `branch` to `x` after dropout, and normalise the sum unless `pre_norm`."""
        x = x + self.dropout(branch)
        return x if self.pre_norm else self.norm(x)


def make_mlp(width: int, hidden_width: int, activation: type[nn.Module] = nn.GELU) -> nn.Sequential:
    """Return two linear layers, `width` to `hidden_width` and back, with `activation` between them."""
    return nn.Sequential(nn.Linear(width, hidden_width), activation(), nn.Linear(hidden_width, width))


class EncoderLayer(Compilable):
    """`first` and `second` are the residual connections around `attention` and `feed_forward`."""

    def __init__(
        self, attention: SelfAttention, feed_forward: nn.Module, pre_norm: bool = True, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.attention, self.feed_forward = attention, feed_forward
        self.first = ResidualConnection(attention.out.out_features, pre_norm, dropout)
        self.second = ResidualConnection(attention.out.out_features, pre_norm, dropout)

    def forward(self, x: Tensor, mask: Tensor | None = None, rotary: Tensor | None = None) -> Tensor:
        """Transform `x` (B × tokens × width). `mask` and `rotary` are as in `SelfAttention.forward`."""
        x = self.first.add_branch(x, self.attention(self.first.prepare_input(x), mask, rotary))
        return self.second.add_branch(x, self.feed_forward(self.second.prepare_input(x)))
