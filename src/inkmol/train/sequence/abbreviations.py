"""Replaces terminal atoms by abbreviations and condensed labels, whose target is the expanded group."""

from functools import cache
from random import Random
from typing import NamedTuple

from inkmol.core.drawing import BondKind
from inkmol.core.molecule_layout import Atom, Layout
from inkmol.render.lexicon import parse_group

# Each entry is a label, in parts from the bonded atom outwards, a colon, and its SMILES from that atom.
COMMON_GROUPS = """
    O.Me:OC O.Me:OC O.Me:OC O.CH3:OC O.CH3:OC Me:C Me:C Me:C Et:CC O.Et:OCC Ph:C1=CC=CC=C1 C.N:C#N C.N:C#N
    C.F3:C(F)(F)F C.F3:C(F)(F)F C.F3:C(F)(F)F O.CF3:OC(F)(F)F N.O2:[N+](=O)[O-] N.O2:[N+](=O)[O-]
    C.O2.H:C(=O)O C.O.O.H:C(=O)O C.O2.Me:C(=O)OC C.O2.Et:C(=O)OCC C.H.O:C=O O.Ac:OC(=O)C S.O3.H:S(=O)(=O)O
""".split()
END_GROUPS = """
    Me:C Me:C CH3:C CH3:C CH3:C Et:CC Et:CC C2H5:CC CH2.CH3:CC Ph:C1=CC=CC=C1 Ph:C1=CC=CC=C1 C6H5:C1=CC=CC=C1
    Bn:CC1=CC=CC=C1 Bn:CC1=CC=CC=C1 Pr:CCC n-Pr:CCC C3H7:CCC iPr:C(C)C i-Pr:C(C)C CH.(CH3)2:C(C)C Bu:CCCC
    n-Bu:CCCC C4H9:CCCC tBu:C(C)(C)C t-Bu:C(C)(C)C ^tBu:C(C)(C)C C.(CH3)3:C(C)(C)C C5H11:CCCCC C6H13:CCCCCC
    C8H17:CCCCCCCC C.F3:C(F)(F)F
""".split()
PROTECTING_GROUPS = """
    Ac:C(=O)C Ac:C(=O)C Boc:C(=O)OC(C)(C)C Boc:C(=O)OC(C)(C)C BOC:C(=O)OC(C)(C)C Bz:C(=O)C1=CC=CC=C1
    Cbz:C(=O)OCC1=CC=CC=C1 Ts:S(=O)(=O)C1=CC=C(C)C=C1 Ms:S(=O)(=O)C Tf:S(=O)(=O)C(F)(F)F TMS:[Si](C)(C)C
    TBS:[Si](C)(C)C(C)(C)C TBDMS:[Si](C)(C)C(C)(C)C PMB:CC1=CC=C(OC)C=C1 MOM:COC THP:C1CCCCO1
""".split()
FUNCTIONAL_GROUPS = """
    O.H:O N.H2:N C.N:C#N C.O2.H:C(=O)O C.O.O.H:C(=O)O C.O.NH2:C(=O)N S.O2.NH2:S(=O)(=O)N N.Me2:N(C)C Cl:Cl
    N.(CH3)2:N(C)C N.Et2:N(CC)CC N3:N=[N+]=[N-] C.H.F2:C(F)F O.CHF2:OC(F)F C.Cl3:C(Cl)(Cl)Cl B.(OH)2:B(O)O
    Si.Me3:[Si](C)(C)C P.O3.H2:P(=O)(O)O S.O2.Cl:S(=O)(=O)Cl N.H.OH:NO Br:Br
""".split()
LINKERS = """
    O:O O:O S:S N.H:N N.H:N C.O2:C(=O)O C.O2:C(=O)O C.O.O:C(=O)O C.O:C(=O) S.O2:S(=O)(=O) S.O2:S(=O)(=O)
    C.O.N.H:C(=O)N N.H.C.O:NC(=O) N.H.SO2:NS(=O)(=O) O.C.O:OC(=O) S.O2.N.H:S(=O)(=O)N
""".split()
SPACERS = "CH2:C CH2:C CH2:C O.CH2:OC CH2.CH2:CC (CH2)2:CC (CH2)3:CCC".split()
# The tables whose entries are concatenated to a label, and the weight of each such pattern.
PATTERNS = (
    ((COMMON_GROUPS,), 50),
    ((END_GROUPS,), 8),
    ((LINKERS, END_GROUPS), 17),
    ((["O:O", "N.H:N"], PROTECTING_GROUPS), 7),
    ((PROTECTING_GROUPS,), 4),
    ((FUNCTIONAL_GROUPS,), 6),
    ((SPACERS, FUNCTIONAL_GROUPS), 5),
    ((SPACERS, LINKERS, END_GROUPS), 3),
)
HIDDEN_ATOM_SPACING_BONDS = 1e-3  # orders the atoms of a label outwards, without moving them visibly


class Abbreviation(NamedTuple):
    """The label `parts` of a node, and the indices of the `atoms` that it represents, its own first."""

    parts: list[str]
    atoms: list[int]


def abbreviate_terminal_atoms(layout: Layout, rate: float, rng: Random) -> tuple[Layout, list[Abbreviation]]:
    """Replace each plain terminal atom on a single bond by a random group, with the probability `rate`.

    The further atoms and bonds of each group are appended to those of `layout`, at the position of its label.
    """
    atoms, bonds, rings, abbreviations = list(layout.atoms), list(layout.bonds), list(layout.rings), []
    ends = [atom for bond in bonds for atom in bond[:2]]
    for start, end, kind in layout.bonds:
        parent, index = (start, end) if ends.count(end) == 1 else (end, start)
        is_plain = atoms[index].element in ("C", "N", "O", "F", "Cl", "Br") and not atoms[index].charge
        is_single = kind not in (BondKind.DOUBLE, BondKind.TRIPLE)
        if ends.count(index) > 1 or ends.count(parent) == 1 or not (is_plain and is_single):
            continue
        if rng.random() >= rate:
            continue
        [(tables, _)] = rng.choices(PATTERNS, [weight for _, weight in PATTERNS])
        labels, fragments = zip(*(rng.choice(table).split(":") for table in tables), strict=True)
        group, position = _parse_group("".join(fragments)), complex(*atoms[index][:2])
        step = (position - complex(*atoms[parent][:2])) * HIDDEN_ATOM_SPACING_BONDS
        indices = [index, *range(len(atoms), len(atoms) + len(group.atoms) - 1)]
        atoms[index], *hidden_atoms = (
            atom._replace(x=position.real + rank * step.real, y=position.imag + rank * step.imag)
            for rank, atom in enumerate(group.atoms)
        )
        atoms += hidden_atoms
        bonds += [(indices[first], indices[second], kind) for first, second, kind in group.bonds]
        rings += [([indices[atom] for atom in ring], is_aromatic) for ring, is_aromatic in group.rings]
        abbreviations.append(Abbreviation(parse_group(".".join(labels)), indices))
    return Layout(atoms, bonds, rings), abbreviations


@cache
def _parse_group(smiles: str) -> Layout:
    """Return the atoms and bonds of `smiles`, whose first atom has one more bond, all at the origin."""
    from rdkit import Chem  # training from a layouts file must import without RDKit

    from inkmol.render.layout_generation import BOND_ORDERS

    mol = Chem.MolFromSmiles(f"*{smiles}")
    Chem.Kekulize(mol)
    atoms = [Atom(0, 0, a.GetSymbol(), a.GetTotalNumHs(), a.GetFormalCharge(), 0) for a in mol.GetAtoms()]
    bonds = [
        (
            bond.GetBeginAtomIdx() - 1,
            bond.GetEndAtomIdx() - 1,
            BOND_ORDERS.get(bond.GetBondType(), BondKind.SINGLE),
        )
        for bond in mol.GetBonds()
    ]
    rings = [([index - 1 for index in ring], False) for ring in mol.GetRingInfo().AtomRings()]
    return Layout(atoms[1:], bonds[1:], rings)
