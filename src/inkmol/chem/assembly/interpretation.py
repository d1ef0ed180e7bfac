"""The three phases that interpret a `DiagramGraph` in place. They, and their steps, must run in order."""

from inkmol.chem.assembly import (
    aromatic,
    brackets,
    captions,
    chain_ends,
    charges,
    metallocenes,
    radicals,
    repeats,
    salts,
    strokes,
)
from inkmol.chem.assembly.diagram import DiagramGraph
from inkmol.chem.assembly.label_warnings import report_unknown_acronyms, report_unused_annotations
from inkmol.chem.assembly.multipliers import multiply_fragments


def normalise_bonds(diagram: DiagramGraph) -> None:
    """Decide which edges of `diagram` are bonds, of what kind, and which characters form each bonded label.

    Precondition: `diagram` is newly built and has at least one edge.
    Collinear vertices are checked before circles make their bonds aromatic, and labels are split and joined
    before coordination is resolved, because that step parses them.
    """
    strokes.resolve_attachments(diagram)
    captions.remove_text_lines(diagram)
    strokes.remove_caption_dashes(diagram)
    chain_ends.resolve_atom_numbers(diagram)
    chain_ends.close_label_gaps(diagram)
    strokes.remove_isolated_lines(diagram)
    strokes.report_collinear_vertices(diagram)
    aromatic.mark_circled_rings(diagram)
    salts.split_salt_labels(diagram)
    strokes.split_atom_marks(diagram)
    strokes.join_stacked_labels(diagram)
    strokes.resolve_coordination(diagram)


def attach_annotations(diagram: DiagramGraph) -> None:
    """Move brackets, repeat counts, charges, salts and multipliers of `diagram` into the structure.

    Precondition: `normalise_bonds` has run, because a label's parse and its charge depend on its bonds.
    Brackets claim their counts and charges before atoms do. Charges precede metallocenes and salts, which
    read them. A salt claims its dot before a radical does. Multipliers also apply to salts, and the last two
    steps need the complete composition.
    """
    radicals.split_radical_ions(diagram)
    enclosures, crossed_edges, unpaired_brackets = brackets.find_brackets(diagram)
    repeats.find_repeats(diagram, crossed_edges, unpaired_brackets)
    for enclosure in enclosures:
        brackets.apply_bracket_charge(diagram, enclosure)
    charges.assign_charges(diagram)
    metallocenes.resolve_metallocenes(diagram)
    salts.collect_salts(diagram)
    radicals.assign_radicals(diagram)
    for enclosure in enclosures:
        brackets.apply_bracket_multiplier(diagram, enclosure)
    brackets.resolve_unpaired_brackets(diagram, unpaired_brackets)
    multiply_fragments(diagram)
    salts.collect_uncharged_ions(diagram)
    captions.remove_formula_captions(diagram)


def validate_diagram(diagram: DiagramGraph) -> None:
    """Report the annotations and bonds of `diagram` that are not understood; the molecule is unchanged.

    Precondition: `attach_annotations` has run, so the remaining annotations are omitted from the molecule.
    """
    report_unused_annotations(diagram)
    report_unknown_acronyms(diagram)
    strokes.report_haptic_bonds(diagram)
