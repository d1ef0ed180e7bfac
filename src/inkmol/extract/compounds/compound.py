"""Builds the structure of one entry."""

from collections.abc import Sequence
from dataclasses import replace

from inkmol.chem import Abbreviations, Structure
from inkmol.chem.markush.drawings import read_drawn_substituent
from inkmol.chem.markush.enumeration import count_ports, join_substituents
from inkmol.chem.markush.substituent import CONFIGURATION, POSITION, Substituent
from inkmol.chem.markush.variable_names import to_variable_key
from inkmol.chem.structure import MAX_CONFIDENCE_WITH_WARNING
from inkmol.core.issues import IssueCode
from inkmol.extract.compounds.entry import Assignment, Scaffold, Value
from inkmol.extract.compounds.series import split_descriptor
from inkmol.extract.compounds.thresholds import THRESHOLDS

_NON_GROUPS = (POSITION, CONFIGURATION)


def build_compound(
    assignment: Assignment, constants: Sequence[Value], abbreviations: Abbreviations
) -> Structure | None:
    """Return the compound of `assignment`, whose own values override `constants`.

    Return None if an entry without a label leaves the scaffold generic, or one without data has no effect.
    """
    scaffold, entry, is_ambiguous = assignment
    values = _pair_unmatched_values(entry.values, constants, scaffold)
    if descriptor := split_descriptor(entry.label)[0].strip("+-/±"):
        values.append(Value(CONFIGURATION, descriptor))
    substituents = [_to_substituent(value, scaffold, abbreviations) for value in (*constants, *values)]
    compound = join_substituents(scaffold.structure, substituents, abbreviations)
    is_generic = any(issue.code is IssueCode.UNDEFINED_VARIABLE for issue in compound.issues)
    is_generic |= "*" in compound.smiles and not entry.properties
    if not (compound.substituents or (entry.label and entry.properties)) or (is_generic and not entry.label):
        return None
    for substituent in substituents[len(constants) :]:
        is_stated = substituent.variable not in ("", *_NON_GROUPS) and substituent.text != "-"
        if is_stated and substituent not in compound.substituents:
            compound = compound.mark_uncertain(IssueCode.UNUSED_VARIABLE, substituent.variable)
    if is_ambiguous:
        compound = compound.mark_uncertain(IssueCode.AMBIGUOUS_SCAFFOLD)
    return replace(
        compound.apply_label(entry.label),
        label_confidence=entry.label_confidence if entry.label else None,
        caption=entry.caption,
        properties=entry.properties,
    )


def _pair_unmatched_values(
    values: Sequence[Value], constants: Sequence[Value], scaffold: Scaffold
) -> list[Value]:
    """Pair the `values` that match no variable of `scaffold` with the variables without one, if equally many.

    That is certain only for a single value without a name, or where one name merely lacks an index.
    """
    names = [value.variable for value in (*values, *constants)]
    missing = sorted(scaffold.variables - scaffold.find_covered(names))
    unmatched = [
        value
        for index, value in enumerate(values)
        if value.variable not in _NON_GROUPS
        and (value.variable in names[:index] or not scaffold.find_covered([value.variable]))
    ]
    if len(unmatched) == 1 < len(missing) and unmatched[0].drawing:  # an amine for `NR1R2`
        missing = ["N" + "".join(missing)]
    renamed = {}
    for key, value in zip(missing, unmatched, strict=True) if len(missing) == len(unmatched) else ():
        name = to_variable_key(value.variable).replace("'", "1")  # OCR reads a raised 1 as a prime
        is_certain = len(missing) == names.count(value.variable) == 1 and (
            key.startswith(name) or name.startswith(key)
        )
        confidence = min(value.confidence, 1.0 if is_certain else MAX_CONFIDENCE_WITH_WARNING)
        renamed[id(value)] = value._replace(variable=key, confidence=confidence)
    return [renamed.get(id(value), value) for value in values]


def _to_substituent(value: Value, scaffold: Scaffold, abbreviations: Abbreviations) -> Substituent:
    if value.drawing is None:
        return Substituent(value.variable, value.text, confidence=value.confidence)
    port_count = count_ports(scaffold.structure, value.variable)
    # A large drawing without a mark may be a whole compound with one methyl.
    is_large = len(value.drawing.atom_confidence) > THRESHOLDS.max_unmarked_atom_count
    substituent = read_drawn_substituent(
        value.variable, value.drawing, port_count, abbreviations, value.expects_marks or is_large
    )
    return substituent._replace(confidence=min(substituent.confidence, value.confidence))
