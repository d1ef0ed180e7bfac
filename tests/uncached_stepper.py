"""The reference that cached decoding is checked and timed against."""

import torch

from inkmol.nets.sequence.protocols import Memory


class UncachedStepper:
    """A `Stepper` that runs `decoder` over the whole text at every step."""

    def __init__(self, decoder, memory):
        self._decoder, self._memory = decoder, memory
        self._tokens = torch.zeros((len(memory.tokens), 0), dtype=torch.long)

    @torch.inference_mode()
    def step(self, tokens):
        self._tokens = torch.cat((self._tokens, torch.from_numpy(tokens)[:, None]), 1)
        return self._decoder(self._memory, self._tokens).logits[:, -1].log_softmax(-1).numpy()

    def reorder_beams(self, parent_rows):
        self._tokens = self._tokens[parent_rows]
        self._memory = Memory._make(
            None if tensor is None else tensor[parent_rows] for tensor in self._memory
        )
