"""Joins the rows of tables, by their labels, to the scaffolds and the compounds of other pages."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from inkmol.chem import Abbreviations, Status, Structure
from inkmol.core.issues import IssueCode
from inkmol.extract.compounds.entry import Scaffold
from inkmol.extract.compounds.label_index import LabelIndex
from inkmol.extract.compounds.pipeline import append_compounds, enumerate_compounds, list_scaffolds
from inkmol.extract.compounds.series import split_label
from inkmol.extract.compounds.table_matching import find_defined_variables, find_named_scaffolds
from inkmol.extract.content import PageContent
from inkmol.extract.tables import vocabulary
from inkmol.extract.tables.continuation import has_drawing_above
from inkmol.extract.tables.rows import get_row_label, get_row_properties
from inkmol.extract.tables.table import Table


def resolve_references(
    content: PageContent, earlier: Sequence[PageContent], abbreviations: Abbreviations
) -> tuple[Structure, ...]:
    """Return the structures of the enumerated page `content`, after those it shares with `earlier` pages.

    A compound's row is on the later of the two pages, because the earlier one may be written already.
    """
    structures, resolved = _resolve_earlier_rows(content, earlier, abbreviations)
    labels = _list_labels([content])
    compounds = _resolve_rows(content, earlier, labels, abbreviations) if content.tables else []
    # A provisional compound of this page is kept, unless another page gives a reliable one.
    reliable = {compound.label for compound in compounds if compound.status is Status.OK}
    structures = [s for s in structures if not (_is_provisional(s) and s.label in reliable)]
    kept = {structure.label for structure in structures if _is_provisional(structure)}
    compounds = [compound for compound in compounds if compound.label not in kept]
    enumerated = [*(s for s in structures if s.parent), *resolved, *compounds]
    drawn = [structure for structure in structures if not structure.parent]
    return append_compounds(drawn, [replace(compound, page=content.number) for compound in enumerated])


def _resolve_earlier_rows(
    content: PageContent, earlier: Sequence[PageContent], abbreviations: Abbreviations
) -> tuple[list[Structure], list[Structure]]:
    """Give the rows of `earlier` pages that have no compound to the structures of `content`.

    Return those structures with the rows' values, and the compounds of the scaffolds among them.
    """
    compounds: list[Structure] = []
    scaffolds, known, own = list_scaffolds(content.structures), _list_labels(earlier), _list_labels([content])
    rows: dict[str, dict[str, str]] = {}
    for page in earlier:
        for table in page.tables:
            named = find_named_scaffolds(table, scaffolds)
            compounds += _enumerate_table(table, page, named, known | own, abbreviations)
            for label, properties in _iter_row_values(table):
                rows[label] = {} if label in known else properties | rows.get(label, {})
    structures = [
        replace(s, properties=rows[s.label] | s.properties) if s.label in rows and _is_specific(s) else s
        for s in content.structures
    ]
    return structures, compounds


def _resolve_rows(
    content: PageContent, earlier: Sequence[PageContent], known: Collection[str], abbreviations: Abbreviations
) -> list[Structure]:
    """Return a compound from the `earlier` pages for each row of `content` whose label is not `known`."""
    scaffolds = [scaffold for page in earlier for scaffold in list_scaffolds(page.structures)]
    index, compounds = LabelIndex(earlier), list[Structure]()
    for table in content.tables:
        if all(get_row_label(table, row) in ("", *known) for row in table.rows):
            continue
        named = find_named_scaffolds(table, scaffolds)
        candidates = _enumerate_table(table, content, named, known, abbreviations)
        candidates += _copy_compounds(table, index, content.number, known)
        nearest = [] if has_drawing_above(table, content) else _guess_scaffold(table, scaffolds)
        guesses = _enumerate_table(table, content, nearest, known, abbreviations)
        candidates += (guess.mark_uncertain(IssueCode.AMBIGUOUS_SCAFFOLD) for guess in guesses)
        best: dict[str, Structure] = {}
        for candidate in candidates:
            best[candidate.label] = max(best.get(candidate.label, candidate), candidate, key=_is_ok)
        compounds += best.values()
    return compounds


def _enumerate_table(
    table: Table,
    page: PageContent,
    scaffolds: Sequence[Scaffold],
    known: Collection[str],
    abbreviations: Abbreviations,
) -> list[Structure]:
    """Return the compounds that `table`, which is on `page`, makes of `scaffolds`, except `known` labels."""
    if not scaffolds:
        return []
    indices = {cell.structure_index for row in table.rows for cell in row}
    isolated = PageContent(
        page.number,
        tuple(structure for structure in page.structures if structure.index in indices),
        tables=(table._replace(scaffolds=tuple(scaffold.structure for scaffold in scaffolds)),),
        quarter_turns=page.quarter_turns,
    )
    compounds = enumerate_compounds(isolated, abbreviations)
    return [compound for compound in compounds if compound.parent and compound.label not in ("", *known)]


def _guess_scaffold(table: Table, scaffolds: Sequence[Scaffold]) -> list[Scaffold]:
    """Return the last of `scaffolds` that has exactly the variables of `table`, and no other number."""
    stems = {split_label(get_row_label(table, row))[0] for row in table.rows}
    return [
        scaffold
        for scaffold in scaffolds
        for stem in [split_label(scaffold.structure.label)[0]]
        if (stem in stems or not stem[:1].isdecimal())
        and find_defined_variables(table, scaffold) == scaffold.variables
    ][-1:]


def _copy_compounds(
    table: Table, index: LabelIndex, page_number: int, known: Collection[str]
) -> Iterator[Structure]:
    """Yield the compound in `index` of each row of `table`, with the row's values, except `known` labels."""
    for label, properties in (row for row in _iter_row_values(table) if row[0] not in known):
        # A patent numbers its examples apart from its intermediates.
        found = (index.find_structure(text, page_number) for text in (f"Example {label}", label))
        matches = [s for s in found if s and _is_specific(s) and not s.label.lower().startswith("int")]
        if matches:
            compound = max(matches, key=lambda structure: bool(structure.properties))  # a table's row
            if matches[0].smiles != matches[-1].smiles:
                compound = compound.mark_uncertain(IssueCode.CONFLICTING_LABEL, label)
            parent = compound.parent or f"{compound.page}.{compound.index}"
            yield replace(compound, label=label, parent=parent, properties=properties, caption="")


def _iter_row_values(table: Table) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the label and the values of each row of `table`.

    A plain number names a compound on another page only under a header such as `Compd`.
    """
    header = "" if table.label_column is None else table.headers[table.label_column]
    is_named = any(vocabulary.is_header(vocabulary.LABEL_HEADER, word) for word in (header, *header.split()))
    # The axes of a chart can be read as a table, but its headers have no words.
    word_count = sum(bool(re.search(r"[^\W\d]", text)) for text in table.headers)
    for row in table.rows if 2 * word_count >= len(table.headers) else ():
        label, properties = get_row_label(table, row), get_row_properties(table, row)
        if label and properties and (is_named or not label.isdecimal()):
            yield label, properties


def _list_labels(pages: Sequence[PageContent]) -> set[str]:
    """Return the labels of the compounds of `pages`. A drawn scaffold may have its first compound's."""
    structures = (structure for page in pages for structure in page.structures)
    return {s.label for s in structures if _is_specific(s) and not _is_provisional(s)}


def _is_specific(structure: Structure) -> bool:
    return bool(structure.smiles) and "*" not in structure.smiles


def _is_provisional(structure: Structure) -> bool:
    """Return whether `structure` was enumerated with a doubtful scaffold, or lacks a value."""
    codes = (
        IssueCode.AMBIGUOUS_SCAFFOLD,
        IssueCode.UNCERTAIN_SCAFFOLD,
        IssueCode.UNDEFINED_VARIABLE,
        IssueCode.UNKNOWN_SUBSTITUENT,
    )
    return any(issue.code in codes for issue in structure.issues)


def _is_ok(structure: Structure) -> bool:
    return structure.status is Status.OK
