"""Restricts a beam to the drawing-order InChIs whose formula, connections and hydrogens can agree."""

from collections.abc import Collection
from typing import Protocol, Self

import numpy as np

from inkmol.core.arrays import Floats
from inkmol.recognise.sequence.notation.inline_prefix import InlinePrefix
from inkmol.recognise.sequence.notation.layered_prefix import LayeredPrefix
from inkmol.recognise.sequence.notation.tokens import Tokeniser
from inkmol.recognise.sequence.search import Indices


class Prefix(Protocol):
    def append_token(self, token: str) -> Self: ...

    def list_allowed_tokens(self) -> Collection[str] | None: ...


class InChIConstraint:
    """A `Stepper` for `image_count` images, which gives 0 for each allowed token and otherwise −∞."""

    def __init__(self, tokeniser: Tokeniser, image_count: int) -> None:
        empty_prefix = InlinePrefix() if tokeniser.notation == "inchi-inline" else LayeredPrefix()
        self._prefixes: list[Prefix] = [empty_prefix] * image_count
        self._tokeniser = tokeniser

    def step(self, tokens: Indices) -> Floats:
        vocabulary, token_ids = self._tokeniser.tokens, self._tokeniser.token_ids
        pairs = zip(self._prefixes, tokens.tolist(), strict=True)
        self._prefixes = [prefix.append_token(vocabulary[token]) for prefix, token in pairs]
        penalties = np.zeros((len(tokens), len(vocabulary)), np.float32)
        for row, prefix in zip(penalties, self._prefixes, strict=True):
            if (allowed_tokens := prefix.list_allowed_tokens()) is not None:
                row[:] = -np.inf
                row[[token_ids[token] for token in allowed_tokens if token in token_ids]] = 0
        return penalties

    def reorder_beams(self, parent_rows: Indices) -> None:
        self._prefixes = [self._prefixes[row] for row in parent_rows.tolist()]
