"""A recogniser whose prediction a test selects through the width of the image."""

import faulthandler
import os
import time
from pathlib import Path

import cv2
from PIL import Image, ImageDraw
from rdkit import Chem
from rdkit.Chem import rdDepictor

from inkmol.chem import Assembly, Status, Structure
from inkmol.core.drawing import Bond, Drawing, Point
from inkmol.core.geometry import Box
from inkmol.core.issues import IssueCode

ANSWERS = {
    100: ("CCO", 0.99),
    101: ("C[C@H](N)C(=O)O", 0.95),
    102: ("c1ccccc1", 0.6),
    103: ("*C(=O)[O-].[Na+]", 0.99),
}
ETHANOL, ALANINE, UNCERTAIN_BENZENE, MARKUSH_SALT = ANSWERS
CRASH = 104  # raises an exception
# These two are only for worker processes.
SEGFAULT = 105
BLOCKING = 106  # creates GATE.PID, then blocks until the file that FAKE_GATE names exists


def make_image(width):
    image = Image.new("L", (width, 80), 255)
    ImageDraw.Draw(image).line([(20, 20), (60, 50)], fill=0, width=2)
    return image


def make_structure(smiles, confidence=0.99, box=None):
    mol = Chem.MolFromSmiles(smiles)
    rdDepictor.Compute2DCoords(mol)
    drawing = Drawing((Point(20, 20), Point(60, 50)), (Bond(0, 1, confidence=confidence),))
    return Structure.from_assembly(Assembly(mol), drawing, confidence, box)


class FakeRecogniser:
    name = "fake"

    def recognise(self, ink):
        if not ink.any():
            return Structure.from_issue(Status.NO_STRUCTURE, IssueCode.BLANK_IMAGE)
        width = ink.shape[1]
        if width == SEGFAULT:
            faulthandler._sigsegv()
        if width == BLOCKING:
            gate, width = Path(os.environ["FAKE_GATE"]), ETHANOL
            gate.with_suffix(f".{os.getpid()}").touch()
            wait_until(gate.exists)
        return make_structure(*ANSWERS[width], Box(*cv2.boundingRect(ink)))


class MethaneRecogniser:
    """Predicts methane for an image of any size, with a box around all its ink."""

    name = "<methane>"

    def recognise(self, ink):
        return make_structure("C", box=Box(*cv2.boundingRect(ink)))


def load_recogniser(model, **_):
    if model in ("methane", ["methane"]):
        return MethaneRecogniser()
    if model is not None:
        raise ValueError(f"{model} holds no model")
    return FakeRecogniser()


def save_image(name, width=ETHANOL):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    make_image(width).save(name, "PNG")
    return name


def save_tiff(name, widths):
    first, *rest = map(make_image, widths)
    first.save(name, "TIFF", save_all=True, append_images=rest)
    return name


def wait_until(condition):
    """The deadline only keeps a failing test from hanging."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result
