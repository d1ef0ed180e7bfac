#!/usr/bin/env python3
"""Test the web page's fine-tuning workflow: correct ten drawings, export them, train, and evaluate on others.

RDKit draws the molecules with wavy lines in the given font. A simulated user, who knows the position of each
atom, corrects the predictions by clicking and typing in Chromium. `inkmol serve` must be running.
"""

import argparse
import base64
import csv
import itertools
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from playwright.sync_api import Page, sync_playwright
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from inkmol.chem.smiles_files import read_smiles_records

Shape = dict[str, Any]  # an OverlayAtom or an OverlayBond of inkmol.web.schema

TRAINING_COUNT, TEST_COUNT = 10, 200
BOND_SHORTCUTS = {"single": "1", "double": "2", "triple": "3"}
MAX_ATOM_DISTANCE_BONDS = 0.45
MAX_REMOVAL_COUNT = 30
# Waits for the pending edits, and returns the displayed item's image and revision.
GET_ITEM_SCRIPT = """async () => {
    await (await import("./corrections.js")).waitForCommands();
    const { getRevision, getView } = await import("./store.js");
    const { item } = (await import("./router.js")).getRoute();
    return { imageUrl: getView(item).picture, revision: getRevision(item) };
}"""


def draw_molecule(smiles: str, font_path: Path, image_path: Path) -> tuple[Chem.Mol, list[complex]]:
    """Write a PNG of `smiles` to `image_path`, and return the molecule and its atoms' positions in pixels."""
    mol = rdMolDraw2D.PrepareMolForDrawing(Chem.MolFromSmiles(smiles))
    canvas = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    options = canvas.drawOptions()
    options.comicMode, options.fontFile, options.scalingFactor = True, str(font_path), 30
    options.useBWAtomPalette()
    canvas.DrawMolecule(mol)
    canvas.FinishDrawing()
    image_path.write_bytes(canvas.GetDrawingText())
    return mol, [complex(*canvas.GetDrawCoords(index)) for index in range(mol.GetNumAtoms())]


def get_printed_label(atom: Chem.Atom, positions: list[complex]) -> str:
    """Return the text that RDKit prints for `atom`, with the hydrogens on the side away from its bonds."""
    if (symbol := atom.GetSymbol()) == "C":
        return ""
    hydrogens = {0: "", 1: "H"}.get(atom.GetTotalNumHs(), f"H{atom.GetTotalNumHs()}")
    direction = sum(positions[other.GetIdx()] - positions[atom.GetIdx()] for other in atom.GetNeighbors())
    return hydrogens + symbol if direction.real > 0.36 * abs(direction.imag) else symbol + hydrogens


def get_bond_ends(bond: Chem.Bond) -> tuple[int, int]:
    return bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()


def get_position(atom: Shape) -> complex:
    return complex(atom["x"], atom["y"])


class SimulatedUser:
    """Edits the item that `page` displays until it is `mol`, whose atoms are at `positions` in the image."""

    def __init__(self, page: Page, image_path: Path, mol: Chem.Mol, positions: list[complex]) -> None:
        self.page, self.mol, self.edit_counts = page, mol, Counter[str]()
        image = cv2.imread(str(image_path), cv2.IMREAD_GRAYSCALE)
        while (origin := self._find_crop_origin(image)) is None and self.edit_counts["rotations"] < 4:
            page.click("#rotate")
            self.edit_counts["rotations"] += 1
        self.positions = [position - (origin or 0) for position in positions]

    def correct_item(self) -> Counter[str]:
        """Correct the atoms, remove extra shapes and correct the bonds. Return the count of each edit."""
        for atom, position in zip(self.mol.GetAtoms(), self.positions, strict=True):
            if (shape := self._find_atom(position)) is None:
                self.page.mouse.dblclick(*self._to_screen(position))
                self.edit_counts["atoms added"] += 1
            text = get_printed_label(atom, self.positions)
            if (shape["text"].removeprefix("vertex") if shape else "") != text:
                self._send_keys(get_position(shape) if shape else position, *(text or "C"), "Enter")
                self.edit_counts["labels"] += 1
        while self.edit_counts["removed"] < MAX_REMOVAL_COUNT and (position := self._find_extra_shape()):
            self._send_keys(position, "Delete")
            self.edit_counts["removed"] += 1
        for bond in self.mol.GetBonds():
            self._correct_bond(bond)
        return self.edit_counts

    def _find_crop_origin(self, image: np.ndarray) -> complex | None:
        """Return the top left corner of the item's crop in `image`, or None if the crop is rotated."""
        data = base64.b64decode(self.page.evaluate(GET_ITEM_SCRIPT)["imageUrl"].partition(",")[2])
        crop = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
        if np.greater(crop.shape, image.shape).any():
            return None
        min_error, _, origin, _ = cv2.minMaxLoc(cv2.matchTemplate(image, crop, cv2.TM_SQDIFF_NORMED))
        return complex(*origin) if min_error < 1e-4 else None

    def _correct_bond(self, bond: Chem.Bond) -> None:
        atoms = [self._find_atom(self.positions[index]) for index in get_bond_ends(bond)]
        if None in atoms:
            return
        start, end = map(get_position, atoms)
        kinds = {self._match_ends(shape): shape["kind"] for shape in self._get_overlay()["bonds"]}
        if (kind := kinds.get(frozenset(get_bond_ends(bond)))) is None:
            self.page.mouse.move(*self._to_screen(start))
            self.page.mouse.down()
            self.page.mouse.move(*self._to_screen(end), steps=2)
            self.page.mouse.up()
            self.edit_counts["bonds added"] += 1
        if (expected_kind := str(bond.GetBondType()).lower()) != (kind or "single"):
            self._send_keys((start + end) / 2, BOND_SHORTCUTS[expected_kind])
            self.edit_counts["bond kinds"] += 1

    def _find_extra_shape(self) -> complex | None:
        """Return the position of an atom or bond that the molecule lacks."""
        overlay, expected_atoms = self._get_overlay(), list(map(self._find_atom, self.positions))
        expected_bonds = {frozenset(get_bond_ends(bond)) for bond in self.mol.GetBonds()}
        extra_atoms = (get_position(atom) for atom in overlay["atoms"] if atom not in expected_atoms)
        extra_bonds = (bond for bond in overlay["bonds"] if self._match_ends(bond) not in expected_bonds)
        return next(
            itertools.chain(extra_atoms, (complex(*np.mean(b["ends"], 0)) for b in extra_bonds)), None
        )

    def _match_ends(self, bond: Shape) -> frozenset[int]:
        """Return the indices of the molecule's atoms that are nearest to the ends of `bond`."""
        positions = np.array(self.positions)
        return frozenset(int(np.argmin(abs(positions - complex(*end)))) for end in bond["ends"])

    def _get_overlay(self) -> dict[str, Any]:
        return self.page.evaluate(GET_ITEM_SCRIPT)["revision"]["sketch"]

    def _find_atom(self, position: complex) -> Shape | None:
        overlay = self._get_overlay()
        max_distance = MAX_ATOM_DISTANCE_BONDS * overlay["unit"]
        atoms = (atom for atom in overlay["atoms"] if abs(get_position(atom) - position) < max_distance)
        return min(atoms, key=lambda atom: abs(get_position(atom) - position), default=None)

    def _to_screen(self, position: complex) -> tuple[float, float]:
        script = "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()"
        point = self.page.locator("#source-pane").evaluate(script, [position.real, position.imag])
        return point["x"], point["y"]

    def _send_keys(self, position: complex, *keys: str) -> None:
        """Select the shape at `position`, press `keys`, and clear the selection."""
        self.page.mouse.click(*self._to_screen(position))
        for key in (*keys, "Escape"):
            self.page.keyboard.press(key)


def correct_and_export(url: str, molecules: list[str], font_path: Path, output_directory: Path) -> None:
    """Correct `molecules` on the page at `url`, and unpack the export in `output_directory`/my-drawings."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        for index, smiles in enumerate(molecules):
            mol, positions = draw_molecule(smiles, font_path, image_path := output_directory / f"{index}.png")
            page.set_input_files("#file-input", image_path)
            page.locator("#title", has_text=image_path.name).wait_for()
            edit_counts = SimulatedUser(page, image_path, mol, positions).correct_item()
            is_correct = page.evaluate(GET_ITEM_SCRIPT)["revision"]["record"]["smiles"] == smiles
            print(image_path.name, dict(edit_counts), "correct" if is_correct else "incorrect, so discarded")
            page.click("#confirm" if is_correct else "#discard")
            page.evaluate(GET_ITEM_SCRIPT)
        page.get_by_role("button", name="Download").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Training folder").click()
        zipfile.ZipFile(download.value.path()).extractall(output_directory / "my-drawings")


def is_supported(smiles: str) -> bool:
    """Return whether `smiles` has 12 to 30 atoms, and no stereo, charge or salt, which are not simulated."""
    mol = Chem.MolFromSmiles(smiles)
    is_ionic = any(marker in smiles for marker in (".", "+", "-]"))
    return 12 <= mol.GetNumAtoms() <= 30 and not is_ionic and not Chem.FindPotentialStereo(mol)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("molecules", type=Path, help="a SMILES file")
    parser.add_argument("font", type=Path, help="a font file")
    parser.add_argument("output", type=Path, help="the directory to create")
    parser.add_argument("--url", default="http://127.0.0.1:8000", help="the server (default: %(default)s)")
    arguments = parser.parse_args()
    output_directory = arguments.output.resolve()
    training_directory, test_directory = output_directory / "my-drawings", output_directory / "test"
    test_directory.mkdir(parents=True)
    records = read_smiles_records(arguments.molecules)
    molecules = (Chem.CanonSmiles(record.smiles) for record in records if is_supported(record.smiles))
    training_molecules = list(itertools.islice(molecules, TRAINING_COUNT))
    correct_and_export(arguments.url, training_molecules, arguments.font, output_directory)
    rows = [(f"{index}.png", smiles) for index, smiles in enumerate(itertools.islice(molecules, TEST_COUNT))]
    for file_name, smiles in rows:
        draw_molecule(smiles, arguments.font, test_directory / file_name)
    with (test_directory / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("file", "smiles"), *rows])
    command = [sys.executable, "-m", "inkmol"]
    subprocess.run([*command, "train", training_directory / "tune.toml"], check=True)
    for model in ("default", training_directory / "model"):
        subprocess.run(
            [*command, "evaluate", test_directory, "--model", model], check=True, cwd=output_directory
        )


if __name__ == "__main__":
    main()
