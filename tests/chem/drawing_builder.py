"""Builds test drawings, point by point or from RDKit's layout of a SMILES."""

import cmath
import itertools
import math

from rdkit import Chem
from rdkit.Chem import rdDepictor

from inkmol.chem import Abbreviations, Assembly, Structure, assemble
from inkmol.core.drawing import Bond, BondKind, Drawing, KeypointType, Point, Script
from inkmol.core.issues import IssueCode

ABBREVIATIONS = Abbreviations.load()
BOND_LENGTH_PX = 30.0
CHARACTER_PITCH_BONDS = 0.28


def canonicalise_smiles(smiles: str) -> str:
    return Chem.MolToSmiles(Chem.MolFromSmiles(smiles))


def assemble_structure(drawing: Drawing, abbreviations: Abbreviations = ABBREVIATIONS) -> Structure:
    return Structure.from_assembly(assemble(drawing, abbreviations), drawing, 1.0, None)


def get_issue_codes(structure: Structure) -> list[IssueCode]:
    return [issue.code for issue in structure.issues]


class DrawingBuilder:
    """Coordinates are in bond lengths, y down. In a label, `^` precedes a superscript and `_` a subscript."""

    def __init__(self) -> None:
        self.points: list[Point] = []
        self.bonds: list[Bond] = []
        self.labels: list[tuple[int, ...]] = []

    def add_point(
        self, x: float, y: float, symbol: str = KeypointType.VERTEX, script: Script = Script.BASE
    ) -> int:
        self.points.append(Point(x * BOND_LENGTH_PX, y * BOND_LENGTH_PX, symbol, script))
        return len(self.points) - 1

    def add_label(self, text: str, x: float, y: float, anchor_index: int = 0) -> tuple[int, ...]:
        """Add `text` with its character `anchor_index` at (x, y), and return its point indices."""
        characters, script = [], Script.BASE
        for character in text:
            if character in "^_":
                script = Script.SUPER if character == "^" else Script.SUB
            else:
                characters.append((character, script))
                script = Script.BASE
        left = x - CHARACTER_PITCH_BONDS * (anchor_index % len(characters))
        xs = (left + CHARACTER_PITCH_BONDS * index for index in range(len(characters)))
        self.labels.append(tuple(self.add_point(x, y, *pair) for x, pair in zip(xs, characters, strict=True)))
        return self.labels[-1]

    def add_bond(self, start: int, end: int, kind: BondKind = BondKind.SINGLE) -> None:
        self.bonds.append(Bond(start, end, kind))

    def add_chain(self, *points: int) -> None:
        for start, end in itertools.pairwise(points):
            self.add_bond(start, end)

    def add_ring(self, atoms: list[str], x: float = 0, y: float = 0) -> list[int]:
        """Add a regular ring with the first of `atoms` on the right; an empty string is a vertex."""
        radius = 0.5 / math.sin(math.pi / len(atoms))
        points = []
        for index, atom in enumerate(atoms):
            vertex = complex(x, y) + cmath.rect(radius, math.tau * index / len(atoms))
            position = vertex.real, vertex.imag
            points.append(self.add_label(atom, *position)[0] if atom else self.add_point(*position))
        self.add_chain(*points, points[0])
        return points

    def to_drawing(self) -> Drawing:
        return Drawing(tuple(self.points), tuple(self.bonds), tuple(self.labels))

    def to_assembly(self) -> Assembly:
        return assemble(self.to_drawing(), ABBREVIATIONS)

    def to_structure(self, abbreviations: Abbreviations = ABBREVIATIONS) -> Structure:
        return assemble_structure(self.to_drawing(), abbreviations)


def draw_bonded_label(notation: str) -> DrawingBuilder:
    """Draw a label. `~` is a single and `#` a double bond, to an ethyl (left) or a propyl (right)."""
    builder, kinds = DrawingBuilder(), {"~": BondKind.SINGLE, "#": BondKind.DOUBLE}
    label = builder.add_label(notation.strip("~#"), 0, 0)
    if notation[0] in kinds:
        first = builder.add_point(-1, 0)
        builder.add_bond(first, label[0], kinds[notation[0]])
        builder.add_chain(first, builder.add_point(-1.5, 0.87))
    if notation[-1] in kinds:
        x = CHARACTER_PITCH_BONDS * (len(label) - 1)
        first = builder.add_point(x + 1, 0)
        builder.add_bond(label[-1], first, kinds[notation[-1]])
        builder.add_chain(first, builder.add_point(x + 1.5, 0.87), builder.add_point(x + 2.5, 0.87))
    return builder


def draw_smiles(smiles: str, has_explicit_hydrogens: bool = False) -> Drawing:
    """Draw `smiles` with RDKit's layout and wedges."""
    mol = Chem.MolFromSmiles(smiles)
    if has_explicit_hydrogens:
        centres = [index for index, _ in Chem.FindMolChiralCenters(mol, useLegacyImplementation=False)]
        mol = Chem.AddHs(mol, onlyOnAtoms=centres) if centres else mol
    rdDepictor.Compute2DCoords(mol)
    undefined_bonds = {
        element.centeredOn
        for element in Chem.FindPotentialStereo(mol)
        if element.type == Chem.StereoType.Bond_Double and element.specified != Chem.StereoSpecified.Specified
    }
    Chem.Kekulize(mol, clearAromaticFlags=True)
    Chem.WedgeMolBonds(mol, mol.GetConformer())

    builder, points = DrawingBuilder(), []
    for atom, (x, y, _) in zip(mol.GetAtoms(), mol.GetConformer().GetPositions() / 1.5, strict=True):
        if (
            atom.GetSymbol() == "C"
            and atom.GetDegree()
            and not atom.GetFormalCharge()
            and not atom.GetIsotope()
        ):
            points.append(builder.add_point(x, -y))
            continue
        hydrogen_count, charge = atom.GetTotalNumHs(), atom.GetFormalCharge()
        mass = str(atom.GetIsotope() or "")
        text = "".join("^" + digit for digit in mass) + atom.GetSymbol()
        text += "H" * bool(hydrogen_count) + f"_{hydrogen_count}" * (hydrogen_count > 1)
        text += f"^{abs(charge)}" * (abs(charge) > 1) + ("^+" if charge > 0 else "^-") * bool(charge)
        points.append(builder.add_label(text, x, -y, anchor_index=len(mass))[len(mass)])

    for bond in mol.GetBonds():
        kind = {2: BondKind.DOUBLE, 3: BondKind.TRIPLE}.get(bond.GetBondTypeAsDouble(), BondKind.SINGLE)
        if bond.GetIdx() in undefined_bonds:
            kind = BondKind.CROSSED
        elif bond.GetBondType() == Chem.BondType.DATIVE:
            kind = BondKind.DATIVE
        elif bond.GetBondDir() in (Chem.BondDir.BEGINWEDGE, Chem.BondDir.BEGINDASH):
            kind = BondKind.WEDGE if bond.GetBondDir() == Chem.BondDir.BEGINWEDGE else BondKind.HASH
        builder.add_bond(points[bond.GetBeginAtomIdx()], points[bond.GetEndAtomIdx()], kind)
    return builder.to_drawing()
