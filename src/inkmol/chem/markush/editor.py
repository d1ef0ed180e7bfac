"""Rewires the bonds of an RDKit molecule while keeping its stereo, layout and CXSMILES features.

RDKit stores stereo relative to the order of an atom's bonds, which editing changes. So it is held as lists
of neighbours until the end, and atoms are only marked as discarded, which keeps their indices stable.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

from rdkit import Chem

from inkmol.chem import cxsmiles_features as features
from inkmol.chem.cxsmiles_features import Repeat, Variation
from inkmol.chem.elements import ATOMIC_NUMBERS
from inkmol.chem.labels.groups import PORT_OFFSET, Group
from inkmol.chem.layout import IMPLIED_ATOMS_PROPERTY
from inkmol.chem.markush.variables import NAME_PROPERTY, assign_stereo, sanitise_mol

BOND_TYPES = (Chem.BondType.DATIVE, Chem.BondType.SINGLE, Chem.BondType.DOUBLE, Chem.BondType.TRIPLE)
_INDEX_PROPERTY = "_inkmolEditorIndex"
_CLOCKWISE, _ANTICLOCKWISE = Chem.ChiralType.CHI_TETRAHEDRAL_CW, Chem.ChiralType.CHI_TETRAHEDRAL_CCW
_CIS, _TRANS = Chem.BondStereo.STEREOCIS, Chem.BondStereo.STEREOTRANS
_GEOMETRIES = {_CIS: _CIS, Chem.BondStereo.STEREOZ: _CIS, _TRANS: _TRANS, Chem.BondStereo.STEREOE: _TRANS}

type HalfBond = tuple[int, int]  # an atom that stays, and the neighbour that it is to lose


class MolEditor:
    """Edits a Kekulé copy of `scaffold`. All arguments and attributes are atom indices in `mol`.

    `positions` has the drawn atoms' coordinates. Set `keeps_layout` to False if they no longer fit.
    """

    def __init__(self, scaffold: Chem.Mol) -> None:
        self.mol, self.discarded = Chem.RWMol(), set[int]()
        self.repeats, self.variations = list[Repeat](), list[Variation]()
        self._chiral_orders: dict[int, list[int]] = {}  # anticlockwise
        self._geometries: list[tuple[list[int], Chem.BondStereo]] = []  # each with its path of four atoms
        self.add_mol(scaffold)
        if scaffold.HasProp(features.CHIRAL_AXIS_PROPERTY):
            self.mol.SetProp(features.CHIRAL_AXIS_PROPERTY, scaffold.GetProp(features.CHIRAL_AXIS_PROPERTY))
        coordinates = scaffold.GetConformer().GetPositions().tolist() if scaffold.GetNumConformers() else []
        self.positions = {index: complex(x, y) for index, (x, y, _) in enumerate(coordinates)}
        self.keeps_layout = bool(coordinates)

    def add_mol(self, mol: Chem.Mol) -> int:
        """Append the atoms of `mol`, and return the offset of their indices."""
        offset, mol = self.mol.GetNumAtoms(), Chem.RWMol(mol)

        def shift_indices(atoms: Iterable[int]) -> frozenset[int]:
            return frozenset(atom + offset for atom in atoms)

        self.repeats += [Repeat(count, shift_indices(atoms)) for count, atoms in features.get_repeats(mol)]
        self.variations += [
            Variation(dummy + offset, shift_indices(a)) for dummy, a in features.get_variations(mol)
        ]
        for atom in mol.GetAtoms():
            atom.SetAtomMapNum(0)
            if atom.GetChiralTag() in (_CLOCKWISE, _ANTICLOCKWISE):
                order = [neighbour.GetIdx() + offset for neighbour in atom.GetNeighbors()]
                order[:2] = order[1::-1] if atom.GetChiralTag() == _CLOCKWISE else order[:2]
                self._chiral_orders[atom.GetIdx() + offset] = order
        for bond in mol.GetBonds():
            bond.SetBondDir(Chem.BondDir.NONE)
            if geometry := _GEOMETRIES.get(bond.GetStereo()):
                first, last = bond.GetStereoAtoms()
                path = first, bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), last
                self._geometries.append(([atom + offset for atom in path], geometry))
                bond.SetStereo(Chem.BondStereo.STEREONONE)
        Chem.Kekulize(mol, clearAromaticFlags=True)
        Chem.ClearMolSubstanceGroups(mol)
        mol.RemoveAllConformers()
        self.mol.InsertMol(mol)
        return offset

    def add_group(self, group: Group) -> list[HalfBond]:
        """Append the atoms of `group`, and return each port's atom with the dummy atom that caps it."""
        offset, ports = self.mol.GetNumAtoms(), []
        for atom in group.atoms:
            added = Chem.Atom(ATOMIC_NUMBERS.get(atom.symbol, 0))
            added.SetFormalCharge(atom.charge)
            added.SetIsotope(atom.isotope)
            added.SetNoImplicit(atom.hydrogen_count is not None or atom.symbol == "*")
            added.SetNumExplicitHs(atom.hydrogen_count or 0)
            if atom.name:
                added.SetProp(NAME_PROPERTY, atom.name)
            self.mol.AddAtom(added)
        for start, end, order in group.bonds:
            self.mol.AddBond(start + offset, end + offset, BOND_TYPES[order])
        for atom_index, order in group.ports:
            ports.append((atom_index + offset, self.mol.AddAtom(Chem.Atom(0))))
            self.mol.AddBond(*ports[-1], BOND_TYPES[order])
        caps = dict(ports)
        for index, atom in enumerate(group.atoms, offset):
            if atom.chiral_order:
                steps = atom.chiral_order
                self._chiral_orders[index] = [caps[index] if s == PORT_OFFSET else index + s for s in steps]
            if steps := atom.cis_path or atom.trans_path:
                first, end, last = (index + step for step in steps)
                path = [caps[index] if first == index else first, index, end]
                path.append(caps[end] if last == index else last)
                self._geometries.append((path, _CIS if atom.cis_path else _TRANS))
        self.discarded.update(cap for _, cap in ports)
        return ports

    def get_neighbours(self, atom: int) -> list[int]:
        """Return the atoms that are bonded to `atom`."""
        return [neighbour.GetIdx() for neighbour in self.mol.GetAtomWithIdx(atom).GetNeighbors()]

    def get_bond_order(self, half_bond: HalfBond) -> int:
        """Return the order of the bond between the two atoms of `half_bond`."""
        return BOND_TYPES.index(self.mol.GetBondBetweenAtoms(*half_bond).GetBondType())

    def list_boundary(self, atoms: Iterable[int]) -> list[HalfBond]:
        """Return each bond that leaves `atoms`, as its outer atom and its inner one."""
        atoms = list(atoms)
        return [(outer, atom) for atom in atoms for outer in self.get_neighbours(atom) if outer not in atoms]

    def connect_atoms(self, first: HalfBond, second: HalfBond, order: int) -> None:
        """Bond the atoms that stay of `first` and `second`, each in place of the neighbour that it loses."""
        for (atom, old), (new, _) in ((first, second), (second, first)):
            self.mol.RemoveBond(atom, old)
            if neighbours := self._chiral_orders.get(atom):
                neighbours[neighbours.index(old)] = new
            for path, _ in self._geometries:
                for centre, other in ((1, 0), (2, 3), (1, 2), (2, 1)):
                    if (path[centre], path[other]) == (atom, old):
                        path[other] = new
        if first[0] != second[0] and not self.mol.GetBondBetweenAtoms(first[0], second[0]):
            self.mol.AddBond(first[0], second[0], BOND_TYPES[order])

    def expose_hydrogen(self, atom: int) -> HalfBond:
        """Replace one hydrogen of `atom` by a discarded dummy atom, and return the bond to that."""
        target = self.mol.GetAtomWithIdx(atom)
        target.SetNumExplicitHs(max(target.GetNumExplicitHs() - 1, 0))
        self.discarded.add(cap := self.mol.AddAtom(Chem.Atom(0)))
        self.mol.AddBond(atom, cap, Chem.BondType.SINGLE)
        self._chiral_orders.get(atom, []).append(cap)
        return atom, cap

    def find_ring(self, atom: int) -> frozenset[int]:
        """Return the atoms of the smallest ring that contains `atom`; none if it is in a chain."""
        rings = (frozenset(ring) for ring in Chem.GetSymmSSSR(Chem.Mol(self.mol)))
        return min((ring for ring in rings if atom in ring), key=len, default=frozenset())

    def replace_atoms(self, atoms: list[int], boundary: list[HalfBond], ports: list[HalfBond]) -> None:
        """Discard `atoms`, and make each bond of their `boundary` to one of the added `ports`."""
        orders = list(map(self.get_bond_order, ports))
        for (outer, inner), port, order in zip(boundary, ports, orders, strict=True):
            self.connect_atoms((outer, inner), port, order)
            if inner in self.positions:
                self.positions[port[0]] = self.positions[inner]
        self.discarded.update(atoms, (cap for _, cap in ports))
        self.keeps_layout &= len({atom for atom, _ in ports}) == 1 == len({atom for _, atom in boundary})
        added = {atom for atom, _ in ports}
        self.repeats = [Repeat(n, unit | added if unit & set(atoms) else unit) for n, unit in self.repeats]
        self.variations = [Variation(d, p | added if p & set(atoms) else p) for d, p in self.variations]

    def replace_by_hydrogen(self, atoms: list[int], bond: HalfBond) -> None:
        """Discard `atoms`, whose only `bond` becomes an implicit hydrogen."""
        self.mol.RemoveBond(*bond)
        self.discarded.update(atoms)
        target = self.mol.GetAtomWithIdx(bond[0])
        target.SetNumExplicitHs(target.GetNumExplicitHs() + target.GetNoImplicit())

    def bypass_atoms(self, atoms: Iterable[int], boundary: list[HalfBond]) -> None:
        """Discard `atoms`, and join the outer ends of the two bonds of their `boundary`."""
        self.connect_atoms(boundary[0], boundary[1], max(map(self.get_bond_order, boundary)))
        self.discarded.update(atoms)
        self.keeps_layout = False

    def repeat_atoms(self, repeat: Repeat, boundary: list[HalfBond], count: int) -> None:
        """Replace the unit `repeat`, which has the two bonds `boundary`, by a chain of `count` copies."""
        self.repeats.remove(repeat)
        if count == 0:
            self.bypass_atoms(repeat.atoms, boundary)
            return
        (previous, head), (following, tail) = boundary
        template, last = Chem.Mol(self.mol), tail
        chiral_orders = {c: list(order) for c, order in self._chiral_orders.items() if c in repeat.atoms}
        geometries = [(list(path), g) for path, g in self._geometries if repeat.atoms.issuperset(path[1:3])]
        for _ in range(count - 1):
            copies = {atom: self.mol.AddAtom(template.GetAtomWithIdx(atom)) for atom in sorted(repeat.atoms)}
            for bond in template.GetBonds():
                if repeat.atoms.issuperset(ends := (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())):
                    self.mol.AddBond(copies[ends[0]], copies[ends[1]], bond.GetBondType())
            for centre, order in chiral_orders.items():
                self._chiral_orders[copies[centre]] = [copies.get(atom, atom) for atom in order]
            self._geometries += [([copies.get(atom, atom) for atom in path], g) for path, g in geometries]
            self.connect_atoms((last, following), (copies[head], previous), 1)
            self.connect_atoms((following, last), (copies[tail], following), 1)
            last, self.keeps_layout = copies[tail], False

    def build_mol(self) -> Chem.Mol | None:
        """Return the sanitised molecule without the discarded atoms, or None if it is invalid."""
        mol = Chem.RWMol(self.mol)
        for centre, expected in self._chiral_orders.items():
            atom = mol.GetAtomWithIdx(centre)
            if sorted(neighbours := self.get_neighbours(centre)) == sorted(expected):
                atom.SetChiralTag(_CLOCKWISE if _is_odd_permutation(neighbours, expected) else _ANTICLOCKWISE)
        for path, geometry in self._geometries:
            if all(mol.GetBondBetweenAtoms(*path[index : index + 2]) for index in range(3)):
                bond = mol.GetBondBetweenAtoms(path[1], path[2])
                bond.SetStereoAtoms(*path[:: 3 if bond.GetBeginAtomIdx() == path[1] else -3])
                bond.SetStereo(geometry)
        for atom in mol.GetAtoms():
            atom.SetIntProp(_INDEX_PROPERTY, atom.GetIdx())
        for index in sorted(self.discarded, reverse=True):
            mol.RemoveAtom(index)
        if not sanitise_mol(mol):
            return None
        set_bond_directions(mol)
        (parameters := Chem.RemoveHsParameters()).removeDefiningBondStereo = True  # as in `R-CH=C` with R = H
        sanitise_mol(mol := Chem.RemoveHs(mol, parameters, sanitize=False))
        assign_stereo(mol)
        self._add_features(mol, {atom.GetIntProp(_INDEX_PROPERTY): atom.GetIdx() for atom in mol.GetAtoms()})
        return mol

    def _add_features(self, mol: Chem.Mol, new_indices: dict[int, int]) -> None:
        def to_new_indices(atoms: frozenset[int]) -> frozenset[int]:
            return frozenset(new_indices[atom] for atom in atoms if atom in new_indices)

        for count, atoms in self.repeats:
            if remaining := to_new_indices(atoms):
                features.add_repeat(mol, Repeat(count, remaining))
        for dummy, atoms in self.variations:
            if dummy in new_indices:
                features.add_variation(mol, Variation(new_indices[dummy], to_new_indices(atoms)))
        if self.keeps_layout:
            conformer = Chem.Conformer(mol.GetNumAtoms())
            conformer.Set3D(False)
            for old in new_indices.keys() & self.positions.keys():
                position = self.positions[old]
                conformer.SetAtomPosition(new_indices[old], (position.real, position.imag, 0.0))
            mol.AddConformer(conformer)
            implied = (str(new) for old, new in new_indices.items() if old not in self.positions)
            mol.SetProp(IMPLIED_ATOMS_PROPERTY, " ".join(implied))


def set_bond_directions(mol: Chem.Mol) -> None:
    """Express cis and trans as bond directions, which an undefined double bond must not inherit."""
    doubles = [bond for bond in mol.GetBonds() if bond.GetBondType() == Chem.BondType.DOUBLE]
    if any(bond.GetStereo() in _GEOMETRIES for bond in doubles):
        for bond in (bond for bond in doubles if bond.GetStereo() not in _GEOMETRIES):
            bond.SetStereo(Chem.BondStereo.STEREOANY)
        Chem.SetDoubleBondNeighborDirections(mol)


def _is_odd_permutation(order: Sequence[int], reference: Sequence[int]) -> bool:
    return sum(first > second for first, second in combinations(map(reference.index, order), 2)) % 2 == 1
