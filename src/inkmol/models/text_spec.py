"""The inputs and outputs of the text-line network, on which training and inference must agree."""

import string

import cv2

from inkmol.core.arrays import Ink

NETWORK_FILE = "text.onnx"
HEIGHT_PX, MARGIN_PX = 32, 2
STRIDE = 4  # input columns per output frame
MAX_WIDTH_PX = 4096
BLANK = 0  # the class between characters, in connectionist temporal classification
CHARACTERS = "\0 " + string.ascii_letters + string.digits + "!\"#%&'()*+,-./:;<=>?@[]{}~"
CHARACTERS += "°±×·≤≥≡≈→†‡§½ÅαβγδεηκλμνπστωΔ"
BOLD_FLAG, SUPERSCRIPT_FLAG, STYLE_COUNT = 1, 2, 4  # the style classes follow the character classes


def normalise_line(ink: Ink) -> Ink:
    """Crop `ink`, which holds one upright line, to its foreground, and scale it to the network's input."""
    peak = max(int(ink.max()), 1)
    x, y, width, height = cv2.boundingRect(cv2.inRange(ink, peak // 4 + 1, 255))
    ink = ink[y : y + height, x : x + width] if width else ink
    target_height = HEIGHT_PX - 2 * MARGIN_PX
    scale = target_height / len(ink)
    size = min(MAX_WIDTH_PX, max(1, round(ink.shape[1] * scale))), target_height
    ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    sides = MARGIN_PX, MARGIN_PX, 2 * STRIDE, 2 * STRIDE + -size[0] % STRIDE
    return cv2.copyMakeBorder(cv2.convertScaleAbs(ink, alpha=255 / peak), *sides, cv2.BORDER_CONSTANT)
