"""Reads single lines of text, and tells which way up they are."""

import math
from collections.abc import Sequence

import numpy as np

from inkmol.core.arrays import Ink
from inkmol.imaging.pyramid import ImagePyramid
from inkmol.models.runtime import RuntimeOptions
from inkmol.recognise.text_lines import LineText, recognise_text_line

MAX_SAMPLE_ASPECT = 6  # of the part of a line that is read to find its rotation
MAX_VOTES_PER_CROP = 4  # a long stamp along the margin must not outvote the captions
CLEAR_VOTES_PER_CROP = 2.5  # below it, the other rotations are tried too
MIN_ROTATION_VOTE_MARGIN = 1.5  # for one crop


class TextRecogniser:
    """Runs the line recogniser, whose session opens on first use."""

    def __init__(self, options: RuntimeOptions) -> None:
        self._options = options

    def recognise_lines(self, crops: Sequence[Ink]) -> list[LineText]:
        """Read each of `crops`, which hold one upright line."""
        return [recognise_text_line(ink, self._options) for ink in crops]

    def estimate_rotation(self, crops: Sequence[Ink]) -> int:
        """Return the anticlockwise quarter turns from upright of the page that the text `crops` are on."""
        tight_crops = [ImagePyramid(ink).ink for ink in crops]

        def count_votes(quarter_turns: int) -> float:
            """Each letter or digit is a vote, weighted by the confidence of its line."""
            rotated = (np.rot90(ink, -quarter_turns) for ink in tight_crops)
            lines = (line for line in rotated if line.shape[1] > len(line))
            samples = [np.ascontiguousarray(line[:, : MAX_SAMPLE_ASPECT * len(line)]) for line in lines]
            return sum(
                confidence * min(sum(map(str.isalnum, text)), MAX_VOTES_PER_CROP)
                for text, confidence, _ in self.recognise_lines(samples)
            )

        if (upright_votes := count_votes(0)) >= len(crops) * CLEAR_VOTES_PER_CROP:
            return 0
        margin = MIN_ROTATION_VOTE_MARGIN * math.sqrt(len(crops))
        return int(np.argmax([upright_votes + margin, *map(count_votes, (1, 2, 3))]))
