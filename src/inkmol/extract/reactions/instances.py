"""Carries the substituents of one product to the reactants of a generic reaction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from rdkit import Chem, rdBase

from inkmol.chem import Abbreviations, Structure, export
from inkmol.chem.cxsmiles_features import get_repeats, get_variations
from inkmol.chem.markush.decomposition import iter_decompositions
from inkmol.chem.markush.enumeration import join_substituents, list_variables
from inkmol.chem.markush.ring_positions import expand_ring_variables, iter_aligned_expansions
from inkmol.chem.markush.substituent import Substituent
from inkmol.chem.reaction import Participant
from inkmol.extract.reactions.thresholds import THRESHOLDS


def iter_instances(
    members: Sequence[Participant],
    template: Structure,
    compound: Structure,
    defaults: Sequence[Substituent],
    abbreviations: Abbreviations,
) -> Iterator[tuple[Participant, ...]]:
    """Yield `members` with the values by which `template` gives `compound`, for each way in which it does.

    Variables that `template` lacks take their values from `defaults`. Values may use `abbreviations`.
    """
    reference = Chem.Mol(template.packed_mol)
    with rdBase.BlockLogs():
        options = [_list_scaffolds(member, reference) for member in members]
        matches = list(islice(_iter_values(template, compound, abbreviations), THRESHOLDS.max_match_count))
    for values, scaffolds in product(matches, product(*options)):
        yield tuple(
            _join_values(scaffold, [*defaults, *values], abbreviations) if scaffold else member
            for member, scaffold in zip(members, scaffolds, strict=True)
        )


def _list_scaffolds(member: Participant, reference: Chem.Mol) -> Sequence[Structure | None]:
    """Return the forms of `member` whose variables are named as in `reference`; [None] if it has none."""
    if (structure := member.structure) is None or not list_variables(structure):
        return [None]
    expansions = iter_aligned_expansions(Chem.Mol(structure.packed_mol), reference)
    return [replace(structure, packed_mol=export.pack_mol(mol), drawing=None) for mol in expansions]


def _iter_values(
    template: Structure, compound: Structure, abbreviations: Abbreviations
) -> Iterator[Sequence[Substituent]]:
    mol = Chem.Mol(template.packed_mol)
    if compound.parent == f"{template.page}.{template.index}" and not get_variations(mol):
        yield compound.substituents
        return
    names = sorted({repeat.repeat_count for repeat in get_repeats(mol)} & list_variables(template))[:2]
    for counts in product(range(THRESHOLDS.max_repeat_count + 1), repeat=len(names)):
        values = [Substituent(name, str(count)) for name, count in zip(names, counts, strict=True)]
        scaffold = join_substituents(template, values, abbreviations) if values else template
        if scaffold.packed_mol:
            expansion = expand_ring_variables(Chem.Mol(scaffold.packed_mol))
            for groups in iter_decompositions(expansion, Chem.Mol(compound.packed_mol)):
                yield [*values, *sorted(groups)]


def _join_values(
    scaffold: Structure, values: Sequence[Substituent], abbreviations: Abbreviations
) -> Participant:
    structure = join_substituents(scaffold, values, abbreviations)
    return Participant(structure.smiles, "", structure)
