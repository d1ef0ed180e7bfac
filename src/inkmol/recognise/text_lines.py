"""Reads single lines of text, with superscripts and bold type, by the packaged text-line network."""

from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from onnxruntime import InferenceSession

from inkmol.core.arrays import Floats, Ink
from inkmol.core.text import to_superscript
from inkmol.models import text_spec as spec
from inkmol.models.manifest import PACKAGED_DIRECTORY
from inkmol.models.runtime import RuntimeOptions, open_session, to_input_tensor


class LineText(NamedTuple):
    """`text` and `bold_text` are as in `TextSpan`. `confidence` is that of the least certain character."""

    text: str
    confidence: float
    bold_text: str


@cache
def _load_session(options: RuntimeOptions) -> InferenceSession:
    return open_session(PACKAGED_DIRECTORY / "text" / spec.NETWORK_FILE, options)


def recognise_text_line(ink: Ink, options: RuntimeOptions) -> LineText:
    """Read `ink`, which holds one upright line."""
    (logits,) = _load_session(options).run(None, {"ink": to_input_tensor(spec.normalise_line(ink))})
    return decode_frames(logits[0])


def decode_frames(logits: Floats) -> LineText:
    """Merge repeats among the most probable characters of `logits` (frames × classes), and drop blanks."""
    characters, styles = logits[:, : len(spec.CHARACTERS)], logits[:, len(spec.CHARACTERS) :]
    probabilities = 1 / np.exp(characters - characters.max(1, keepdims=True)).sum(1)
    frames = zip(
        characters.argmax(1).tolist(), probabilities.tolist(), styles.argmax(1).tolist(), strict=True
    )
    text, bold_text, confidence = "", "", 1.0
    for index, run in groupby(frames, itemgetter(0)):
        if index == spec.BLANK:
            continue
        character, (_, probability, style) = spec.CHARACTERS[index], max(run, key=itemgetter(1))
        character = to_superscript(character) if style & spec.SUPERSCRIPT_FLAG else character
        text += character
        bold_text += character if style & spec.BOLD_FLAG else " "
        confidence = confidence if character == " " else min(confidence, probability)
    return LineText(" ".join(text.split()), confidence, " ".join(bold_text.split()))
