"""The candidate search and the choice of further scales, on synthetic probabilities."""

import cv2
import numpy as np
import pytest

from inkmol.chem import Abbreviations
from inkmol.core.geometry import AffineTransform
from inkmol.imaging.pyramid import ScaledImage
from inkmol.models.graph_spec import LINKS, NEXT_CHARACTER, SYMBOLS
from inkmol.recognise.graph.confidence.prediction import ScalePrediction
from inkmol.recognise.graph.network import GraphProbabilities
from inkmol.recognise.graph.search import CandidateSearch
from inkmol.recognise.graph.strokes import has_aliased_hairlines
from inkmol.recognise.graph.voting import is_conclusive, select_winner

ABBREVIATIONS = Abbreviations.load()


def make_probability_matrix(distributions, classes):
    return np.array([[row.get(name, 1e-9) for name in classes] for row in distributions], np.float32)


def make_probabilities(*characters, first_bond=None):
    """Return the network's output for a chain of two vertices and a label.

    Each of `characters` is a symbol, or a dictionary of probabilities; `first_bond` is such a dictionary.
    """
    label = [{character: 1} if isinstance(character, str) else character for character in characters]
    xy = [(0, 15), (26, 0), *((52 + 10 * index, 15) for index in range(len(label)))]
    links = [first_bond or {"single": 1}, {"single": 1}, *[{NEXT_CHARACTER: 1}] * (len(label) - 1)]
    upright = np.eye(4, dtype=np.float32)[[0] * len(xy)]
    return GraphProbabilities(
        xy=np.array(xy, np.float32),
        symbols=make_probability_matrix([{"vertex": 1}, {"vertex": 1}, *label], SYMBOLS),
        scripts=upright[:, :3],
        rotations=upright,
        pairs=np.array([(index, index + 1) for index in range(len(xy) - 1)]),
        links=make_probability_matrix(links, [None if is_reversed else kind for kind, is_reversed in LINKS]),
    )


def make_search(*characters, first_bond=None):
    return CandidateSearch(make_probabilities(*characters, first_bond=first_bond), ABBREVIATIONS)


def make_prediction(*characters):
    image = ScaledImage(np.zeros((32, 160), np.uint8), 0, AffineTransform(0, 1, 1j))
    return ScalePrediction(image, make_probabilities(*characters), ABBREVIATIONS)


def is_final(*predictions):
    return is_conclusive(list(predictions), select_winner(list(predictions))[1])


def test_search_replaces_character_that_grammar_rejects():
    search = make_search("N", "H", {"7": 0.7, "2": 0.3})
    assert search.unedited.assembly.issues
    assert search.find_best().molecule_key == "CCN"


@pytest.mark.parametrize(("label", "expected"), [("0H", "CCO"), ("C1", "CCCl"), ("CI", "CCCl")])
def test_search_resolves_homoglyphs_by_grammar(label, expected):
    assert make_search(*label).find_best().molecule_key == expected


def test_search_keeps_confident_unknown_label():
    best = make_search(*"Jqk").find_best()
    assert best.molecule_key == "*CC |$Jqk;;$|"
    assert best.assembly.issues


def test_alternative_odds_count_only_edits_that_change_molecule():
    def compute_odds(first_bond):
        search = make_search("F", first_bond=first_bond)
        return search.compute_alternative_odds(search.find_best())

    assert compute_odds({"single": 0.8, "double": 0.2}) == pytest.approx(0.25, rel=0.05)
    assert compute_odds({"single": 0.8, "bold": 0.2}) < 0.01


@pytest.mark.parametrize(
    ("characters", "expected"),
    [
        (({"J": 0.7, "S": 0.3}, "H"), "CCS"),
        (("C", {"u": 0.7, "l": 0.3}), "CCCl"),
        (("C", {"u": 0.999, "l": 0.001}), "C[CH2][Cu]"),
    ],
)
def test_prior_prefers_common_label_unless_network_is_confident(characters, expected):
    assert make_search(*characters).find_best().molecule_key == expected


def test_choice_that_only_prior_supports_has_high_alternative_odds():
    search = make_search("C", {"u": 0.7, "l": 0.3})
    assert search.compute_alternative_odds(search.find_best()) > 1


@pytest.mark.parametrize(
    ("characters", "expected"),
    [
        ("F", True),
        ("Jqk", True),  # an unknown label, read without doubt
        (({"F": 0.7, "I": 0.3},), False),
        (("J", "q", {"k": 0.7, "h": 0.3}), False),
        ([{"J": 0.4, "q": 0.3, "k": 0.3}] * 5, True),  # illegible
    ],
)
def test_second_scale_runs_only_for_resolvable_doubt(characters, expected):
    assert is_final(make_prediction(*characters)) == expected


def test_scales_stop_once_one_molecule_leads_by_two():
    fluoride, iodide = make_prediction({"F": 0.7, "I": 0.3}), make_prediction({"F": 0.3, "I": 0.7})
    assert not is_final(fluoride, iodide)
    assert not is_final(fluoride, iodide, fluoride)
    assert is_final(fluoride, fluoride)
    assert is_final(fluoride, iodide, fluoride, fluoride)


@pytest.mark.parametrize(
    ("width", "line_type", "expected"),
    [(1, cv2.LINE_8, True), (3, cv2.LINE_8, False), (1, cv2.LINE_AA, False)],
)
def test_only_thin_bilevel_lines_are_aliased_hairlines(width, line_type, expected):
    ink = cv2.line(np.zeros((40, 60), np.uint8), (5, 5), (55, 33), 255, width, line_type)
    assert has_aliased_hairlines(ink) == expected
