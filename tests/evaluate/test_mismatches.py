from pathlib import Path

import fakes

from inkmol import Reader
from inkmol.chem.comparison import comparison_keys
from inkmol.dataset.reader import Example
from inkmol.evaluate import MismatchCollector, judge, read_example
from inkmol.evaluate.outcome import Outcome


def make_outcome(predicted, label, confidence):
    structures = [fakes.make_structure("C", confidence)]
    return Outcome(
        Example(Path("a.png"), label), structures, predicted, judge(predicted, comparison_keys(label))
    )


def test_collector_counts_all_and_keeps_highest_confidences():
    mismatches = MismatchCollector(max_count=2)
    for case in ("C", "N", 0.5), ("C", "C", 1), ("C[R1]", "C[R2]", 0.9), ("C", "O", 0.1), ("C", "S", 0.5):
        mismatches.add_result(make_outcome(*case))
    assert mismatches.count == 4
    assert [outcome.example.smiles for outcome in mismatches.get_sorted_outcomes()] == ["C[R2]", "N"]


def test_pages_join_into_one_prediction_with_variable_names(tmp_path, monkeypatch):
    monkeypatch.setitem(fakes.ANSWERS, 90, ("*CN |$R1;;$|", 0.99))
    fakes.make_image(fakes.ETHANOL).save(
        tmp_path / "a.tif", save_all=True, append_images=[fakes.make_image(90)] * 2
    )
    example = Example(tmp_path / "a.tif", "NC[R1].NC[R1].CCO")
    assert read_example(Reader(fakes.FakeRecogniser()), example).verdict.named
