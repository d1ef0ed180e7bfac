import itertools
import math
import random
from dataclasses import replace

import pytest
from drawing_builder import (
    ABBREVIATIONS,
    DrawingBuilder,
    assemble_structure,
    canonicalise_smiles,
    draw_smiles,
    get_issue_codes,
)
from rdkit import Chem
from scaffolds import build_structure, join_values

from inkmol.chem import Assembly, Status, Structure
from inkmol.chem.markush.drawings import read_drawn_substituent
from inkmol.chem.markush.enumeration import join_substituents
from inkmol.chem.markush.substituent import Substituent
from inkmol.chem.markush.variables import NAME_PROPERTY
from inkmol.core.drawing import BondKind
from inkmol.core.geometry import Box
from inkmol.core.issues import IssueCode

PHENYL = "OC(=O)c1ccccc1.** |$;;;;;;;;;;R$,m:9:4.5.6.7.8|"
AZINE = "OC(=O)C1=CC=CC=*1.** |$;;;;;;;;X;;R$,m:9:4.5.6.7|"
INDOLE = "Cn1ccc2ccccc12.** |$;;;;;;;;;;;R$,m:10:5.6.7.8|"
CHAIN = "OCCN |Sg:n:2:n:ht|"
MOLECULES = [
    "CC(C)c1nc(N(C)S(C)(=O)=O)nc(-c2ccc(F)cc2)c1/C=C/[C@@H](O)C[C@@H](O)CC(=O)O",
    "CC/C(=C(\\c1ccccc1)c1ccc(OCCN(C)C)cc1)c1ccccc1",
    "CCOC(=O)[C@H](CCc1ccccc1)N[C@@H](C)C(=O)N1CCC[C@H]1C(=O)O",
    "CCC(C)(C)C(=O)O[C@H]1C[C@@H](C)C=C2C=C[C@H](C)[C@H](CC[C@@H]3C[C@@H](O)CC(=O)O3)[C@@H]12",
    "CO/N=C(\\C(=O)N[C@@H]1C(=O)N2C(C(=O)O)=C(COC(C)=O)CS[C@H]12)c1csc(N)n1",
    "CC(C)[C@H]1CC[C@H](C(=O)N[C@H](Cc2c[nH]c3ccccc23)C(=O)O)CC1",
    "COc1ccc2[nH]c([S@@](=O)Cc3ncc(C)c(OC)c3C)nc2c1",
    "C/C=C/C=C\\C=CC(=O)NCC(C)C",
]


@pytest.mark.parametrize(
    ("scaffold", "values", "expected"),
    [
        ("[R1]N([R2])C(C)=O", {"R¹": "H", "R2": "Et"}, "CCNC(C)=O"),
        ("[R1]N([R2])C(C)=O", {"R1,R2": "-(CH2)4-"}, "CC(=O)N1CCCC1"),
        ("[R1]N([R2])C(C)=O", {"N(R1, R2)": "morpholino"}, "CC(=O)N1CCOCC1"),
        ("[R1]C([R2])(C)CC", {"R1, R2": "-"}, "CCCC"),
        ("[R1]C([R2])(C)CC", {"R1R2": "=O"}, "CCC(C)=O"),
        ("[R]c1ccc([R])cc1", {"R": "F"}, "Fc1ccc(F)cc1"),
        ("CC[R]", {"R": "CO2R1", "R1": "(CH2)nCl", "n": "3"}, "CCC(=O)OCCCCl"),
        ("C[C@H]([R1])C([R2])=O", {"R1": "Ph", "R2": "OMe"}, "C[C@H](c1ccccc1)C(OC)=O"),
        ("C[C@]([R1])([R2])O", {"R1": "H", "R2": "Et"}, "C[C@]([H])(CC)O"),
        ("C[C@]([R1])([R2])O", {"R1": "Et", "R2": "Et"}, "CC(CC)(CC)O"),
        ("C/C=C(/[R1])[R2]", {"R1": "H", "R2": "Cl"}, "C/C=C(/[H])Cl"),
        ("CC1=CC=[X]C=C1", {"X": "N"}, "Cc1ccncc1"),
        ("CC1=CC=[X]C=C1", {"X": "CH"}, "Cc1ccccc1"),
        ("CC1=CC=[X]C=C1", {"X": "C-Cl"}, "Cc1ccc(Cl)cc1"),
        ("CC1=CC=[X]([R])C=C1", {"X": "N", "R": "—"}, "Cc1ccncc1"),
        ("[R]/C=C/C(C)=O", {"R": "H"}, "C=CC(C)=O"),
        ("CC[X][R]", {"X": "NH", "R": "H"}, "CCN"),
        ("C1=CC=C[X]1", {"X": "NMe"}, "Cn1cccc1"),
        ("CCC[X]CCO", {"X": "CONH"}, "CCCC(=O)NCCO"),
        ("CCC[X]CCO", {"X": "-NHCO-"}, "CCCNC(=O)CCO"),
        ("CCC[X]CCO", {"X": "bond"}, "CCCCCO"),
        ("CC[X][Y]CO", {"X-Y": "OCH2"}, "CCOCCO"),
        ("CC* |$;;XH$|", {"X": "S"}, "CCS"),
        (CHAIN, {"n": "3"}, "OCCCCN"),
        (CHAIN, {"n": "0"}, "OCN"),
        ("OC[C@H](C)ON |Sg:n:1,2,3,4:m:ht|", {"m": "2"}, "OC[C@H](C)OC[C@H](C)ON"),
        (PHENYL, {"R": "H"}, "OC(=O)c1ccccc1"),
        (PHENYL, {"R": "p-F"}, "OC(=O)c1ccc(F)cc1"),
        (PHENYL, {"R": "3,5-Me2"}, "OC(=O)c1cc(C)cc(C)c1"),
        (PHENYL, {"(R)n": "(2) OCH3 (5) Cl"}, "OC(=O)c1c(OC)ccc(Cl)c1"),
        (PHENYL, {"R": "3,4-OCH2O"}, "OC(=O)c1cc2OCOc2cc1"),
        (PHENYL, {"R": "CN", "Position": "meta"}, "OC(=O)c1cc(C#N)ccc1"),
        (AZINE, {"R": "4-F", "X": "CH"}, "OC(=O)c1ccc(F)cc1"),
        (INDOLE, {"R": "5-Br"}, "Cn1ccc2cc(Br)ccc12"),
        ("OC(=O)c1ccc([R])cc1", {"R": "4-F"}, "OC(=O)c1ccc(F)cc1"),
    ],
)
def test_values_replace_variables(scaffold, values, expected):
    compound = join_values(scaffold, values)
    assert (compound.smiles, compound.message) == (canonicalise_smiles(expected), "")
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(compound.molfile)).count("@") == compound.smiles.count("@")


@pytest.mark.parametrize(
    ("scaffold", "values", "code"),
    [
        ("[R1]CC[R2]", {"R1": "Me"}, IssueCode.UNDEFINED_VARIABLE),
        (PHENYL, {"R": "Cl"}, IssueCode.NEEDS_CXSMILES),
        (INDOLE, {"R": "2-Br"}, IssueCode.UNKNOWN_SUBSTITUENT),
        (AZINE, {"R": "4-F", "X": "N"}, IssueCode.AMBIGUOUS_JOIN),
        (CHAIN, {"n": "9999"}, IssueCode.UNKNOWN_SUBSTITUENT),
        ("CCOc1ccc(C(=O)O)cc1.** |$;;;;;;;;;;;;;R$,m:12:4.5.10.11|", {"R": "2-F"}, IssueCode.AMBIGUOUS_JOIN),
        ("OC(=O)c1ccc([R])cc1", {"R": "2-F"}, IssueCode.AMBIGUOUS_JOIN),
        ("CC[R]", {"R": "OR"}, IssueCode.UNDEFINED_VARIABLE),
    ],
)
def test_incomplete_or_ambiguous_join_is_uncertain(scaffold, values, code):
    compound = join_values(scaffold, values)
    assert compound.status is Status.UNCERTAIN and code in get_issue_codes(compound)


def test_compound_inherits_location_and_status_of_its_scaffold():
    scaffold = replace(build_structure("c1ccccc1[R]"), page=3, index=2, box=Box(1, 2, 3, 4))
    values = (Substituent("R", "Bn", confidence=0.95),)
    compound = join_substituents(scaffold, [*values, Substituent("X", "O")], ABBREVIATIONS)
    assert (compound.parent, compound.box, compound.confidence) == ("3.2", scaffold.box, 0.95)
    assert compound.substituents == values
    positions = compound.mol.GetConformer().GetPositions()
    assert min(itertools.starmap(math.dist, itertools.combinations(positions, 2))) > 1.3
    clipped = join_substituents(scaffold.mark_uncertain(IssueCode.CLIPPED, "left"), values, ABBREVIATIONS)
    assert get_issue_codes(clipped) == [IssueCode.UNCERTAIN_SCAFFOLD, IssueCode.CLIPPED]


@pytest.mark.parametrize("smiles", MOLECULES)
def test_cut_molecule_is_joined_again(smiles):
    mol, generator = Chem.MolFromSmiles(smiles), random.Random(0)
    bonds = [
        b.GetIdx() for b in mol.GetBonds() if not b.IsInRing() and b.GetBondType() == Chem.BondType.SINGLE
    ]
    for _ in range(8):
        cuts = generator.sample(bonds, generator.randint(1, 3))
        labels = [(number, number) for number in range(1, len(cuts) + 1)]
        fragments = Chem.GetMolFrags(Chem.FragmentOnBonds(mol, cuts, dummyLabels=labels), asMols=True)
        pending, substituents, scaffold = [(fragments[0], 0)], [], None
        for fragment, port_number in pending:  # the fragments form a tree, so variables are nested
            for dummy in (atom for atom in fragment.GetAtoms() if not atom.GetAtomicNum()):
                if (number := dummy.GetIsotope()) != port_number:
                    query = Chem.MolFromSmarts(f"[{number}#0]")
                    pending += [
                        (f, number) for f in fragments if f is not fragment and f.HasSubstructMatch(query)
                    ]
                    dummy.SetProp(NAME_PROPERTY, f"R{number}")
                dummy.SetIsotope(0)
            structure = Structure.from_assembly(Assembly(fragment), None, 1.0, None)
            if port_number:
                substituents.append(read_drawn_substituent(f"R{port_number}", structure, 1, ABBREVIATIONS))
            scaffold = scaffold or structure
        compound = join_substituents(scaffold, substituents, ABBREVIATIONS)
        assert (compound.smiles, compound.message) == (canonicalise_smiles(smiles), "")


def join_drawing(scaffold: str, drawn: Structure, port_count: int = 1) -> Structure:
    value = read_drawn_substituent("X", drawn, port_count, ABBREVIATIONS)
    return join_substituents(build_structure(scaffold), [value], ABBREVIATIONS)


def test_only_unlabelled_bond_end_is_the_open_bond():
    compound = join_drawing("OC[X]", assemble_structure(draw_smiles("C[C@H]1CCCO1")))
    assert (compound.smiles, compound.status) == (canonicalise_smiles("OC[C@H]1CCCO1"), Status.OK)
    ambiguous = join_drawing("OC[X]", assemble_structure(draw_smiles("Cc1ccc(C)o1")))
    assert get_issue_codes(ambiguous) == [IssueCode.AMBIGUOUS_JOIN]


def test_dashed_bond_is_the_open_bond():
    builder = DrawingBuilder()
    ring = builder.add_ring(["N", "", "", ""])
    builder.add_bond(ring[0], builder.add_point(1.7, 0), BondKind.DASHED)
    builder.add_bond(ring[2], builder.add_point(-1.7, 0))
    compound = join_drawing("ClCC[X]", builder.to_structure())
    assert (compound.smiles, compound.status) == ("CC1CN(CCCl)C1", Status.OK)


@pytest.mark.parametrize(("is_vertical", "status"), [(False, Status.OK), (True, Status.UNCERTAIN)])
def test_drawn_linker_is_joined_from_left_to_right(is_vertical, status):
    builder = DrawingBuilder()
    coordinates = [(0, 0), (0.87, 0.5), (1.74, 0), (2.61, 0.5)]
    first, oxygen, *others = [position[::-1] if is_vertical else position for position in coordinates]
    points = builder.add_point(*first), builder.add_label("O", *oxygen)[0]
    builder.add_chain(*points, *(builder.add_point(*position) for position in others))
    compound = join_drawing("FCC[X]CCCl", builder.to_structure(), 2)
    assert compound.status is status and (is_vertical or compound.smiles == "FCCOCCCCl")


def test_printed_locants_decide_the_numbering():
    builder = DrawingBuilder()
    ring = builder.add_ring([""] * 6)
    builder.add_bond(ring[0], builder.add_label("OH", 2, 0)[0])
    builder.add_bond(builder.add_point(-0.3, 0.15), builder.add_label("R", -1.6, 0.9)[0])
    builder.add_label("1", -0.7, -1.3)
    builder.add_label("2", 0.7, -1.3)
    compound = join_substituents(builder.to_structure(), [Substituent("R", "2-F")], ABBREVIATIONS)
    assert (compound.smiles, compound.status) == ("OC1CCCCC1F", Status.OK)
    compound = join_substituents(builder.to_structure(), [Substituent("R", "6-F")], ABBREVIATIONS)
    assert compound.smiles == "OC1CCC(F)CC1"
