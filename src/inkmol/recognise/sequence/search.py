"""Batched beam search over any `Stepper`, for every runtime. With one beam it is greedy search."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from inkmol.core.arrays import Floats
from inkmol.recognise.sequence.notation.tokens import END, PAD, START

type Indices = NDArray[np.int64]


class Stepper(Protocol):
    """An incremental decoder with one row per beam. It starts with one row for each image.

    The rows of an image are contiguous, and every image has as many.
    """

    def step(self, tokens: Indices) -> Floats:
        """Append one of `tokens` to each row; return the next log-probabilities (rows × vocabulary size)."""

    def reorder_beams(self, parent_rows: Indices) -> None:
        """Make row i a copy of row `parent_rows[i]`, of the same image. The row count may change."""


class Hypothesis(NamedTuple):
    """A decoded text. `tokens` omits START and END; `log_probabilities` includes END if it was reached."""

    tokens: list[int]
    log_probabilities: list[float]

    @property
    def is_finished(self) -> bool:
        return len(self.log_probabilities) > len(self.tokens)


def run_beam_search(
    stepper: Stepper, image_count: int, beam_count: int, max_length: int, min_ratio: float = 0.0
) -> list[list[Hypothesis]]:
    """Return up to `beam_count` hypotheses for each of `image_count` images, most probable first.

    `max_length` includes END. A hypothesis with less than `min_ratio` of the best one's probability is
    dropped, so an unambiguous image costs no more than greedy search.
    """
    margin, images = -math.log(min_ratio) if min_ratio else math.inf, np.arange(image_count)[:, None]
    scores, tokens = np.zeros((image_count, 1)), np.full(image_count, START)
    is_done, history = np.zeros(image_count, bool), []
    for _ in range(max_length):
        log_probabilities = stepper.step(tokens)
        log_probabilities[:, (PAD, START)] = -np.inf
        if is_done.any():  # a finished hypothesis stays in the beam, and is padded at no cost
            log_probabilities[is_done], log_probabilities[is_done, PAD] = -np.inf, 0
        totals = (scores.reshape(-1, 1) + log_probabilities).reshape(image_count, -1)
        is_kept = totals > totals.max(1, keepdims=True) - margin
        indices = (-totals).argsort(1)[:, : np.clip(is_kept.sum(1).max(), 1, beam_count)]
        beams, next_tokens = np.divmod(indices, log_probabilities.shape[1])
        parents, tokens = (images * scores.shape[1] + beams).ravel(), next_tokens.ravel()
        scores = np.where(is_kept, totals, -np.inf)[images, indices]
        history.append((parents.tolist(), tokens.tolist(), log_probabilities[parents, tokens].tolist()))
        is_done = (tokens == END) | (tokens == PAD) | np.isinf(scores).ravel()
        if is_done.all():
            break
        stepper.reorder_beams(parents)
    rows = np.arange(scores.size).reshape(scores.shape)
    is_alive = np.isfinite(scores) | (rows == rows[:, :1])
    return [[_trace_back(history, row) for row in rows[i, is_alive[i]].tolist()] for i in range(image_count)]


def _trace_back(history: list[tuple[list[int], list[int], list[float]]], row: int) -> Hypothesis:
    """Follow the parent rows in `history` backwards from `row` of the last step."""
    steps = []
    for parents, tokens, log_probabilities in reversed(history):
        if tokens[row] != PAD:
            steps.append((tokens[row], log_probabilities[row]))
        row = parents[row]
    steps.reverse()
    return Hypothesis([token for token, _ in steps if token != END], [score for _, score in steps])


class CachedStepper:
    """A `Stepper` whose `decode` maps tokens and a `state` to log-probabilities and the next state.

    The state is a list of arrays or tensors with one row per beam, such as a key-value cache.
    """

    def __init__(self, decode: Callable[[Indices, list], tuple[Floats, list]], state: list[Any]) -> None:
        self._decode, self._state = decode, state

    def step(self, tokens: Indices) -> Floats:
        log_probabilities, self._state = self._decode(tokens, self._state)
        return log_probabilities

    def reorder_beams(self, parent_rows: Indices) -> None:
        if parent_rows.tolist() != list(range(len(self._state[0]))):
            self._state = [array[parent_rows] for array in self._state]


class CombinedStepper:
    """A `Stepper` that applies the binary ufunc `combine` to the outputs of `members`, of one vocabulary.

    `np.maximum` gives ICMDT's ensemble, and `np.add` applies a constraint.
    """

    def __init__(self, members: Sequence[Stepper], combine: np.ufunc) -> None:
        self._members, self._combine = members, combine

    def step(self, tokens: Indices) -> Floats:
        return self._combine.reduce([member.step(tokens) for member in self._members])

    def reorder_beams(self, parent_rows: Indices) -> None:
        for member in self._members:
            member.reorder_beams(parent_rows)
