"""Benchmarks how time and memory scale with the size of the input."""

import math
import subprocess
import sys
from pathlib import Path

from common import BenchmarkInputs, print_time
from PIL import Image
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

REPEAT_UNIT = "c1ccc(cc1)C(=O)NC(C)CCOc1ccc(cc1Cl)N1CCC(CC1)CC"  # 29 atoms
# Runs in a new process. Prints the seconds for one read, its peak MB above the loaded model, and the SMILES.
MEASUREMENT_SCRIPT = """
import sys, time
from pathlib import Path
import inkmol

def read_status_kb(field):
    return int(Path("/proc/self/status").read_text().partition(field + ":")[2].split()[0])

reader = inkmol.Reader()
baseline_kb, times = read_status_kb("VmRSS"), []
for _ in range(3):
    start_time = time.perf_counter()
    smiles = ".".join(structure.smiles for structure in reader.read(sys.argv[1]))
    times.append(time.perf_counter() - start_time)
print(min(times), (read_status_kb("VmHWM") - baseline_kb) // 1000, smiles)
"""


def benchmark_scaling(inputs: BenchmarkInputs) -> None:
    """Time `Reader.read` on one molecule, and on ten times the atoms, molecules or pixels."""
    path = inputs.temporary_directory / "scaling.png"
    smiles, long_smiles = ("F" + REPEAT_UNIT * count + "O" for count in (1, 10))
    _draw_molecule(smiles, path)
    image = Image.open(path).convert("L")
    _measure_read("one molecule", path, smiles)
    _draw_molecule(long_smiles, path)
    _measure_read("ten times the atoms", path, long_smiles)
    page = Image.new("L", (2 * image.width, 8 * image.height), 255)
    for index in range(10):
        page.paste(image, (index % 2 * image.width, index // 2 * 3 * image.height // 2))
    page.save(path)
    _measure_read("ten times the molecules", path, ".".join([smiles] * 10))
    image.resize([round(side * math.sqrt(10)) for side in image.size]).save(path)
    _measure_read("ten times the pixels", path, smiles)


def _draw_molecule(smiles: str, path: Path) -> None:
    canvas = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    canvas.drawOptions().scalingFactor, canvas.drawOptions().padding = 32, 0.1
    canvas.DrawMolecule(Chem.MolFromSmiles(smiles))
    canvas.FinishDrawing()
    path.write_bytes(canvas.GetDrawingText())


def _measure_read(name: str, path: Path, expected_smiles: str) -> None:
    output = subprocess.check_output([sys.executable, "-c", MEASUREMENT_SCRIPT, path], text=True)
    seconds, megabytes, *predictions = output.split()
    is_correct = bool(predictions) and Chem.CanonSmiles(predictions[0]) == Chem.CanonSmiles(expected_smiles)
    megapixels = math.prod(Image.open(path).size) / 1e6
    outcome = "correct" if is_correct else "incorrect"
    print_time(name, float(seconds), f"{megabytes} MB for {megapixels:.2f} million pixels; {outcome}")
