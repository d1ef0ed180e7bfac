import json
from pathlib import Path

import pytest
from rdkit import Chem

from inkmol.chem import Abbreviations, assemble
from inkmol.core.drawing import Bond, BondKind, Drawing, Point, Script

AMINE = Drawing(
    (Point(0, 0), Point(30, 0, "N"), Point(40, 0, "H"), Point(48, 4, "2", Script.SUB)),
    (Bond(0, 1, BondKind.WEDGE),),
    ((1, 2, 3),),
)


def test_json_round_trip_preserves_drawing():
    assert Drawing.from_json(AMINE.to_json()) == AMINE


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "format 99"),
        ({"labels": [[1, 2]]}, "exactly one label"),
        ({"bonds": [{"start": 0, "end": 4, "kind": "single"}]}, "does not join"),
        ({"bonds": [{"start": 0, "end": 1, "kind": "quadruple"}]}, "quadruple"),
        ({"points": [{"x": 1, "symbol": "N"}]}, "lacks the field 'y'"),
        ({"points": [{"x": 1, "y": "nan", "symbol": "N"}]}, "finite"),
        ({"points": [{"x": 1, "y": 1, "symbol": "NH2"}]}, "one character"),
        ({"points": [{"x": 1e308, "y": -1e308, "symbol": "N"}]}, "within 1,000,000 pixels"),
        ({"bonds": [{"start": 0, "end": 1.5, "kind": "single"}]}, "integer"),
        ({"points": [{}] * 3001}, "the limit is 3,000 points"),
        ({"points": 3}, "not a drawing"),
    ],
)
def test_invalid_drawing_raises_with_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        Drawing.from_json(json.dumps(json.loads(AMINE.to_json()) | change))


def test_deeply_nested_json_raises():
    with pytest.raises(ValueError, match="not a drawing"):
        Drawing.from_json("[" * 100_000)


def test_released_drawing_loads_whole():
    """The file was written by the release, commit 097ddbf."""
    text = Path(__file__).with_name("drawing-format-1.json").read_text().strip()
    drawing = Drawing.from_json(text)
    assert Chem.MolToSmiles(assemble(drawing, Abbreviations.load()).mol) == "C[C@H]([NH3+])C#N"
    assert drawing.points[2] == Point(65.53, 77.08, "⊕", Script.SUPER, 0.9996)
    assert Drawing.from_json(drawing.to_json()) == drawing
