import runpy
from pathlib import Path

import pytest

from inkmol.dataset.labels import canonicalise_cxsmiles, label_depiction

pytest.importorskip("indigo")
TOOLKITS = runpy.run_path(str(Path(__file__).parents[2] / "scripts/evaluation/make_toolkit_set.py"))[
    "TOOLKITS"
]


@pytest.mark.parametrize("toolkit", TOOLKITS)
@pytest.mark.parametrize("smiles", ["C/C=C\\[C@H](N)c1cc[nH]c1", "[Y][C@H](O)C1=C[X12a]=CC([R5])=C1"])
def test_toolkit_depiction_is_labelled_with_its_molecule(toolkit, smiles):
    png, mol = TOOLKITS[toolkit](canonicalise_cxsmiles(smiles))
    assert png.startswith(b"\x89PNG") and b"SMILES" not in png
    assert label_depiction(mol).smiles == canonicalise_cxsmiles(smiles)
