"""Recognises images with a sequence model."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Self

import cv2
import numpy as np

from inkmol.chem import Status, Structure
from inkmol.core.arrays import Ink
from inkmol.core.issues import IssueCode
from inkmol.models.manifest import ModelDirectory
from inkmol.models.runtime import RuntimeOptions
from inkmol.recognise.fusion import fuse_predictions, get_molecule_key, to_log_odds
from inkmol.recognise.graph.recogniser import GraphRecogniser
from inkmol.recognise.sequence.beams import select_structure
from inkmol.recognise.sequence.constraint import InChIConstraint
from inkmol.recognise.sequence.network import load_network
from inkmol.recognise.sequence.notation.tokens import Tokeniser
from inkmol.recognise.sequence.reading_spec import ReadingSpec
from inkmol.recognise.sequence.resize import find_foreground_box, resize_image
from inkmol.recognise.sequence.search import CombinedStepper, Hypothesis, Stepper, run_beam_search

WIDE_BEAM_COUNT = 64
WIDE_BEAM_RATIO_FACTOR = 0.3  # on `reading.min_ratio`
MAX_INPUT_PIXELS = 800 * 800  # many times the area that the longest sequence can describe


class UnreadableImageError(Exception):
    """The image is rejected before inference; `structure` is the result to report."""

    def __init__(self, status: Status, code: IssueCode) -> None:
        super().__init__(code.template)
        self.structure = Structure.from_issue(status, code)


class SequenceRecogniser:
    """Loads `model`. Raises ValueError if it is damaged, or if `options.gpu` cannot be met.

    The `reference` recogniser measures bond lengths and verifies results, but never supplies a molecule.
    """

    def __init__(self, model: ModelDirectory, reference: GraphRecogniser, options: RuntimeOptions) -> None:
        self.name, self.directory, self._reference = model.name, model, reference
        try:
            self.spec = ReadingSpec.from_manifest(model.spec or {})
        except (ValueError, TypeError) as error:
            raise ValueError(f"the model in {model.path} is damaged: {error}") from error
        self.network, self.tokeniser = load_network(model, self.spec, options), Tokeniser(self.spec.notation)

    @property
    def has_plain_vote(self) -> bool:
        return self.spec.reading.vote == "plain"

    def recognise(self, ink: Ink) -> Structure:
        """Recognise the one structure in `ink`, and verify it against the reference recogniser."""
        return fuse_predictions([self], ink)

    def predict_candidates(self, ink: Ink) -> list[Structure]:
        """Return one candidate for each of the `spec.reading.turns` rotations of `ink`."""
        try:
            inputs = self.prepare_inputs(ink, self.spec.reading.turns)
        except UnreadableImageError as error:
            return [error.structure]
        return self.recognise_inputs(inputs, self.spec.reading.beams)

    def estimate_log_odds(self, candidate: Structure) -> float:
        """Return the calibrated log odds that `candidate`, from `predict_candidates`, is right."""
        intercept, slope = self.spec.reading.calibration
        return intercept + slope * to_log_odds(candidate.uncapped_confidence)

    def run_wide_search(self, members: Sequence[Self], ink: Ink) -> Structure | None:
        """Decode `ink` with WIDE_BEAM_COUNT beams, jointly with the `members` of the same output format.

        Returns None if `ink` is unreadable, or if an earlier member has already run this search.
        """
        ensemble = [member for member in members if member.spec.output_format == self.spec.output_format]
        if ensemble[0] is not self:
            return None
        try:
            steppers = [member.network.create_stepper(member.prepare_inputs(ink, 1)) for member in ensemble]
        except UnreadableImageError:
            return None
        min_ratio = self.spec.reading.min_ratio * WIDE_BEAM_RATIO_FACTOR
        (beam,) = self._run_search(CombinedStepper(steppers, np.maximum), 1, WIDE_BEAM_COUNT, min_ratio)
        return select_structure(beam, self.spec, self.tokeniser)

    def verify_structure(self, structure: Structure, ink: Ink) -> Structure:
        """Return `structure` with a box, marked as uncertain unless the reference confirms it for `ink`.

        A sequence model is confident even outside its training distribution, so it needs a second model.
        Standard InChI does not specify the tautomer; the other formats do, and can be wrong about it.
        """
        if structure.status is Status.NO_STRUCTURE or structure.drawing is not None:
            return structure
        reference = self._reference.recognise(ink)
        if reference.status is Status.NO_STRUCTURE and not structure.smiles:
            return reference
        box = reference.box or find_foreground_box(ink)
        structure = replace(structure, box=box, reference_drawing=reference.drawing)
        is_standard_inchi = self.tokeniser.is_inchi and not self.spec.drawing_order
        get_key = get_molecule_key if is_standard_inchi else attrgetter("cxsmiles")
        if get_key(structure) != get_key(reference):
            determiner = "a different" if reference.smiles else "no"
            return structure.mark_uncertain(IssueCode.REFERENCE_DISAGREES, determiner)
        is_confirmed = reference.status is Status.OK
        return structure if is_confirmed else structure.mark_uncertain(IssueCode.REFERENCE_UNCERTAIN)

    def prepare_inputs(self, ink: Ink, turns: int) -> list[Ink]:
        """Return `turns` inputs: `ink` resized for the network, then its anticlockwise quarter turns.

        Raises UnreadableImageError if `ink` is blank, or exceeds MAX_INPUT_PIXELS after resizing.
        """
        if not find_foreground_box(ink).width:
            raise UnreadableImageError(Status.NO_STRUCTURE, IssueCode.BLANK_IMAGE)
        config, bond_length = self.spec.framing, None
        if config.bond_length:
            ink, bond_length = self._reference.measure_scale(ink)
            if (max(ink.shape) * config.bond_length / bond_length) ** 2 > MAX_INPUT_PIXELS:
                raise UnreadableImageError(Status.INVALID, IssueCode.IMAGE_TOO_COMPLEX)
        inputs = [resize_image(ink, config, bond_length).ink]
        while len(inputs) < turns:
            inputs.append(cv2.rotate(inputs[-1], cv2.ROTATE_90_COUNTERCLOCKWISE))
        return inputs

    def recognise_inputs(self, inputs: list[Ink], beams: int) -> list[Structure]:
        """Return an unverified structure for each of the prepared `inputs`, with a beam width of `beams`."""
        hypotheses = self.search_beams(inputs, beams)
        return [select_structure(beam, self.spec, self.tokeniser) for beam in hypotheses]

    def search_beams(self, inputs: list[Ink], beams: int) -> list[list[Hypothesis]]:
        """Return the hypotheses for each of the prepared `inputs`, with a beam width of `beams`."""
        hypotheses = []
        for batch in itertools.batched(inputs, self.network.max_batch_size):
            stepper = self.network.create_stepper(list(batch))
            hypotheses += self._run_search(stepper, len(batch), beams, self.spec.reading.min_ratio)
        return hypotheses

    def _run_search(
        self, stepper: Stepper, image_count: int, beams: int, min_ratio: float
    ) -> list[list[Hypothesis]]:
        if self.tokeniser.is_inchi and self.spec.drawing_order:
            stepper = CombinedStepper([stepper, InChIConstraint(self.tokeniser, image_count)], np.add)
        return run_beam_search(stepper, image_count, beams, self.spec.max_tokens - 1, min_ratio)
