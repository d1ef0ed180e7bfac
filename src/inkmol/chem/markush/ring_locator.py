"""Bonds groups to the numbered positions of a scaffold's rings."""

from collections.abc import Callable, Mapping, Sequence

from rdkit import Chem

from inkmol.chem.labels.names import Prefix
from inkmol.chem.markush.editor import HalfBond, MolEditor
from inkmol.chem.markush.numbering import Numbering, list_numberings

type NumberingChooser = Callable[[Sequence[Numbering]], Numbering]


class RingLocator:
    """Edits through `editor`, which must still hold the bare scaffold with its `printed` locants."""

    def __init__(self, editor: MolEditor, printed: Mapping[int, str]) -> None:
        self._editor, self._printed, self._scaffold_atom_count = editor, printed, editor.mol.GetNumAtoms()
        self._numberings: dict[int, Numbering] = {}  # by each of its atoms

    def number_ring(
        self,
        positions: frozenset[int],
        locants: list[str],
        choose: NumberingChooser,
        vacated: HalfBond | None = None,
    ) -> Numbering:
        """Return a numbering in which `locants` are free atoms among `positions`, or {}.

        `choose` selects one of several, which later values on the same ring get too. The bond `vacated` is
        about to be removed, and a numbering that reuses its atom is preferred.
        """
        if not positions:
            return {}
        mol = Chem.RWMol(self._editor.mol)
        if vacated:
            mol.RemoveBond(*vacated)
        mol.UpdatePropertyCache(strict=False)
        free = {atom for atom in positions if mol.GetAtomWithIdx(atom).GetTotalNumHs()}
        numberings = [self._numberings[atom] for atom in positions if atom in self._numberings][:1]
        numberings = numberings or self._list_numberings(mol, positions)
        options = [n for n in numberings if all(n.get(locant) in free for locant in locants)]
        options.sort(key=lambda n: vacated is not None and vacated[0] not in map(n.get, locants))
        numbering = choose(options) if options else {}
        self._numberings |= dict.fromkeys(numbering.values(), numbering)
        return numbering

    def attach_prefixes(self, prefixes: Sequence[Prefix], numbering: Numbering) -> None:
        """Bond each of `prefixes` at its locants in `numbering`."""
        for locants, group in prefixes:
            for locant, port in zip(locants, self._editor.add_group(group), strict=True):
                self._editor.connect_atoms(self._editor.expose_hydrogen(numbering[locant]), port, 1)

    def _list_numberings(self, mol: Chem.RWMol, positions: frozenset[int]) -> list[Numbering]:
        """Where a ring atom was a variable, authors may number all rows as if it were carbon."""
        numberings = list_numberings(mol, positions, self._printed)
        ring_atoms = set(numberings[0].values()) if numberings else set()
        added = {atom for atom in ring_atoms if atom >= self._scaffold_atom_count}
        if not added or added == ring_atoms:
            return numberings
        for atom in added:
            mol.GetAtomWithIdx(atom).SetAtomicNum(6)
        return list_numberings(mol, positions, self._printed) + numberings
