"""Scores a model's predictions against a labelled directory."""

from inkmol.chem.comparison import comparison_keys
from inkmol.dataset.reader import Example, stream_examples
from inkmol.evaluate.gallery import is_gallery, write_gallery
from inkmol.evaluate.metrics import MatchResult, judge
from inkmol.evaluate.mismatches import MismatchCollector
from inkmol.evaluate.outcome import read_example, read_examples
from inkmol.evaluate.statistics import friedman
from inkmol.evaluate.summary import ModelScores, Scores, compare_runs, summarise

__all__ = [
    "Example",
    "MatchResult",
    "MismatchCollector",
    "ModelScores",
    "Scores",
    "compare_runs",
    "comparison_keys",
    "friedman",
    "is_gallery",
    "judge",
    "read_example",
    "read_examples",
    "stream_examples",
    "summarise",
    "write_gallery",
]
