"""Reduces the hypotheses of a beam to one structure with confidences."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from math import exp

from inkmol.chem import Assembly, Structure
from inkmol.chem.export import to_cxsmiles
from inkmol.core.issues import Issue, IssueCode
from inkmol.recognise.sequence.notation.molecules import parse_sequence
from inkmol.recognise.sequence.notation.tokens import Tokeniser, map_tokens_to_atoms
from inkmol.recognise.sequence.reading_spec import ReadingSpec
from inkmol.recognise.sequence.search import Hypothesis

MIN_LOG_PROBABILITY = -500.0  # prevents an underflow to 0


def select_structure(beam: list[Hypothesis], spec: ReadingSpec, tokeniser: Tokeniser) -> Structure:
    """Return the most probable molecule in `beam`, or an invalid result if there is none.

    `tokeniser` and `spec` define the notation of the tokens. Several hypotheses can encode one molecule,
    whose confidence is their fraction of the probability of all valid hypotheses. A single valid hypothesis
    has no alternative to compare with, and keeps its probability. One with an issue counts only if all do.
    """
    parsed = [(hypothesis, _parse_hypothesis(hypothesis, spec, tokeniser)) for hypothesis in beam]
    groups = defaultdict(list)
    has_consistent = any(assembly.mol and not assembly.issues for _, assembly in parsed)
    for hypothesis, assembly in parsed:
        if assembly.mol is not None and not (has_consistent and assembly.issues):
            groups[to_cxsmiles(assembly.mol)].append((hypothesis, assembly))
    if not groups:
        return Structure.from_assembly(parsed[0][1], None, 0, None)
    best_group = max(groups.values(), key=_sum_probabilities)
    valid = [entry for group in groups.values() for entry in group]
    confidence = _sum_probabilities(best_group) / (_sum_probabilities(valid) if len(valid) > 1 else 1.0)
    return Structure.from_assembly(_attach_confidences(*best_group[0], tokeniser), None, confidence, None)


def _sum_probabilities(group: Iterable[tuple[Hypothesis, Assembly]]) -> float:
    return sum(exp(max(sum(hypothesis.log_probabilities), MIN_LOG_PROBABILITY)) for hypothesis, _ in group)


def _parse_hypothesis(hypothesis: Hypothesis, spec: ReadingSpec, tokeniser: Tokeniser) -> Assembly:
    if not hypothesis.is_finished:
        return Assembly(issues=(Issue(IssueCode.TRUNCATED_SEQUENCE, (spec.max_tokens,)),))
    text = tokeniser.decode(hypothesis.tokens)
    return parse_sequence(text, spec.notation, drawing_order=spec.drawing_order)


def _attach_confidences(hypothesis: Hypothesis, assembly: Assembly, tokeniser: Tokeniser) -> Assembly:
    """Give each atom the minimum probability of its tokens, and each bond the minimum of its atoms."""
    assert assembly.mol is not None
    token_atoms = map_tokens_to_atoms([tokeniser.tokens[i] for i in hypothesis.tokens], tokeniser.notation)
    atom_count = assembly.mol.GetNumAtoms()
    if set(token_atoms) - {-1} == set(range(atom_count)):
        confidences = [1.0] * atom_count
        for atom, log_probability in zip(token_atoms, hypothesis.log_probabilities, strict=False):
            if atom >= 0:
                confidences[atom] = min(confidences[atom], exp(log_probability))
    else:  # RDKit has removed hydrogens, or the InChI has several fragments
        confidences = [exp(min(hypothesis.log_probabilities))] * atom_count
    bonds = ((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in assembly.mol.GetBonds())
    bond_confidences = tuple(min(confidences[start], confidences[end]) for start, end in bonds)
    return replace(assembly, atom_confidence=tuple(confidences), bond_confidence=bond_confidences)
