"""Renders enumerated compounds, and joins them again after their scaffold or their values are corrected."""

from inkmol.chem import Status, Structure
from inkmol.chem.markush.enumeration import join_substituents, list_variables
from inkmol.chem.markush.substituent import Substituent
from inkmol.chem.markush.variable_names import to_variable_key
from inkmol.core.issues import IssueCode
from inkmol.reader import Reader
from inkmol.web.revisions import copy_metadata, render_revision, restore_structure
from inkmol.web.schema import Enumeration, JoinRequest, RenderedRevision, Revision, SubstituentValue


def render_compound(compound: Structure) -> RenderedRevision:
    """Return the first revision of the enumerated `compound`."""
    codes = {issue.code for issue in compound.issues}
    revision = render_revision(compound, None, "read")
    revision.enumeration = Enumeration(
        substituents=[SubstituentValue(**substituent._asdict()) for substituent in compound.substituents],
        unused_variables=_list_issue_variables(compound, IssueCode.UNUSED_VARIABLE),
        undefined_variables=_list_issue_variables(compound, IssueCode.UNDEFINED_VARIABLE),
        has_ambiguous_scaffold=IssueCode.AMBIGUOUS_SCAFFOLD in codes,
    )
    return revision


def join_compounds(reader: Reader, request: JoinRequest) -> list[RenderedRevision]:
    """Return each compound of `request` as its values make it of the scaffold, with `reader`'s abbreviations.

    A confirmed compound stays confirmed if its molecule is unchanged.
    Raises ValueError for a compound without `enumeration`.
    """
    scaffold, _ = restore_structure(request.scaffold, reader.abbreviations)
    if request.scaffold.state != "confirmed":
        scaffold = scaffold.mark_uncertain(IssueCode.UNCONFIRMED_EDIT)
    return [_join_compound(reader, scaffold, compound) for compound in request.compounds]


def _join_compound(reader: Reader, scaffold: Structure, revision: Revision) -> RenderedRevision:
    if (enumeration := revision.enumeration) is None:
        raise ValueError("a compound needs the field `enumeration`")
    values = [Substituent(**value.model_dump()) for value in enumeration.substituents]
    if scaffold.smiles:
        compound = join_substituents(scaffold, values, reader.abbreviations)
    else:
        compound = Structure.from_issue(Status.INVALID, IssueCode.UNCERTAIN_SCAFFOLD)
    variables = list_variables(scaffold)
    unused = [name for name in enumeration.unused_variables if to_variable_key(name) not in variables]
    for variable in unused + [value.variable for value in values if value not in compound.substituents]:
        compound = compound.mark_uncertain(IssueCode.UNUSED_VARIABLE, variable)
    if enumeration.has_ambiguous_scaffold:
        compound = compound.mark_uncertain(IssueCode.AMBIGUOUS_SCAFFOLD)
    compound, state = copy_metadata(revision.record, compound), revision.state
    if state == "edited":
        compound = compound.mark_uncertain(IssueCode.UNCONFIRMED_EDIT)
    is_confirmed = state == "confirmed" and compound.cxsmiles == revision.record["cxsmiles"]
    joined = render_revision(compound, None, "edited" if state == "edited" else "read")
    changes = {"record": revision.record, "state": state} if is_confirmed else {}
    undefined = _list_issue_variables(compound, IssueCode.UNDEFINED_VARIABLE)
    enumeration = enumeration.model_copy(update={"undefined_variables": undefined})
    return joined.model_copy(update={"enumeration": enumeration, **changes})


def _list_issue_variables(compound: Structure, code: IssueCode) -> list[str]:
    """Return the variables that the issues of `compound` with `code` name. `*` is one without a name."""
    names = (str(issue.arguments[0]) for issue in compound.issues if issue.code is code)
    return [name for name in names if name != "*"]
