"""Makes a compound from a scaffold and the values of its variables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rdkit import Chem, rdBase

from inkmol.chem import export
from inkmol.chem.assembly.result import Assembly
from inkmol.chem.cxsmiles_features import get_variations
from inkmol.chem.labels.abbreviations import Abbreviations
from inkmol.chem.labels.typed import parse_typed_group
from inkmol.chem.markush.drawings import find_printed_locants
from inkmol.chem.markush.editor import MolEditor
from inkmol.chem.markush.join import Join
from inkmol.chem.markush.sites import find_sites, list_variable_atoms
from inkmol.chem.markush.substituent import Substituent
from inkmol.chem.markush.variable_names import to_variable_key
from inkmol.chem.structure import OK_CONFIDENCE, Structure
from inkmol.core.issues import Issue, IssueCode

# A scaffold's issues that its compounds get anew if they still apply.
_RECOMPUTED_CODES = {
    IssueCode.NEEDS_CXSMILES,
    IssueCode.LOW_CONFIDENCE,
    IssueCode.NONLINEAR_REPEAT,
    IssueCode.TOO_MANY_COMPOUNDS,
}


def list_variables(structure: Structure) -> frozenset[str]:
    """Return the variables and repeat counts of `structure`, as `to_variable_key` spells them."""
    if "*" not in structure.smiles and "Sg:" not in structure.cxsmiles:
        return frozenset()
    return _list_mol_variables(Chem.Mol(structure.packed_mol))


def count_ports(scaffold: Structure, variable: str) -> int:
    """Return the number of open bonds that a value of `variable` needs in `scaffold`; 1 if it has none."""
    editor = MolEditor(Chem.Mol(scaffold.packed_mol))
    return next((len(editor.list_boundary(site)) for site in find_sites(editor, variable)), 1)


def parse_compound(text: str, abbreviations: Abbreviations) -> Structure | None:
    """Return the compound that is typed as `text`, such as `PhB(OH)2` or `ArCHO`; None if it is not one."""
    if (typed := parse_typed_group(text, (), abbreviations)) is None or typed.is_uncertain:
        return None
    (editor := MolEditor(Chem.Mol())).add_group(typed.group)
    with rdBase.BlockLogs():
        mol = editor.build_mol()
    return None if mol is None else Structure.from_assembly(Assembly(mol), None, 1.0, None)


def join_substituents(
    scaffold: Structure, substituents: Sequence[Substituent], abbreviations: Abbreviations
) -> Structure:
    """Return the compound that `substituents` make of `scaffold`, which must have a molecule.

    It has the scaffold's location, `parent`, and the `substituents` that were used; others are ignored.
    A variable whose value is missing or not understood remains, and makes the compound uncertain.
    """
    mol = scaffold.mol
    assert mol is not None
    locants = find_printed_locants(scaffold, abbreviations) if get_variations(mol) else {}
    with rdBase.BlockLogs():
        join = Join(mol, substituents, locants, abbreviations, {})
        issues = list(join.issues)
        for index, (variable, cause, option_count) in enumerate(join.choices):
            options = range(1, option_count)
            others = (Join(mol, substituents, locants, abbreviations, {index: n}) for n in options)
            if any(_to_smiles(other) != _to_smiles(join) for other in others):
                issues.append(Issue(IssueCode.AMBIGUOUS_JOIN, (variable, cause)))
    used = tuple(dict.fromkeys(join.used))
    issues += _iter_value_issues(join, used)
    issues += _list_inherited_issues(scaffold, used)
    confidences = [max(scaffold.uncapped_confidence, scaffold.confidence), *(s.confidence for s in used)]
    assembly = Assembly(join.mol, tuple(dict.fromkeys(issues)))
    return replace(
        Structure.from_assembly(assembly, None, min(confidences), scaffold.box),
        file=scaffold.file,
        page=scaffold.page,
        model=scaffold.model,
        turn=scaffold.turn,
        parent=f"{scaffold.page}.{scaffold.index}",
        substituents=used,
    )


def _list_mol_variables(mol: Chem.Mol) -> frozenset[str]:
    editor = MolEditor(mol)
    counts = [count for count, atoms in editor.repeats if len(editor.list_boundary(atoms)) == 2]
    keys = [key for key, _ in list_variable_atoms(editor).values()]
    return frozenset(keys + [count for count in counts if count[0].isalpha()])


def _to_smiles(join: Join) -> str:
    return "" if join.mol is None else export.to_smiles(join.mol)


def _iter_value_issues(join: Join, used: Sequence[Substituent]) -> Iterator[Issue]:
    if join.mol is None:
        yield Issue(IssueCode.SANITISATION_FAILED)
    else:
        undefined = _list_mol_variables(join.mol) - {to_variable_key(value.variable) for value in used}
        yield from (Issue(IssueCode.UNDEFINED_VARIABLE, (key,)) for key in sorted(undefined))
        if not undefined and not join.issues and not get_variations(join.mol) and "*" in _to_smiles(join):
            yield Issue(IssueCode.UNDEFINED_VARIABLE, ("*",))
    for value in used:
        if value.ambiguity:
            yield Issue(IssueCode.AMBIGUOUS_JOIN, (value.variable, value.ambiguity))
        if value.confidence < OK_CONFIDENCE:
            yield Issue(IssueCode.UNCERTAIN_SUBSTITUENT, (value.variable,))


def _list_inherited_issues(scaffold: Structure, used: Sequence[Substituent]) -> list[Issue]:
    """Return the issues of `scaffold` that the values `used` do not resolve, after UNCERTAIN_SCAFFOLD."""
    keys = {to_variable_key(value.variable) for value in used}
    issues = [
        Issue(code, arguments)
        for code, arguments, _ in scaffold.issues
        if code not in _RECOMPUTED_CODES
        and not (code is IssueCode.UNKNOWN_LABEL and to_variable_key(str(arguments[0])) in keys)
    ]
    is_uncertain = issues or max(scaffold.uncapped_confidence, scaffold.confidence) < OK_CONFIDENCE
    return [Issue(IssueCode.UNCERTAIN_SCAFFOLD), *issues] if is_uncertain else []
