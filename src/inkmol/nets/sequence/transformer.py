"""The Transformer decoder (Vaswani et al., 2017), optionally preceded by encoder layers."""

from collections.abc import Sequence
from typing import Literal, Self, cast

import torch
from pydantic import NonNegativeInt, PositiveInt, model_validator
from torch import Tensor, nn

from inkmol.core.settings import Settings
from inkmol.nets.layers import Classifier
from inkmol.nets.sequence import layers
from inkmol.nets.sequence.layers import ResidualConnection, SelfAttention, apply_attention, make_mlp
from inkmol.nets.sequence.protocols import Decoder, DecoderOutput, Memory

TEXT_FREQUENCY_BASE = 200.0  # tokens per radian at the lowest frequency, for rotary positions in the text


class TransformerSpec(Settings):
    """`hidden` is the MLP width, and `embedding` the width of the token embedding if it is not `width`.

    `memory_positions` adds a sinusoidal encoding in one dimension ("sequence") or two ("grid") to the memory.
    `rotary` adds relative positions to self-attention.
    """

    kind: Literal["transformer"] = "transformer"
    width: PositiveInt
    hidden: PositiveInt
    heads: PositiveInt = 8
    layers: PositiveInt
    encoder_layers: NonNegativeInt = 0
    embedding: PositiveInt | None = None
    pre_norm: bool = True
    dropout: float = 0.0
    memory_positions: Literal["sequence", "grid", "none"] = "sequence"
    rotary: bool = False

    @model_validator(mode="after")
    def _validate_width(self) -> Self:
        if self.width % (4 * self.heads):
            raise ValueError(f"width={self.width} must be a multiple of 4 × heads={self.heads}")
        return self

    def build_decoder(self, memory_width: int, stride: int, vocabulary_size: int) -> Decoder:
        """Build a decoder of `vocabulary_size` tokens, for memory of `memory_width` at `stride` pixels."""
        return Transformer(self, memory_width, stride, vocabulary_size)


class Transformer(Decoder):
    """`memory_input` and `token_input` project to the model's width; `classes` is the output layer."""

    def __init__(self, spec: TransformerSpec, memory_width: int, stride: int, vocabulary_size: int) -> None:
        super().__init__()
        self.spec, self.stride = spec, stride
        self.memory_input = nn.Linear(memory_width, spec.width)
        self.encoder_layers = nn.ModuleList()
        for _ in range(spec.encoder_layers):
            attention, mlp = SelfAttention(spec.width, spec.heads), make_mlp(spec.width, spec.hidden, nn.ReLU)
            self.encoder_layers.append(layers.EncoderLayer(attention, mlp, spec.pre_norm, spec.dropout))
        self.memory_norm = nn.LayerNorm(spec.width) if spec.pre_norm else nn.Identity()
        self.embedding = nn.Embedding(vocabulary_size, spec.embedding or spec.width)
        self.token_input = nn.Linear(spec.embedding, spec.width) if spec.embedding else nn.Identity()
        self.dropout = nn.Dropout(spec.dropout)
        self.layers = nn.ModuleList(DecoderLayer(spec) for _ in range(spec.layers))
        self.norm = nn.LayerNorm(spec.width) if spec.pre_norm else nn.Identity()
        self.classes = Classifier(spec.width, vocabulary_size)

    def forward(self, memory: Memory, tokens: Tensor, output_head_count: int = 0) -> DecoderOutput:
        encoded = self.encode_memory(memory)
        x, rotary = self.embed_tokens(tokens, 0)
        maps = []
        for layer in self.layers:
            x, attention = layer(x, rotary, encoded, memory.mask, output_head_count)
            maps.append(attention)
        return DecoderOutput(self.classes(self.norm(x)), torch.stack(maps, 1) if output_head_count else None)

    def start_decoding(self, memory: Memory) -> tuple[list[Tensor], list[Tensor]]:
        """The state is each layer's key-value cache. The context has those of `memory`, then any mask."""
        encoded, layer_list = self.encode_memory(memory), cast(list[DecoderLayer], self.layers)
        context = [tensor.transpose(1, 2) for layer in layer_list for tensor in layer.project_memory(encoded)]
        masks = [] if memory.mask is None else [memory.mask[:, None, None]]
        return [tensor[:, :, :0] for tensor in context], context + masks

    def decode_step(
        self, tokens: Tensor, state: Sequence[Tensor], context: Sequence[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        x, rotary = self.embed_tokens(tokens[:, None], state[0].shape[2])
        x, next_state, mask = x[:, 0], [], context[-1] if len(context) > len(state) else None
        for index, layer in enumerate(cast(list[DecoderLayer], self.layers)):
            pair = slice(2 * index, 2 * index + 2)
            x, *cache = layer.decode_step(x, rotary, state[pair], context[pair], mask)
            next_state += cache
        return self.classes(self.norm(x)), next_state

    def encode_memory(self, memory: Memory) -> Tensor:
        """Return the tokens of `memory` after position encoding and the encoder layers: B × N × width."""
        spec, positions = self.spec, memory.positions / self.stride
        x = self.memory_input(memory.tokens).float()
        if spec.memory_positions == "sequence":
            x = x + layers.encode_positions(torch.arange(x.shape[1], device=x.device), spec.width)
        elif spec.memory_positions == "grid":
            x = x + layers.encode_grid_positions(positions, spec.width)
        rotary = layers.encode_rotary(positions, spec.width // spec.heads) if spec.rotary else None
        x = self.dropout(x)
        for layer in self.encoder_layers:
            x = layer(x, memory.mask, rotary)
        return self.memory_norm(x)

    def embed_tokens(self, tokens: Tensor, offset: int) -> tuple[Tensor, Tensor | None]:
        """Return the embedding and the rotary encoding of `tokens` (B × T), which start at index `offset`."""
        spec, positions = self.spec, torch.arange(offset, offset + tokens.shape[1], device=tokens.device)
        x = self.token_input(self.embedding(tokens)) + layers.encode_positions(positions, spec.width)
        rotary = None
        if spec.rotary:
            rotary = layers.encode_rotary(positions[:, None], spec.width // spec.heads, TEXT_FREQUENCY_BASE)
        return self.dropout(x), rotary


class DecoderLayer(layers.Compilable):
    """`query`, `key_value` and `out` are the projections of cross-attention.

    `first`, `second` and `third` are the residual connections around self-attention, cross-attention and
    `feed_forward`. These attribute names are checkpoint keys, so they cannot change.
    """

    def __init__(self, spec: TransformerSpec) -> None:
        super().__init__()
        self.attention = SelfAttention(spec.width, spec.heads)
        self.query, self.out = nn.Linear(spec.width, spec.width), nn.Linear(spec.width, spec.width)
        self.key_value = nn.Linear(spec.width, 2 * spec.width)
        self.feed_forward = make_mlp(spec.width, spec.hidden, nn.ReLU)
        residuals = (ResidualConnection(spec.width, spec.pre_norm, spec.dropout) for _ in range(3))
        self.first, self.second, self.third = residuals

    def forward(
        self, x: Tensor, rotary: Tensor | None, memory: Tensor, mask: Tensor | None, output_head_count: int
    ) -> tuple[Tensor, Tensor | None]:
        """Return the output, and the log cross-attention of the first `output_head_count` heads."""
        x = self.first.add_branch(x, self.attention(self.first.prepare_input(x), None, rotary, causal=True))
        keys, values = self.project_memory(memory)
        query = self.query(self.second.prepare_input(x)).unflatten(-1, (self.attention.head_count, -1))
        x = self._add_memory(x, apply_attention(query, keys, values, mask))
        if not output_head_count:
            return x, None
        query, keys = query[:, :, :output_head_count], keys[:, :, :output_head_count]
        scores = torch.einsum("bthd,bnhd->bhtn", query, keys).float() * query.shape[-1] ** -0.5
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, None], -1e4)
        return x, scores.log_softmax(-1)

    def project_memory(self, memory: Tensor) -> tuple[Tensor, ...]:
        """Return the keys and the values of `memory`, each B × N × heads × head width."""
        return self.key_value(memory).unflatten(-1, (2, self.attention.head_count, -1)).unbind(2)

    def decode_step(
        self,
        x: Tensor,
        rotary: Tensor | None,
        cache: Sequence[Tensor],
        memory: Sequence[Tensor],
        mask: Tensor | None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Transform the newest token `x` (rows × width); return it, and the extended keys and values.

        `cache` has keys and values for each row, and `memory` for each image: … × heads × tokens × depth.
        """
        head_count, width = self.attention.head_count, self.out.in_features
        qkv = self.attention.project_qkv(self.first.prepare_input(x)[:, None], rotary)
        query, *newest = (tensor.reshape(-1, head_count, 1, width // head_count) for tensor in qkv)
        keys, values = (torch.cat(pair, 2) for pair in zip(cache, newest, strict=True))
        x = self.first.add_branch(x, self.attention.out(_attend(query, keys, values).reshape(-1, width)))
        query = self.query(self.second.prepare_input(x)).view(
            len(memory[0]), -1, head_count, width // head_count
        )
        attended = _attend(query.transpose(1, 2), memory[0], memory[1], mask)
        return self._add_memory(x, attended.transpose(1, 2).reshape(-1, width)), keys, values

    def _add_memory(self, x: Tensor, attended: Tensor) -> Tensor:
        """Add the result of cross-attention to `x`, then apply the MLP."""
        x = self.second.add_branch(x, self.out(attended))
        return self.third.add_branch(x, self.feed_forward(self.third.prepare_input(x)))


def _attend(query: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
    """Return attention with the heads before the tokens. It exports to fewer nodes than PyTorch's."""
    scores = query @ keys.mT * query.shape[-1] ** -0.5
    return (scores if mask is None else scores.masked_fill(~mask, -torch.inf)).softmax(-1) @ values
