"""Training batches of synthetic text lines."""

from collections.abc import Sequence
from random import Random

import cv2
import numpy as np
import torch

from inkmol.models import text_spec as spec
from inkmol.render.text_lines.corpus import StyledCharacter, sample_line
from inkmol.render.text_lines.fonts import FontFamily
from inkmol.render.text_lines.image import render_non_text, render_text_line
from inkmol.train.task import Batch, BatchKey

LENGTH_RANGES = ((1, 4), (3, 7), (6, 12), (6, 12), (12, 20), (20, 36))  # one for each batch, to limit padding
PX_PER_CHARACTER, PADDING_PX = 16, 96
NON_TEXT_PROBABILITY = 0.03
_TO_CLASS_CHARACTER = str.maketrans("•–−—′’″“”", "·---''" + 3 * '"')


class TextBatches:
    def __init__(self, families: Sequence[FontFamily], words: Sequence[str]) -> None:
        self.families, self.words = families, words

    def __getitem__(self, key: BatchKey) -> Batch:
        cv2.setNumThreads(1)
        rng = Random(key.seed)
        min_length, max_length = rng.choice(LENGTH_RANGES)
        width = max_length * PX_PER_CHARACTER + PADDING_PX
        images = np.zeros((key.size, spec.HEIGHT_PX, width), np.uint8)
        targets, count = np.zeros((key.size, max_length), np.int64), 0
        while count < key.size:
            if not min_length <= len(line := sample_line(rng, self.words)) <= max_length:
                continue
            ink, line = render_text_line(line, self.families, rng)
            if rng.random() < NON_TEXT_PROBABILITY:
                ink, line = render_non_text(ink, len(line), rng), []
            if ink.any() and (ink := spec.normalise_line(ink)).shape[1] <= width:
                left = rng.choice((0, width - ink.shape[1]))  # in recognition, both borders are near
                images[count, :, left : left + ink.shape[1]] = ink
                targets[count, : len(line)] = [_encode_character(styled) for styled in line]
                count += 1
        return {"ink": torch.from_numpy(images), "targets": torch.from_numpy(targets)}


def _encode_character(styled: StyledCharacter) -> int:
    """Return the index of `styled` in the product of the character classes and the style classes."""
    if styled[:2] == ("o", "^"):  # typed for a degree sign
        styled = styled._replace(character="°", script="")
    style = spec.BOLD_FLAG * styled.is_bold + spec.SUPERSCRIPT_FLAG * (styled.script == "^")
    index = spec.CHARACTERS.index(styled.character.translate(_TO_CLASS_CHARACTER))
    return index * spec.STYLE_COUNT + (0 if styled.character == " " else style)
