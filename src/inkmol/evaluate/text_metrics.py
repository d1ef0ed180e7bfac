"""BLEU-4 and ROUGE-L, with characters as the tokens."""

from collections import Counter

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rapidfuzz.distance import LCSseq

NGRAM_ORDERS = (1, 2, 3, 4)
BLEU_COUNTS_LENGTH = 2 * len(NGRAM_ORDERS) + 1
ROUGE_BETA = 1.2


def count_bleu_ngrams(predicted: str, expected: str) -> tuple[int, ...]:
    """Return the matched n-grams by order, the n-grams of `predicted` by order, and `len(expected)`."""
    matched = ((_count_ngrams(predicted, n) & _count_ngrams(expected, n)).total() for n in NGRAM_ORDERS)
    return (*matched, *(max(0, len(predicted) - n + 1) for n in NGRAM_ORDERS), len(expected))


def compute_corpus_bleu(counts: ArrayLike) -> NDArray[np.float64]:
    """Return unsmoothed BLEU, from 0 to 1. The last axis of `counts` is a sum of `count_bleu_ngrams`."""
    matched, predicted, expected_length = np.split(np.asarray(counts, float), [len(NGRAM_ORDERS), -1], -1)
    predicted = np.maximum(predicted, 1)
    brevity_penalty = np.exp(np.minimum(0, 1 - expected_length[..., 0] / predicted[..., 0]))
    return np.asarray(brevity_penalty * (matched / predicted).prod(axis=-1) ** (1 / len(NGRAM_ORDERS)))


def compute_rouge_l(predicted: str, expected: str) -> float:
    """Return the F-measure of the longest common subsequence of `predicted` and `expected`, from 0 to 1."""
    lcs_length = LCSseq.similarity(predicted, expected)
    return lcs_length and (1 + ROUGE_BETA**2) * lcs_length / (len(predicted) + ROUGE_BETA**2 * len(expected))


def _count_ngrams(text: str, order: int) -> Counter[str]:
    return Counter(text[start : start + order] for start in range(len(text) - order + 1))
