"""Aggregates match results into scores with confidence intervals, in constant memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkmol.evaluate.inchi_layers import LAYERS
from inkmol.evaluate.metrics import MatchResult
from inkmol.evaluate.statistics import TAIL_PROBABILITY, compute_wilson_interval, friedman
from inkmol.evaluate.text_metrics import BLEU_COUNTS_LENGTH, compute_corpus_bleu

Scores = dict[str, Any]  # the JSON object that `inkmol evaluate` prints

RATE_METRICS = ("exact", "strict", "graph", "valid", "named")
MEAN_METRICS = ("levenshtein", "tanimoto", "rouge_l")
METRICS = (*RATE_METRICS[:4], "levenshtein", "ok_share", "ok_exact", "named", "tanimoto", "bleu", "rouge_l")
MAX_LENGTHS = {"length_1_25": 25, "length_26_50": 50, "length_51_75": 75, "length_76_100": 100}
LONGEST_SPLIT = "length_over_100"
SPLITS = ("plain", "markush", *MAX_LENGTHS, LONGEST_SPLIT)
RESAMPLE_COUNT = 1000


class ModelScores(NamedTuple):
    """One model's evaluation. `distances` holds the `levenshtein` of each image."""

    model: str
    scores: Scores
    distances: Sequence[int]


def summarise(verdicts: Iterable[MatchResult]) -> Scores:
    """Return the scores of `verdicts`, their 95% `intervals`, the same by `splits`, and the InChI `layers`.

    A score or split without data is omitted. `verdicts` is iterated once; raises ValueError if it is empty.
    """
    rng, overall, layers = np.random.default_rng(0), _ScoreAccumulator(), _RateCounter()
    splits: defaultdict[str, _ScoreAccumulator] = defaultdict(_ScoreAccumulator)
    for match in verdicts:
        # Poisson bootstrap: an image's weight in each resample is drawn when it arrives. Row 0 is unweighted.
        weights = np.pad(rng.poisson(1, RESAMPLE_COUNT), (1, 0), constant_values=1)
        values = [getattr(match, name) for name in MEAN_METRICS]
        sums, counts = [value or 0 for value in values], [value is not None for value in values]
        weighted_terms = np.outer(weights, [*sums, *counts, *match.bleu_counts])
        length_bin = next((name for name in MAX_LENGTHS if match.length <= MAX_LENGTHS[name]), LONGEST_SPLIT)
        for accumulator in overall, splits["markush" if match.is_markush else "plain"], splits[length_bin]:
            accumulator.add_match(match, weighted_terms)
        for layer, is_correct in zip(LAYERS, match.layers, strict=True):
            if is_correct is not None:
                layers.add_trial(layer, is_correct)
    if not splits:
        raise ValueError("there are no verdicts to summarise")
    layer_scores = {
        layer: {"n": layers.totals[layer], "right": percentage, "interval": interval}
        for layer, (percentage, interval) in layers.estimate_percentages().items()
    }
    return overall.compute_scores() | {
        "splits": {name: splits[name].compute_scores() for name in SPLITS if name in splits},
        "layers": {layer: layer_scores[layer] for layer in LAYERS if layer in layer_scores},
    }


def compare_runs(runs: Sequence[ModelScores]) -> Scores:
    """Return the first of `runs`, with the others under `compared` and the test of all under `friedman`."""
    first, *others = ({"model": run.model} | run.scores for run in runs)
    statistic, p_value, mean_ranks = friedman([run.distances for run in runs])
    ranks = [round(rank, 3) for rank in mean_ranks]
    test = {"statistic": round(statistic, 3), "p_value": float(f"{p_value:.3g}"), "mean_ranks": ranks}
    return first | {"compared": others, "friedman": test}


class _RateCounter:
    def __init__(self) -> None:
        self.successes: Counter[str] = Counter()
        self.totals: Counter[str] = Counter()

    def add_trial(self, name: str, is_success: bool) -> None:
        self.successes[name] += is_success
        self.totals[name] += 1

    def estimate_percentages(self) -> dict[str, tuple[float, list[float]]]:
        """Return each name's percentage of successes, with its 95% interval."""
        estimates = {}
        for name, total in self.totals.items():
            interval = [round(100 * end, 1) for end in compute_wilson_interval(self.successes[name], total)]
            estimates[name] = round(100 * self.successes[name] / total, 1), interval
        return estimates


class _ScoreAccumulator:
    """`sums` has a row for the sample and one for each resample.

    Its columns are the sums of MEAN_METRICS, the numbers of values in those sums, and the BLEU counts.
    """

    def __init__(self) -> None:
        self.rates = _RateCounter()
        self.sums = np.zeros((1 + RESAMPLE_COUNT, 2 * len(MEAN_METRICS) + BLEU_COUNTS_LENGTH))

    def add_match(self, match: MatchResult, weighted_terms: NDArray[Any]) -> None:
        self.sums += weighted_terms
        for name in RATE_METRICS:
            self.rates.add_trial(name, getattr(match, name))
        self.rates.add_trial("ok_share", match.is_ok)
        if match.is_ok:
            self.rates.add_trial("ok_exact", match.exact)

    def compute_scores(self) -> Scores:
        estimates = self.rates.estimate_percentages()
        if "ok_exact" not in estimates:
            del estimates["ok_share"]
        sums, counts, bleu_counts = np.split(self.sums, [len(MEAN_METRICS), 2 * len(MEAN_METRICS)], axis=1)
        for name, total, count in zip(MEAN_METRICS, sums.T, counts.T, strict=True):
            if count[0]:  # a resample of a few images can be empty, and is then omitted
                means = total[count > 0] / count[count > 0]
                estimates[name] = _estimate_interval(means, digits=2 if name == "levenshtein" else 4)
        estimates["bleu"] = _estimate_interval(compute_corpus_bleu(bleu_counts[counts[:, 0] > 0]), digits=4)
        values = {name: estimates[name][0] for name in METRICS if name in estimates}
        intervals = {name: estimates[name][1] for name in values}
        return {"n": self.rates.totals["exact"], **values, "intervals": intervals}


def _estimate_interval(values: NDArray[np.float64], digits: int) -> tuple[float, list[float]]:
    """Return `values[0]`, the sample's score, and the 95% percentile interval of the resamples after it."""
    bounds = np.quantile(values[1:], [TAIL_PROBABILITY, 1 - TAIL_PROBABILITY])
    return round(float(values[0]), digits), [round(float(bound), digits) for bound in bounds]
