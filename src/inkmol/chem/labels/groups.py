"""Immutable molecular fragments, from which labels are built without RDKit's overhead."""

from functools import lru_cache
from typing import NamedTuple

from rdkit import Chem, rdBase

PORT_OFFSET = 0  # the stereo offset of a neighbour outside the group, which is bonded through a port


class Atom(NamedTuple):
    """An atom of a group. Stereo fields hold index offsets from it, which concatenating groups preserves.

    Attributes:
        symbol: An element, or "*" for a dummy atom.
        hydrogen_count: None for implicit hydrogens, which complete the valence.
        name: The name of a variable.
        character_index: The index of the atom's symbol in its label.
        chiral_order: A stereocentre's neighbours, in the anticlockwise order of SMILES's `@`.
        cis_path, trans_path: For a double bond: a substituent, the other end, and that end's substituent.
        repeat: The count of the atom's repeat unit, and the index of that unit in the label.
    """

    symbol: str
    charge: int = 0
    hydrogen_count: int | None = None
    isotope: int = 0
    name: str = ""
    character_index: int | None = None
    chiral_order: tuple[int, ...] = ()
    cis_path: tuple[int, ...] = ()
    trans_path: tuple[int, ...] = ()
    repeat: tuple[str, int] | None = None


class Port(NamedTuple):
    atom_index: int
    order: int = 1


class Group(NamedTuple):
    """A fragment. `bonds` are (atom index, atom index, order); `ports` are open bonds, from left to right."""

    atoms: tuple[Atom, ...]
    bonds: tuple[tuple[int, int, int], ...] = ()
    ports: tuple[Port, ...] = ()

    @property
    def charge(self) -> int:
        return sum(atom.charge for atom in self.atoms)

    def compute_valence(self, index: int) -> int:
        """Return the sum of the bond orders, ports and explicit hydrogens of atom `index`."""
        valence = sum(port.order for port in self.ports if port.atom_index == index)
        valence += sum(order for *ends, order in self.bonds if index in ends)
        return valence + (self.atoms[index].hydrogen_count or 0)

    def mark_repeat(self, repeat_count: str, start: int) -> "Group":
        """Return a copy that is a repeat unit with `repeat_count`, written at index `start` of its label."""
        return self._replace(atoms=tuple(atom._replace(repeat=(repeat_count, start)) for atom in self.atoms))

    def clear_character_indices(self) -> "Group":
        """Return a copy without character indices, for a group that was parsed from other text."""
        return self._replace(atoms=tuple(atom._replace(character_index=None) for atom in self.atoms))

    def concatenate_copies(self, count: int) -> "Group":
        """Return a head-to-tail chain of `count` copies of this group, which must have two ports."""
        size, (head, tail) = len(self.atoms), self.ports
        offsets = range(0, size * count, size)
        bonds = [(a + offset, b + offset, order) for offset in offsets for a, b, order in self.bonds]
        bonds += [(tail.atom_index + offset, head.atom_index + offset + size, 1) for offset in offsets[:-1]]
        return Group(self.atoms * count, tuple(bonds), (head, Port(tail.atom_index + offsets[-1])))


def make_terminal_group(atom: Atom, order: int = 1) -> Group:
    """Return a group of just `atom`, with one port of bond order `order`."""
    return Group((atom,), (), (Port(0, order),))


@lru_cache(maxsize=2048)
def parse_group_smiles(smiles: str) -> Group:
    """Parse `smiles`, with each `*` as a port. Raises ValueError for invalid SMILES or unusable ports."""
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(smiles) if smiles.isascii() and len(smiles.split()) == 1 else None
    if mol is None:
        raise ValueError(f"{smiles!r} is not a valid SMILES")
    Chem.Kekulize(mol, clearAromaticFlags=True)
    atoms = [atom for atom in mol.GetAtoms() if atom.GetAtomicNum()]
    group_indices = {atom.GetIdx(): index for index, atom in enumerate(atoms)}

    ports = []
    for dummy in (atom for atom in mol.GetAtoms() if not atom.GetAtomicNum()):
        if dummy.GetDegree() != 1 or (neighbour := dummy.GetNeighbors()[0].GetIdx()) not in group_indices:
            raise ValueError(f"each * in {smiles!r} must be bonded to exactly one atom of the group")
        ports.append(Port(group_indices[neighbour], int(dummy.GetBonds()[0].GetBondTypeAsDouble())))
    if len(ports) > 2:
        raise ValueError(f"{smiles!r} has more than two *")

    bonds = tuple(
        (group_indices[bond.GetBeginAtomIdx()], group_indices[bond.GetEndAtomIdx()], _get_bond_order(bond))
        for bond in mol.GetBonds()
        if bond.GetBeginAtomIdx() in group_indices and bond.GetEndAtomIdx() in group_indices
    )
    return Group(tuple(_convert_atom(atom, group_indices) for atom in atoms), bonds, tuple(ports))


def _get_bond_order(bond: Chem.Bond) -> int:
    return 0 if bond.GetBondType() == Chem.BondType.DATIVE else min(int(bond.GetBondTypeAsDouble()), 3)


def _convert_atom(source: Chem.Atom, group_indices: dict[int, int]) -> Atom:
    """Convert `source` with its stereo. `group_indices` maps RDKit's atom indices to the group's."""
    index = source.GetIdx()

    def to_offsets(*atoms: int) -> tuple[int, ...]:
        origin = group_indices[index]
        return tuple(group_indices[atom] - origin if atom in group_indices else PORT_OFFSET for atom in atoms)

    hydrogen_count = source.GetTotalNumHs() if source.GetNoImplicit() else None
    atom = Atom(source.GetSymbol(), source.GetFormalCharge(), hydrogen_count, source.GetIsotope())
    if source.GetChiralTag() in (Chem.ChiralType.CHI_TETRAHEDRAL_CCW, Chem.ChiralType.CHI_TETRAHEDRAL_CW):
        first, second, *remaining = (bond.GetOtherAtomIdx(index) for bond in source.GetBonds())
        if source.GetChiralTag() == Chem.ChiralType.CHI_TETRAHEDRAL_CW:
            first, second = second, first
        return atom._replace(chiral_order=to_offsets(first, second, *remaining))

    for bond in source.GetBonds():
        if bond.GetBeginAtomIdx() == index and bond.GetStereo() > Chem.BondStereo.STEREOANY:
            begin_substituent, end_substituent = bond.GetStereoAtoms()
            path = to_offsets(begin_substituent, bond.GetEndAtomIdx(), end_substituent)
            is_cis = bond.GetStereo() in (Chem.BondStereo.STEREOZ, Chem.BondStereo.STEREOCIS)
            return atom._replace(cis_path=path) if is_cis else atom._replace(trans_path=path)
    return atom
