import math
import tracemalloc

import pytest

from inkmol.chem.comparison import comparison_keys
from inkmol.evaluate import MatchResult, judge, summarise


@pytest.mark.parametrize(
    ("predicted", "label", "exact", "strict", "graph"),
    [
        ("OCC", "CCO", True, True, True),
        ("Oc1ccccn1", "O=c1cccc[nH]1", True, False, True),
        ("C[C@@H](N)C(=O)O", "C[C@H](N)C(=O)O", False, False, True),
        ("C/C=C/C", "CC=CC", False, False, True),
        ("*c1ccccc1 |$R1;;;;;;$|", "[2*:3]c1ccccc1", True, True, True),
        ("*c1ccccc1", "Cc1ccccc1", False, False, False),
        ("CN", "CN.Cl", False, False, False),
        ("C(", "C", False, False, False),
        ("", "C", False, False, False),
    ],
)
def test_judge_applies_equivalence_levels(predicted, label, exact, strict, graph):
    assert judge(predicted, comparison_keys(label))[:3] == (exact, strict, graph)


def test_summarise_gives_expected_scores():
    ethanol = comparison_keys("CCO")
    matches = [judge("CCO", ethanol, is_ok=True), judge("CCS", ethanol, is_ok=True), judge("", ethanol)]
    expected = {
        "n": 3,
        "exact": 33.3,
        "strict": 33.3,
        "graph": 33.3,
        "valid": 66.7,
        "levenshtein": round((0 + 1 + len(ethanol.exact)) / 3, 2),
        "ok_share": 66.7,
        "ok_exact": 50.0,
    }
    assert dict(list(summarise(matches).items())[: len(expected)]) == expected
    assert not {"ok_share", "ok_exact", "tanimoto"} & set(summarise(matches[2:]))
    with pytest.raises(ValueError, match="no verdicts"):
        summarise([])


def summarise_pairs(*pairs):
    return summarise(judge(predicted, comparison_keys(label)) for predicted, label in pairs)


@pytest.mark.parametrize(
    ("predicted", "label", "named", "exact"),
    [
        ("*OC* |$R1;;;X2a$|", "[X2a]CO[R1]", True, True),
        ("*OC* |$X2a;;;R1$|", "[X2a]CO[R1]", False, True),
        ("[R1]c1ccccc1[R2]", "*C1=C(*)C=CC=C1 |$_R2;;;_R1;;;;$| a title", True, True),
        ("*C", "C[R1]", False, True),
        ("*C |$R7;$|", "C*", True, True),
        ("[R1]OC[R2]", "[R1]OC*", True, True),
        ("[R2]OC[R1]", "[R1]OC*", False, True),
        ("*OC* |$Y;;;R$|", "[Y]OC[R]", True, True),
        ("*C |$Y;$|", "C[Y]", True, False),
        ("Cl[Y](Cl)Cl", "[Y](Cl)(Cl)Cl", True, True),
        ("Oc1ccccn1", "O=c1cccc[nH]1", False, True),
        ("c1ccc2ccccc2c1C", "CC1=C2C=CC=CC2=CC=C1", True, True),
    ],
)
def test_variable_names_affect_only_named(predicted, label, named, exact):
    match = judge(predicted, comparison_keys(label))
    assert (match.named, match.exact) == (named, exact)


def test_bleu_is_corpus_level_and_rouge_is_averaged():
    scores = summarise_pairs(("CCCCO", "CCCCCO"), ("CCCN", "CCCS"))
    precisions = (5 + 3) / 9 * (4 + 2) / 7 * (3 + 1) / 5 * (2 + 0) / 3
    assert scores["bleu"] == round(math.exp(1 - 10 / 9) * precisions**0.25, 4)
    assert scores["rouge_l"] == round((2.44 * (5 / 6) / (5 / 6 + 1.44) + 3 / 4) / 2, 4)
    assert [summarise_pairs(("", "CCCCO"))[name] for name in ("bleu", "rouge_l")] == [0, 0]


def test_tanimoto_omits_invalid_predictions():
    assert summarise_pairs(("C", "C"), ("N", "O"), ("C(", "CCO"))["tanimoto"] == 0.5
    assert 0 < summarise_pairs(("CCCN", "CCCO"))["tanimoto"] < 1


def test_splits_group_by_markush_and_length():
    splits = summarise_pairs(("C" * 25, "C" * 25), ("C", "C" * 26), ("C", "C" * 101), ("C[R]", "C*"))[
        "splits"
    ]
    assert {name: (scores["n"], scores["exact"]) for name, scores in splits.items()} == {
        "plain": (3, 33.3),
        "markush": (1, 100),
        "length_1_25": (2, 100),
        "length_26_50": (1, 0),
        "length_over_100": (1, 0),
    }


def test_layer_counts_when_either_inchi_has_it():
    pairs = ("C/C=C/C", "CC=CC"), ("C[NH3+]", "C[NH3+]"), ("[2H]O[2H]", "O"), ("", "C")
    assert {
        name: (scores["n"], scores["right"]) for name, scores in summarise_pairs(*pairs)["layers"].items()
    } == {
        "formula": (4, 75),
        "connections": (2, 100),
        "hydrogens": (4, 75),
        "charge": (1, 100),
        "stereo": (1, 0),
        "isotopes": (1, 0),
    }


def test_intervals_are_seeded_and_match_theory():
    ground_truth = comparison_keys("CCCCO")
    matches = [judge("CCCCO", ground_truth), judge("", ground_truth)] * 200
    scores = summarise(matches)
    assert scores == summarise(matches)
    assert all(low <= scores[name] <= high for name, (low, high) in scores["intervals"].items())
    margin = 1.96 * 0.5 / math.sqrt(len(matches))
    assert scores["intervals"]["rouge_l"] == pytest.approx([0.5 - margin, 0.5 + margin], abs=0.008)


def test_summarise_uses_constant_memory():
    def measure_peak_bytes(count):
        tracemalloc.start()
        summarise(MatchResult(*correct_match) for _ in range(count))
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak_bytes

    correct_match = judge("CCO", comparison_keys("CCO"))
    assert measure_peak_bytes(10) + 50_000 > measure_peak_bytes(1000)
