"""Condensed labels. `~` is a single and `#` a double bond, to an ethyl (left) or a propyl (right)."""

import pytest
from drawing_builder import (
    ABBREVIATIONS,
    DrawingBuilder,
    assemble_structure,
    canonicalise_smiles,
    draw_bonded_label,
    draw_smiles,
    get_issue_codes,
)
from rdkit import Chem

from inkmol.chem import Status
from inkmol.chem.labels.grammar import MAX_STEP_COUNT, BackboneParser, DrawnBond
from inkmol.chem.labels.parser import parse_label
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode

# Maps a group's SMILES, starting at its bonded atom, to its notations.
GROUPS = {
    "C": "~CH3 ~CH_3 H3C~ CH3~ ~Me Me~ ~CH3, ~CH3. ~-CH3",
    "O": "~OH HO~ OH~ ~O ~OH;",
    "N": "~NH2 H2N~ NH2~ ~N",
    "Br": "~Br Br~",
    "[NH3+]": "~NH3+ ~NH^+_3 ~NH+3 ~N^+H3 +H3N~ H3N^+~ ~NH3⊕",
    "[O-]": "~O^- ~O- -O~ ~O⊖",
    "C(=O)[O-]": "~COO- ~CO2^- -OOC~ ^-O2C~ ~CO^-_2",
    "[N+](C)(C)C": "~N+Me3 ~NMe3+ ~N(CH3)3+ Me3N+~ ~[NMe3]+",
    "[N+](C)(C)C.[I-]": "~N+Me3I- ~NMe3^+I^-",
    "[13CH3]": "~^1^3CH3 ~13CH3 H3^1^3C~ ~[13C]H3",
    "O[11CH3]": "~O^1^1CH3",
    "[18F]": "~^1^8F ^1^8F~",
    "CC[18F]": "~CH2CH_2^1^8F",
    "C([2H])([2H])[2H]": "~CD3 D3C~",
    "[2H]": "~D",
    "C(C)(C)C": "~^tBu ~t-Bu ~Bu-t ~Bu^t tBu~ ~C4H9(t) ~t-C4H9 ~C(CH3)3 (H3C)3C~ (CH3)3C~ ~CMe3 ~tert-Bu",
    "C(C)C": "~i-Pr ~Pr-i iPr~ ~CH(CH3)2 (CH3)2CH~ (H3C)2HC~ ~C3H7-i ~iso-C3H7",
    "CCCC": "~n-C4H9 ~C4H9-n ~C4H9 C4H9~ H9C4~ ~Bu ~nBu ~(CH2)3CH3 CH3(CH2)3~ H3C(H2C)3~",
    "CCCCCCCC": "(n)C8H17~",
    "CCC": "~Pr ~C3H7",
    "C1CC1": "~c-Pr ~c-C3H5",
    "c1ccccc1": "~Ph ~C6H5 C6H5~",
    "c1ccc(Cl)cc1": "p-ClC6H4~ ~C6H4Cl-p ~C6H4-4-Cl 4-ClC6H4~ ~C6H4(p-Cl)",
    "c1ccccc1OC": "o-MeOC6H4~",
    "OCC": "~OC2H5 H5C2O~ C2H5O~ ~OEt EtO~ ~OCH2CH3 CH3CH2O~ H3CH2CO~ ~O-CH2-CH3",
    "OC": "~OCH3 CH3O~ H3CO~ MeO~ OCH3~ OMe~",
    "CC": "CH3CH2~ ~CH2CH3 ~Et",
    "C(N)=O": "~C(=O)NH2 ~CONH2 H2NOC~ H2NCO~ ~C(O)NH2 H2N(O)C~ NH2CO~",
    "C(=O)OC": "~C(O)OMe ~CO2Me ~COOCH3 MeO2C~ MeOOC~ H3COOC~ CH3OOC~ CH3OCO~ CO2Me~ H3CO2C~",
    "C(=O)O": "~COOH ~CO2H HOOC~ HO2C~ COOH~",
    "OC(C)=O": "~OAc AcO~ ~OCOCH3 CH3COO~ CH3CO2~ H3COCO~ ~O2CCH3 ~OC(O)Me",
    "C(C)=O": "~Ac ~COCH3 CH3CO~ H3COC~ MeOC~",
    "NC(C)=O": "~NHAc AcHN~ AcNH~ ~NHCOCH3 CH3CONH~ H3COCHN~ MeOCHN~",
    "C=C": "~CH=CH2 CH2=CH~ H2C=HC~ ~CHCH2",
    "C#C": "~C≡CH ~CCH HC≡C~",
    "S(N)(=O)=O": "~SO2NH2 H2NO2S~ H2NSO2~",
    "NS(C)(=O)=O": "MeO2SHN~ ~NHSO2Me ~NHMs CH3SO2NH~ ~NHSO2CH3 H3CO2SHN~",
    "S(C)(=O)=O": "~SO2Me ~SO2CH3 MeO2S~ H3CO2S~ CH3SO2~ ~S(O)2Me",
    "S(C)=O": "~SOCH3 ~S(O)Me MeOS~",
    "SSC": "~SSCH3",
    "C(N)=S": "~CSNH2",
    "C(N)=N": "~C(=NH)NH2 ~C(NH)NH2",
    "NC(=O)OC(C)(C)C": "BocHN~ ~NHBoc BocNH~ ~NH-Boc ~NHCO2tBu ~NHCOOC(CH3)3",
    "S(=O)(=O)O": "~SO3H HO3S~",
    "OS(=O)(=O)O": "~OSO3H HO3SO~",
    "S(=O)(=O)[O-].[Na+]": "~SO3Na NaO3S~ ~SO3^-Na^+",
    "[O-].[Na+]": "~ONa NaO~ ~O-Na+",
    "C(=O)[O-].[Na+]": "~COONa ~CO2Na NaOOC~ ~COO-Na+ Na^+^-OOC~",
    "OP(=O)(O)O": "~OPO3H2 H2O3PO~ ~OP(O)(OH)2 ~OPO(OH)2 (HO)2OPO~",
    "OP(=O)([O-])[O-]": "~OPO_3^2^- ~OPO32-",
    "P(=O)([O-])[O-].[Na+].[Na+]": "~PO3Na2 ~PO(ONa)2",
    "P(=O)(OCC)OCC": "~PO(OEt)2 (EtO)2OP~ (EtO)2P(O)~ ~PO3Et2",
    "B(O)O": "~B(OH)2 (HO)2B~",
    "[Si](C)(C)C": "~Si(CH3)3 ~SiMe3 Me3Si~ ~TMS",
    "O[Si](C)(C)C(C)(C)C": "~OTBS TBSO~ TBDMSO~ ~OSiMe2tBu ~OSi(CH3)2C(CH3)3",
    "N(C)C": "(CH3)2N~ ~N(CH3)2 Me2N~ ~NMe2 (H3C)2N~",
    "[N+](=O)[O-]": "~NO2 O2N~ NO2~",
    "O[N+](=O)[O-]": "~ONO2 O2NO~",
    "N=O": "~NO ON~",
    "N=[N+]=[N-]": "~N3 N3~",
    "[N+]#N": "~N2+",
    "C#N": "~CN NC~ ~C≡N",
    "[N+]#[C-]": "~NC",
    "CC#N": "~CH2CN NCCH2~ NCH2C~",
    "N=C=O": "~NCO OCN~",
    "SC#N": "~SCN NCS~",
    "N=C=S": "~NCS SCN~",
    "C=O": "~CHO OHC~",
    "OC(F)(F)F": "~OCF3 F3CO~ CF3O~",
    "OC(F)F": "~OCHF2 F2HCO~ HF2CO~ ~OCF2H",
    "C(F)(F)C(F)(F)F": "~C2F5 ~CF2CF3",
    "CC(O)CO": "~CH2CH(OH)CH2OH ~CH2CHOHCH2OH",
    "OCCOCCOC": "~(OCH2CH2)2OCH3 ~O(CH2CH2O)2Me",
    "OO": "~OOH",
    "[Mn](<-[C-]#[O+])(<-[C-]#[O+])<-[C-]#[O+]": "~Mn(CO)3 (OC)3Mn~",
    "[Au]<-P(C)(C)C": "~AuPMe3 ~Au(PMe3) Me3PAu~",
    "[Ti](=O)Cl": "~TiOCl",
    "[Mg]Br": "~MgBr BrMg~",
    "[Sn](CCCC)(CCCC)CCCC": "~SnBu3 Bu3Sn~ ~Sn(n-Bu)3",
    "S(F)(F)(F)(F)F": "~SF5",
    "N.Cl": "~NH2·HCl HCl·H2N~ ~NH2.HCl ~NH2HCl",
    "[O]": "~O· ·O~",
    "O[O]": "~OO· ·OO~",
    "[S]": "~S·",
    "[CH2]": "~CH2· ~C·H2 ·H2C~",
    "[NH]": "~NH· ~N·",
    "[C]=O": "~CO·",
    "CCCCCC": "~n-hex ~nHex ~hexyl ~n-Hexyl n-hex~",
    "C(C)CC": "~sBu ~^sBu ~s-bu ~sec-butyl sBu~",
    "[Ti](Cl)(Cl)Cl": "~TiCl3 Cl3Ti~",
    "[Tl](OC(C)=O)OC(C)=O": "~Tl(OAc)2",
    "[Ge](C)(C)C": "~GeMe3 Me3Ge~",
    "[In](Br)Br": "~InBr2",
    "[Al](CC)CC": "~AlEt2 Et2Al~",
    "I(OC(C)=O)OC(C)=O": "~I(OAc)2 (AcO)2I~",
    "I(Cl)Cl": "~ICl2",
    "I(=O)=O": "~IO2",
    "[I+]c1ccccc1": "~I^+Ph ~IPh^+ PhI^+~",
    "N[C@@H](C)C(=O)O": "~Ala-OH ~AlaOH",
    "*": "~R ~R1 ~R^1 ~R_1 ~R^a ~R' ~R12a R12a~ ~X ~Y ~W ~Ar ~Ar1 ~Het ~Hal ~PG ~Rf ~Ra ~Rb ~Rn "
    "~B1 ~Y1 ~W2 ~* ~T",
    "O*": "~OR ~OR1 R1O~ RO~ ~OPG ~OAr",
    "[Sn](*)(*)*": "~SnR_3 ~SnAr_3 ~SnX_3",
    "[Pb](*)(*)*": "~PbR_3",
    "N(*)*": "~NR1R2 R1R2N~ ~NR2 ~NRR' ~N(R1)2 ~NR^aR^b ~NR^1_2",
    "C(=O)O*": "~CO2R ~COOR1 RO2C~ R1OOC~",
}
LINKERS = {
    "~CH2~": "C",
    "~NH~": "N",
    "~HN~": "N",
    "~NMe~": "N(C)",
    "~NCH3~": "N(C)",
    "~NBoc~": "N(C(=O)OC(C)(C)C)",
    "~CO~": "C(=O)",
    "~SO~": "S(=O)",
    "~SO2~": "S(=O)(=O)",
    "~O2S~": "S(=O)(=O)",
    "~NHCO~": "NC(=O)",
    "~CONH~": "C(=O)N",
    "~COO~": "C(=O)O",
    "~CO2~": "C(=O)O",
    "~OCO~": "OC(=O)",
    "~OOC~": "OC(=O)",
    "~NHSO2~": "NS(=O)(=O)",
    "~OCH2~": "OC",
    "~CH2O~": "CO",
    "~(CH2)5~": "CCCCC",
    "~C2H4~": "CC",
    "~O(CH2)2NH~": "OCCN",
    "~CH=CH~": "C=C",
    "~CH(OH)~": "C(O)",
    "~CHOH~": "C(O)",
    "~C(CH3)2~": "C(C)(C)",
    "~C(CH3)#": "C(C)=",
    "~CH#": "C=",
    "~Gly~": "NCC(=O)",
    "~p-C6H4~": "c1ccc(cc1)",
    "~X~": "*",
    "~D~": "*",
    "~NR1~": "N(*)",
    "~Hg~": "[Hg]",
    "~I^+~": "[I+]",
    "~CH·~": "[CH]",
}
MISREAD_LABELS = (
    "HO3C~ ~0H ~CI ~C1 ~NH2~ ~OH~ ~CH2 ~o ~CH3~ ~NH ~CH ~CO ~SO2 ~CF2 ~OCH ~OCH2 ~CH2CH #OH #CH3 ~NMe "
    "~Ph~ ~Pr~ ~Ho ~Mo ~Ef ~OMc ~C2H6 ~? ~OTMX ~(R1)m ~S(O)n~ ~I~ ~l ~N1 ~CO2 ~C6H4~ "
    "~SH3 ~(CH3 ~OH· ~R· ~O·· ~CH*~"
)


@pytest.mark.parametrize(
    ("notation", "group"),
    [(notation, group) for group, notations in GROUPS.items() for notation in notations.split()],
)
def test_terminal_label_expands_to_group(notation: str, group: str) -> None:
    structure = draw_bonded_label(notation).to_structure()
    assert structure.smiles == canonicalise_smiles(("CC" if notation[0] == "~" else "CCC") + group)
    assert structure.status == Status.OK, structure.message


@pytest.mark.parametrize(("notation", "linker"), LINKERS.items())
def test_label_with_two_bonds_expands_to_linker(notation: str, linker: str) -> None:
    structure = draw_bonded_label(notation).to_structure()
    assert (structure.smiles, structure.status) == (canonicalise_smiles(f"CC{linker}CCC"), Status.OK)


@pytest.mark.parametrize(
    ("notation", "smiles"),
    [("#O", "CC=O"), ("#NOH", "CC=NO"), ("#CH2", "CC=C"), ("#N2", "CC=[N+]=[N-]"), ("#CHPh", "CC=Cc1ccccc1")],
)
def test_label_on_double_bond_expands(notation: str, smiles: str) -> None:
    structure = draw_bonded_label(notation).to_structure()
    assert (structure.smiles, structure.status) == (canonicalise_smiles(smiles), Status.OK)


@pytest.mark.parametrize("notation", MISREAD_LABELS.split())
def test_misread_label_is_reported_at_its_points(notation: str) -> None:
    builder = draw_bonded_label(notation)
    assembly = builder.to_assembly()
    assert [(issue.point_indices, issue.is_fatal) for issue in assembly.issues] == [
        (builder.labels[0], False)
    ]
    assert builder.to_structure().status == Status.UNCERTAIN


def test_unknown_label_becomes_named_dummy_atom() -> None:
    structure = draw_bonded_label("~Qux").to_structure()
    assert (structure.smiles, structure.inchi, structure.confidence) == ("*CC", "", 0.5)
    assert "Qux" in structure.cxsmiles and "Qux" in structure.molfile
    assert [issue[:2] for issue in structure.issues] == [(IssueCode.UNKNOWN_LABEL, ("Qux",))]


def test_control_character_is_replaced_in_output() -> None:
    structure = draw_bonded_label("~Q\nux").to_structure()
    assert "Q?ux" in structure.cxsmiles and "Q?ux" in structure.molfile


def test_variable_names_survive_export() -> None:
    structure = draw_bonded_label("~NR^1R12a").to_structure()
    from_cxsmiles = Chem.MolFromSmiles(structure.cxsmiles)
    from_molfile = Chem.MolFromMolBlock(structure.molfile)
    assert {atom.GetProp("atomLabel") for atom in from_cxsmiles.GetAtoms() if not atom.GetAtomicNum()} == {
        "R1",
        "R12a",
    }
    assert {Chem.GetAtomAlias(atom) for atom in from_molfile.GetAtoms()} == {"", "R1", "R12a"}
    assert Chem.MolToSmiles(from_molfile) == structure.smiles


@pytest.mark.parametrize(("notation", "smiles"), [("~X+", "CC[*+]"), ("~X^-", "CC[*-]")])
def test_variable_accepts_charge(notation: str, smiles: str) -> None:
    structure = draw_bonded_label(notation).to_structure()
    assert (
        structure.smiles
        == Chem.MolToSmiles(Chem.MolFromMolBlock(structure.molfile))
        == canonicalise_smiles(smiles)
    )


def test_vertical_bond_attaches_to_middle_atom() -> None:
    builder = draw_bonded_label("~CH2CHCH2~")
    carbon = builder.labels[0][3]
    builder.add_bond(carbon, builder.add_label("OH", builder.points[carbon].x / 30, -1)[0])
    assert builder.to_structure().smiles == canonicalise_smiles("CCCC(O)CCCC")


def test_bond_to_adjacent_character_attaches_to_backbone_atom() -> None:
    builder = DrawingBuilder()
    label = builder.add_label("HN", 0, 0, anchor_index=1)
    builder.add_chain(builder.add_point(-0.5, 0.87), label[0])
    builder.add_chain(label[1], builder.add_point(1, 0), builder.add_point(1.5, 0.87))
    mol = builder.to_structure().mol
    nitrogen, _, carbon, _ = mol.GetConformer().GetPositions()
    assert Chem.MolToSmiles(mol) == "CCNC"
    assert carbon[0] - nitrogen[0] == pytest.approx(1.5, abs=0.01)


@pytest.mark.parametrize(("bond_count", "symbol"), [(4, "*"), (6, "W")])
def test_w_is_tungsten_only_with_over_four_bonds(bond_count: int, symbol: str) -> None:
    builder = DrawingBuilder()
    centre = builder.add_label("W", 0, 0)[0]
    for x, y in [(1, 0), (-1, 0), (0.5, 0.87), (-0.5, 0.87), (0.5, -0.87), (-0.5, -0.87)][:bond_count]:
        builder.add_bond(centre, builder.add_point(x, y), BondKind.SINGLE)
    assert builder.to_assembly().mol.GetAtomWithIdx(0).GetSymbol() == symbol


@pytest.mark.parametrize(("notation", "smiles"), [("~C", "CCC"), ("~B", "BCC"), ("~NRVYIHPF", "*CC")])
def test_accidentally_valid_label_is_uncertain(notation: str, smiles: str) -> None:
    structure = draw_bonded_label(notation).to_structure()
    assert (structure.smiles, structure.status) == (smiles, Status.UNCERTAIN)


def test_left_hand_cn_is_an_uncertain_nitrile() -> None:
    structure = draw_bonded_label("CN~").to_structure()
    assert (structure.smiles, get_issue_codes(structure)) == ("CCCC#N", [IssueCode.AMBIGUOUS_LABEL])


@pytest.mark.parametrize(
    "smiles",
    "CC(C)O[Ti](Cl)(Cl)OC C[Tl](C)C C[Ge](C)(C)c1ccccc1 C[In](C)C CC[Al](CC)CC C[Ga](C)C C[Bi](C)C C[Te]C "
    "C[Zr](C)(C)C C[Sb](C)(C)(C)C c1ccccc1[I+]c1ccccc1 ClI(Cl)c1ccccc1 O=C1OI(=O)(O)c2ccccc12".split(),
)
def test_rare_element_is_parsed(smiles: str) -> None:
    structure = assemble_structure(draw_smiles(smiles))
    assert (structure.smiles, structure.status) == (canonicalise_smiles(smiles), Status.OK)


@pytest.mark.parametrize(("ligand", "status"), [("Cl", Status.UNCERTAIN), ("R1", Status.OK)])
def test_sole_branching_variable_may_be_an_element(ligand: str, status: Status) -> None:
    builder = draw_bonded_label("~T~")
    builder.add_bond(0, builder.add_label(ligand, 0, -1)[0])
    assert builder.to_structure().status == status


@pytest.mark.parametrize(
    "text", ["O8" * 4 + "S" + "O8" * 5 + "-" * 40, "((CH2)99)99" * 7, "R1" * 40, "(R)" * 26, "Fe" * 40]
)
def test_pathological_label_stops_at_step_limit(text: str, monkeypatch: pytest.MonkeyPatch) -> None:
    calls = []
    compute_cost = BackboneParser._compute_segment_cost
    monkeypatch.setattr(
        BackboneParser, "_compute_segment_cost", lambda *args: calls.append(None) or compute_cost(*args)
    )
    bonds = tuple(DrawnBond(1, index * (len(text) - 1) // 4) for index in range(5))
    parsed = parse_label.__wrapped__(text, "-" * len(text), bonds, 0, ABBREVIATIONS)
    assert parsed.issue.code is IssueCode.UNKNOWN_LABEL
    assert len(calls) <= MAX_STEP_COUNT
