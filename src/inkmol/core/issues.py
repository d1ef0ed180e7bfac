"""Typed reasons for a structure's status. Logic tests codes and severities; only output uses the text."""

from collections.abc import Iterable
from enum import Enum, IntEnum, unique
from typing import NamedTuple

MAX_LOCATED_MESSAGES = 3


class Severity(IntEnum):
    """INFO explains a status, WARNING and UNSUPPORTED cap the confidence, and FATAL means no molecule.

    UNSUPPORTED marks notation that was recognised correctly, so further inference cannot remove it.
    """

    INFO = 0
    WARNING = 1
    UNSUPPORTED = 2
    FATAL = 3


INFO, WARNING, UNSUPPORTED, FATAL = Severity


@unique
class IssueCode(Enum):
    """Each member has a `severity` and a `str.format` template for `Issue.arguments`."""

    def __init__(self, severity: Severity, template: str) -> None:
        self.severity, self.template = severity, template

    # Assembly
    ACYCLIC_AROMATIC_BOND = WARNING, "a delocalised bond outside an aromatic ring was read as single"
    KEKULISATION_FAILED = FATAL, "an aromatic ring cannot be kekulised"
    CIRCLE_WITHOUT_RING = WARNING, "an aromatic circle has no ring around it"
    INCOMPLETE_BRACKET = WARNING, "an incomplete bracket was omitted"
    UNASSIGNED_BRACKET_CHARGE = WARNING, "the charge {} on the brackets cannot be assigned to one atom"
    TOO_MANY_ATOMS = FATAL, "over {:,} atoms are not supported"
    MULTIPLIER_TOO_LARGE = WARNING, "the multipliers are too large, so 1 was used for each fragment"
    DUPLICATE_BOND = WARNING, "two bonds join the same atoms"
    MISSING_STROKE_AT_ATOM = WARNING, "a bare {} in a degraded image may be missing a bond"
    CHARGED_VARIABLE = WARNING, "the charge of {} may be a prime or an index"
    VARIABLE_VALENCE = WARNING, "{} has more bonds than is likely for a variable"
    ASSUMED_SULFONYL = WARNING, "an S with two bare O was read as a sulfonyl"
    UNCHARGED_COUNTERION = WARNING, "{} may be a counter-ion, but has no charge and was omitted"
    CHARGED_ATTACHMENT = WARNING, "an attachment point has a charge"
    CHARGE_TOO_HIGH = FATAL, "an atom of {} has too high a charge for its bonds"
    TRUNCATED_LABEL = WARNING, "a bare {} may be part of a longer label"
    MISSING_SECOND_LINE = (
        WARNING,
        "a bare {} beside a bare {} may be missing the second line of a double bond",
    )
    MISSING_NEGATIVE_CHARGE = WARNING, "a bare {} among charged atoms may be missing a negative charge"
    MISPLACED_STEREO_MARK = WARNING, "the mark {} is not at a stereocentre"
    INVALID_MULTIPLIER = WARNING, "the multiplier {} is not a valid amount, so 1 was used"
    ASSUMED_HYDROGEN_CHLORIDE = WARNING, "{} was read as hydrogen chloride"
    RADICAL_DOT = UNSUPPORTED, "a dot at an atom may be a radical, a lone pair or a mark"
    UNASSIGNED_CHARGE = WARNING, "the charge {} cannot be assigned to an atom"
    MISSING_AMOUNT = WARNING, "{} has no definite amount, so 1 was used"
    REPEAT_WITHOUT_BRACKETS = WARNING, "the {} of a repeat unit lacks its brackets"
    UNBONDED_LABEL = WARNING, "the label {} has no bond and was omitted"
    UNKNOWN_SALT = WARNING, "{} looks like a salt, but is not understood and was omitted"
    VALENCE_EXCEEDED = FATAL, "an atom of {} has too many bonds ({})"
    SANITISATION_FAILED = FATAL, "the bonds form no valid molecule"
    BOND_TO_RING_CENTRE = WARNING, "a bond to a ring's centre is not understood"
    HAPTIC_BOND = UNSUPPORTED, "a haptic bond is not supported"
    AMBIGUOUS_REPEAT_COUNT = WARNING, "{} may be the count of a repeat unit, but n was used"
    UNPAIRED_BRACKET = WARNING, "a bracket across a bond has no matching bracket"
    NONLINEAR_REPEAT = UNSUPPORTED, "a variable count on a group outside a chain is not supported"
    HAPTIC_RING_CHARGE = UNSUPPORTED, "this charge on a haptic ring is not supported"
    AMBIGUOUS_METAL_CHARGE = WARNING, "the metal's charge was read as that of the whole complex"
    INCOMPLETE_METALLOCENE = WARNING, "{} has one ring and no other ligand"
    HAPTIC_RING_COUNT = UNSUPPORTED, "a count on a haptic ring is not supported"
    CONFLICTING_WEDGES = WARNING, "the wedges at an atom are conflicting or ambiguous"
    AMBIGUOUS_STEREO_BOND = WARNING, "a stereo bond could belong to either of its atoms"
    BOND_TO_BRACKET = UNSUPPORTED, "a bond to a bracket is not supported"
    ISOLATED_LINE_OMITTED = WARNING, "an isolated line was omitted"
    SINGLE_LINE = WARNING, "a single line may not be a molecule"
    MISPLACED_ATTACHMENT = WARNING, "an attachment mark is not at the end of a bond"
    COLLINEAR_CARBON = WARNING, "a carbon was read in the middle of a straight line"
    METAL_CARBENE = UNSUPPORTED, "a carbene on a metal is not supported"
    AMBIGUOUS_PROJECTION = WARNING, "the stereochemistry of a Haworth or chair projection is ambiguous"
    AXIAL_CHIRALITY = UNSUPPORTED, "it has a chiral axis, which SMILES cannot express"
    UNUSED_STEREO_BOND = WARNING, "a {} bond defines no stereochemistry"
    AMBIGUOUS_BOLD_BOND = WARNING, "a bold bond may be a highlight or a wedge, and defines no stereocentre"
    AMBIGUOUS_FISCHER_PROJECTION = WARNING, "a cross may be a Fischer projection, and has no stereochemistry"
    METAL_GEOMETRY = UNSUPPORTED, "the arrangement of the ligands around the metal is not kept"
    INCHI_FAILED = WARNING, "no standard InChI could be generated"
    UNINTERPRETED_MARK = WARNING, "the mark {} at the structure was not interpreted"
    TEXT_IN_RING = UNSUPPORTED, "{} inside a ring makes it a generic ring, which is not supported"
    AMBIGUOUS_LABEL = WARNING, "the label {} is ambiguous, and was read as {}"
    FORMULA_CAPTION_MISMATCH = WARNING, "the formula {} beside it differs from the structure"
    BRIDGED_PROJECTION = UNSUPPORTED, "endo and exo on a bridged ring in perspective are not read"
    COMPOUND_CAPTION = WARNING, "{} below the structure was taken for a caption, and omitted"
    TYPED_COMPOUND = WARNING, "it is typed as {}, and not drawn"
    UNWRITTEN_HYDROGEN = WARNING, "a positive {} needs a hydrogen that is not written"
    # Labels
    LABEL_VALENCE = WARNING, "the label {} does not fit its bonds"
    VARIABLE_COUNT = UNSUPPORTED, "the variable count in {} is not supported"
    UNKNOWN_LABEL = WARNING, "the label {} is not understood"
    AMBIGUOUS_ABBREVIATION = UNSUPPORTED, "{} has several meanings, and was read as {}"
    ASSUMED_PARA = WARNING, "{} does not specify the isomer, and was read as para"
    # Results
    NEEDS_CXSMILES = WARNING, "it has {}, which only CXSMILES and the molfile show"
    MULTIPLE_MOLECULES = WARNING, "the image seems to contain several molecules: crop it to one"
    LOW_CONFIDENCE = INFO, "the confidence is below {}"
    NO_MOLECULE = INFO, "no molecule was found"
    BLANK_IMAGE = INFO, "the image is blank"
    CUSTOM_MESSAGE = INFO, "{}"
    READ_FAILED = FATAL, "{}"
    # Graph recogniser
    TOO_MUCH_TEXT = INFO, "the image contains far more text than one structure does"
    UNEXPLAINED_INK = INFO, "some ink {} is not explained"
    UNCERTAIN_ELEMENT = INFO, "{} {} is uncertain"
    POSSIBLE_LOST_MARK = INFO, "an atom is drawn without its hydrogens, and may have a dot or a sign"
    DEGRADED_IMAGE = INFO, "the image is so degraded that a whole bond may be missing"
    ALTERNATIVE = WARNING, "one of several alternative predictions"
    IMPLAUSIBLE_GROUP = INFO, "{} is rare, and may be misread"
    # Sequence recognisers and fusion
    TRUNCATED_SEQUENCE = FATAL, "the model's output was truncated at {} tokens"
    ADDED_HYDROGENS = WARNING, "the model's bonds and hydrogens do not agree, so hydrogens were added"
    INVALID_SEQUENCE = FATAL, "the model wrote {!r}, which is not a valid molecule"
    IMAGE_TOO_COMPLEX = FATAL, "the structure is too large for this model's output length"
    FORMULA_MISMATCH = WARNING, "the model's formula disagrees with its hydrogens"
    REFERENCE_DISAGREES = WARNING, "the default reader predicts {} molecule"
    REFERENCE_UNCERTAIN = WARNING, "the default reader is uncertain"
    WIDE_BEAM_SEARCH = WARNING, "only a wide beam search found a valid molecule"
    SPLIT_VOTE = WARNING, "only {} of {} predictions agree"
    # Page extraction
    UNMARKED_SALT = WARNING, "a neighbour was read as part of its salt, but could be another compound"
    DISTANT_COUNTERION = WARNING, "its counter-ion is distant, and could be unrelated text"
    TYPED_FORMULA = WARNING, "it lies on one line, and could be a formula typed in the text"
    MISSING_COUNTERION = WARNING, "it is charged, and no counter-ion was found"
    TOUCHING_INK = WARNING, "it touches other ink, which was omitted but could be a part of it"
    TOO_FEW_BONDS = WARNING, "so few lines could be a part of any figure"
    ADJACENT_MOLECULE = WARNING, "it is so close to another molecule that the two could be one"
    CLIPPED = WARNING, "it is cut off at the {} edge"
    OPERAND_OR_SALT = WARNING, "{} follows a plus sign, and could be its salt or another compound"
    POSSIBLE_ATTACHMENT = WARNING, "a line across the end of a bond was read as two methyls, but may be wavy"
    FAINT_STROKE = WARNING, "a faint stroke at an atom was omitted, and could be a bond"
    POSSIBLE_LOGO = WARNING, "a plain polygon may be a logo or a symbol"
    # Tables and enumeration
    SUBSTITUENT_DRAWING = WARNING, "it is a substituent in a table, not a compound"
    UNKNOWN_SUBSTITUENT = WARNING, "the value {} of {} is not understood"
    AMBIGUOUS_JOIN = WARNING, "{} can be joined to the scaffold in several ways: {}"
    UNCERTAIN_SCAFFOLD = WARNING, "its scaffold is uncertain"
    UNCERTAIN_SUBSTITUENT = WARNING, "the value of {} is uncertain"
    AMBIGUOUS_SCAFFOLD = WARNING, "its values could belong to another scaffold"
    UNDEFINED_VARIABLE = WARNING, "{} has no value"
    UNUSED_VARIABLE = WARNING, "{} is not a variable of the scaffold"
    TOO_MANY_COMPOUNDS = WARNING, "only the first {:,} of its compounds are listed"
    UNCERTAIN_TEXT = WARNING, "the text {} is uncertain"
    IDENTICAL_COMPOUND = WARNING, "{} has the same structure"
    CONFLICTING_LABEL = WARNING, "the label {} also names a different structure"
    # Reactions
    NO_REACTION = INFO, "no reaction was found"
    MISSING_PARTICIPANT = WARNING, "no {} was found"
    UNCERTAIN_PARTICIPANT = WARNING, "the {} {} is uncertain"
    UNRESOLVED_PARTICIPANT = WARNING, "the {} {} has no known structure"
    AMBIGUOUS_PARTICIPANT = WARNING, "it is unclear whether {} takes part"
    AMBIGUOUS_ARROW = WARNING, "the arrow may not be a reaction: {}"
    # Output and review
    OVERLAY_FAILED = FATAL, "cannot save the overlay: {}"
    MISSING_INCHI = INFO, "there is no InChI, so water's is written"
    STRUCTURES_OMITTED = INFO, "only one of the file's {} structures is written"
    UNCONFIRMED_EDIT = WARNING, "changed, but not yet confirmed"
    CONFIRMED = INFO, "confirmed by the user"


class Issue(NamedTuple):
    """One finding: its `code`, the `arguments` of the code's template, and the drawing's points involved."""

    code: IssueCode
    arguments: tuple[str | float, ...] = ()
    point_indices: tuple[int, ...] = ()

    @property
    def is_fatal(self) -> bool:
        return self.code.severity is FATAL

    @property
    def is_unsupported(self) -> bool:
        return self.code.severity is UNSUPPORTED or self.code is IssueCode.TOO_MANY_ATOMS


def format_issues(issues: Iterable[Issue]) -> str:
    """Join the distinct messages of `issues` in order, with at most MAX_LOCATED_MESSAGES about points."""
    distinct = {(issue.code, issue.arguments): issue for issue in issues}.values()
    messages = [issue.code.template.format(*issue.arguments) for issue in distinct]
    if omitted := [i for i, issue in enumerate(distinct) if issue.point_indices][MAX_LOCATED_MESSAGES:]:
        messages[omitted[0]] = f"and {len(omitted)} more"
    return "; ".join(message for index, message in enumerate(messages) if index not in omitted[1:])


def describe_error(error: Exception) -> str:
    """Return the argument of READ_FAILED for an `error` that no stage handles."""
    return f"unexpected {type(error).__name__}: {error}"
