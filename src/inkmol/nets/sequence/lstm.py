"""The LSTM decoder with additive attention (Xu et al., 2015), a baseline in the ICMDT paper."""

from collections.abc import Sequence
from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from inkmol.core.settings import Settings
from inkmol.nets.layers import Classifier
from inkmol.nets.sequence.layers import encode_grid_positions
from inkmol.nets.sequence.protocols import Decoder, DecoderOutput, Memory


class LSTMSpec(Settings):
    """`width`, `embedding` and `attention` are the widths of the state, token embedding and attention."""

    kind: Literal["lstm"] = "lstm"
    width: PositiveInt = 512
    embedding: PositiveInt = 256
    attention: PositiveInt = 256
    dropout: float = 0.0
    memory_positions: Literal["grid", "none"] = "none"

    def build_decoder(self, memory_width: int, stride: int, vocabulary_size: int) -> Decoder:
        """Build an LSTM over `vocabulary_size` tokens, for a memory of `memory_width` at `stride` pixels."""
        return AttentionLSTM(self, memory_width, stride, vocabulary_size)


class AttentionLSTM(Decoder):
    """`first_state` computes the initial state from the mean memory token; `classes` is the output layer."""

    def __init__(self, spec: LSTMSpec, memory_width: int, stride: int, vocabulary_size: int) -> None:
        super().__init__()
        self.spec, self.stride = spec, stride
        self.first_state = nn.Linear(memory_width, 2 * spec.width)
        self.key, self.query = nn.Linear(memory_width, spec.attention), nn.Linear(spec.width, spec.attention)
        self.score = nn.Linear(spec.attention, 1, bias=False)
        self.embedding = nn.Embedding(vocabulary_size, spec.embedding)
        self.cell = nn.LSTMCell(spec.embedding + memory_width, spec.width)
        self.dropout = nn.Dropout(spec.dropout)
        self.classes = Classifier(spec.width, vocabulary_size)

    def forward(self, memory: Memory, tokens: Tensor, output_head_count: int = 0) -> DecoderOutput:
        (state, context), logits, maps = self.start_decoding(memory), [], []
        for column in tokens.T:
            maps.append(self._compute_attention(state[0], context))
            state = self._update_state(column, state, maps[-1].exp() @ context[1])
            logits.append(self.classes(self.dropout(state[0])))
        attention = torch.cat(maps, 1)[:, None, None] if output_head_count else None
        return DecoderOutput(torch.stack(logits, 1), attention)

    def start_decoding(self, memory: Memory) -> tuple[list[Tensor], list[Tensor]]:
        """The state is the LSTM's. The context has the keys, the values and the mask of `memory`."""
        tokens, mask = memory.tokens, memory.mask
        if self.spec.memory_positions == "grid":
            tokens = tokens + encode_grid_positions(memory.positions / self.stride, tokens.shape[-1])
        if mask is None:
            mask = torch.ones_like(tokens[..., 0], dtype=torch.bool)
        mean = (tokens * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return list(self.first_state(mean).float().tanh().chunk(2, -1)), [self.key(tokens), tokens, mask]

    def decode_step(
        self, tokens: Tensor, state: Sequence[Tensor], context: Sequence[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        state = self._update_state(
            tokens, state, self._compute_attention(state[0], context).exp() @ context[1]
        )
        return self.classes(state[0]), state

    def _compute_attention(self, hidden_state: Tensor, context: Sequence[Tensor]) -> Tensor:
        """Return the attention of each row of `hidden_state`, as log-probabilities: B × beams × N."""
        keys, _, mask = context
        query = self.query(hidden_state).view(len(keys), -1, 1, self.spec.attention)
        scores = self.score((keys[:, None] + query).tanh())[..., 0].float()
        return scores.masked_fill(~mask[:, None], -1e4).log_softmax(-1)

    def _update_state(self, tokens: Tensor, state: Sequence[Tensor], attended: Tensor) -> list[Tensor]:
        return list(self.cell(torch.cat((self.embedding(tokens), attended.flatten(0, 1)), -1), tuple(state)))
