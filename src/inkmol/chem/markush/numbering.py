"""Numbers the atoms of a scaffold's ring system, so that a value such as `5-Cl` can be located."""

from collections.abc import Iterator, Mapping

from rdkit import Chem

from inkmol.chem.markush.thresholds import THRESHOLDS
from inkmol.core.components import find_connected_components

_SENIORITY = ("O", "S", "Se", "N", "P")

type Numbering = dict[str, int]  # the atom index of each locant


def list_numberings(mol: Chem.Mol, positions: frozenset[int], printed: Mapping[int, str]) -> list[Numbering]:
    """Return the plausible numberings of the ring system with the atoms `positions`, the most probable first.

    The `printed` locants, by atom index, decide. Without them the IUPAC rules number one ring or two fused
    ones; which branch is the principal one can remain open. Larger systems then have no numbering.
    """
    mol = Chem.Mol(mol)
    rings = [tuple(ring) for ring in Chem.GetSymmSSSR(mol)]
    system, *_ = find_connected_components(
        [ring for ring in rings if len(positions.intersection(ring)) > 1] or [tuple(positions)],
        lambda ring: [other for other in rings if len(set(ring) & set(other)) > 1],
    )
    atoms = {atom for ring in system for atom in ring}
    orders = list(_iter_orders(mol, system))
    numberings = list(map(_to_numbering, orders))
    if known := {locant: atom for atom, locant in printed.items() if atom in atoms}:
        return [numbering for numbering in numberings if known.items() <= numbering.items()] or [known]

    branch_sizes = {atom: size for atom in atoms if (size := _count_branch_atoms(mol, atom, atoms))}
    min_size = THRESHOLDS.principal_branch_fraction * max(branch_sizes.values(), default=0)
    principals = sorted(
        (a for a in branch_sizes if branch_sizes[a] >= min_size), key=lambda a: -branch_sizes[a]
    )
    best: list[list[int]] = []
    for principal in principals or [-1]:
        ranks = [_rank_order(mol, order, len(system) == 1, principal, set(branch_sizes)) for order in orders]
        best += [order for order, rank in zip(orders, ranks, strict=True) if rank == min(ranks)]
    numberings = [_to_numbering(order) for order in best]
    if len(atoms) == 6 and all(mol.GetAtomWithIdx(atom).GetAtomicNum() in (0, 6) for atom in atoms):
        return [n | {"o": n["2"], "m": n["3"], "p": n["4"]} for n in numberings]
    return numberings


def _to_numbering(order: list[int]) -> Numbering:
    return {str(locant): atom for locant, atom in enumerate(order, 1)}


def _iter_orders(mol: Chem.Mol, system: list[tuple[int, ...]]) -> Iterator[list[int]]:
    """Yield the atoms of the periphery from each allowed start, in both directions, less fusion carbons."""
    walks = [
        [list(ring[start:] + ring[:start]) for ring in (cycle, cycle[::-1]) for start in range(len(ring))]
        for cycle in system
    ]
    if len(system) == 1:
        yield from walks[0]
    elif len(system) == 2 and len(shared := set(system[0]) & set(system[1])) == 2:
        carbons = {atom for atom in shared if mol.GetAtomWithIdx(atom).GetAtomicNum() == 6}
        for first_walks, second_walks in (walks, walks[::-1]):
            for first in (walk for walk in first_walks if set(walk[-2:]) == shared):
                second = next(walk for walk in second_walks if walk[-2:] == first[:-3:-1])
                yield [atom for atom in first[:-1] + second[:-1] if atom not in carbons]


def _rank_order(
    mol: Chem.Mol, order: list[int], is_monocyclic: bool, principal: int, branched: set[int]
) -> tuple[list[int], ...]:
    """Return the locants that must be lowest, in the order of the rules."""
    atoms = [mol.GetAtomWithIdx(index) for index in order]
    by_element = [[i for i, atom in enumerate(atoms) if atom.GetSymbol() == symbol] for symbol in _SENIORITY]
    senior = next(filter(None, by_element), [])[:1] if is_monocyclic else []
    doubles = [[b for b in atom.GetBonds() if b.GetBondType() == Chem.BondType.DOUBLE] for atom in atoms]
    return (
        senior,
        sorted(locant for locants in by_element for locant in locants),
        *by_element,
        [locant for locant in by_element[_SENIORITY.index("N")] if not doubles[locant]],
        [locant for locant, bonds in enumerate(doubles) if any(not bond.IsInRing() for bond in bonds)],
        [order.index(principal) if principal in order else len(order)],
        [locant for locant, atom in enumerate(order) if atom in branched],
    )


def _count_branch_atoms(mol: Chem.Mol, root: int, ring_atoms: set[int]) -> int:
    def list_neighbours(index: int) -> list[int]:
        neighbours = mol.GetAtomWithIdx(index).GetNeighbors()
        return [atom.GetIdx() for atom in neighbours if atom.GetIdx() not in ring_atoms]

    return len(find_connected_components([root], list_neighbours)[0]) - 1
