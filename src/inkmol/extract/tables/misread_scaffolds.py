"""Finds the scaffold of a table where one of its variables was read as an atom, or not at all."""

from collections.abc import Sequence

from inkmol.chem import Structure
from inkmol.chem.markush.enumeration import list_variables
from inkmol.chem.markush.variable_names import to_variable_key
from inkmol.core.issues import IssueCode
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.elements import Element, has_attachment, has_x_overlap
from inkmol.extract.tables.table import Table
from inkmol.extract.tables.thresholds import THRESHOLDS


def list_header_variables(table: Table) -> frozenset[str]:
    """Return the keys of the headers of `table` that can only be one variable, such as `R¹` and `Ar`."""
    return frozenset(
        to_variable_key(header)
        for header in table.headers
        if vocabulary.is_header(vocabulary.GROUP_HEADER, header)
    )


def find_misread_scaffold(table: Table, elements: Sequence[Element]) -> Structure | None:
    """Return the only drawing between the title and the header of `table`, if it has too few variables.

    `table` and the page's `elements` are upright. Return None if any drawing has enough.
    """
    variable_count, box = len(list_header_variables(table)), table.box
    drawings = [
        element for element in elements if element.structure and not has_attachment(element.structure)
    ]
    if all(len(list_variables(d.structure)) < variable_count for d in drawings if d.structure):
        above = [e for e in elements if e.centre_y < box.y and has_x_overlap(e.box, box)]
        title_ys = [element.centre_y for element in above if vocabulary.TITLE.match(element.text)]
        own = [e for e in drawings if e in above and e.centre_y > max(title_ys, default=box.y)]
        if len(own) == 1 and box.y - own[0].box.bottom < own[0].box.height:
            return own[0].structure
    return None


def select_scaffold(
    structure: Structure, alternatives: Sequence[Structure], variables: frozenset[str]
) -> Structure:
    """Return a probable one of `alternatives` with as many `variables`, or else `structure` as uncertain."""
    for alternative in alternatives:
        is_probable = alternative.uncapped_confidence > THRESHOLDS.min_alternative_probability
        if (
            is_probable
            and len(list_variables(alternative)) == len(variables)
            and "." not in alternative.smiles
        ):
            return alternative
    return structure.mark_uncertain(IssueCode.UNUSED_VARIABLE, min(variables - list_variables(structure)))
