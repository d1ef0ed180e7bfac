"""Runs and times inkmol, OSRA and Imago as subprocesses."""

import compileall
import csv
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rdkit import Chem, rdBase

REPOSITORY = Path(__file__).parents[3]
OSRA_TIMEOUT_S = 300  # for one file, which then counts as incorrect
INKMOL_COMMAND = [sys.executable, "-m", "inkmol"]
# Prints one molfile per image, as a JSON string. Imago crashes on some images, so it runs in a subprocess.
IMAGO_SCRIPT = """
import json, sys
from imago import Imago, ImagoException
from imago.imago_filters import ImagoFilter

for path in sys.argv[1:]:
    try:
        imago = Imago()
        imago.load_image_from_file(path)
        imago.filter_image(ImagoFilter.BASIC)
        imago.recognize()
        print(json.dumps(imago.molecule), flush=True)
    except (ImagoException, UnicodeError):
        print('""', flush=True)
"""


class Timing(NamedTuple):
    """The total time of a run, and for each input file the SMILES of its structures."""

    seconds: float
    predictions: list[list[str]]


class Inkmol(NamedTuple):
    """The version `name` of inkmol, whose package is in `source_directory`."""

    name: str
    source_directory: Path

    def time_command(self, *arguments: str | Path) -> tuple[float, str]:
        """Return the seconds and the standard output of `inkmol` with `arguments`. Exits on wrong usage."""
        environment = {**os.environ, "PYTHONPATH": str(self.source_directory)}
        start_time = time.perf_counter()
        result = subprocess.run([*INKMOL_COMMAND, *arguments], capture_output=True, env=environment)
        seconds = time.perf_counter() - start_time
        if result.returncode and not result.stdout:  # a file that cannot be read still has a row
            raise SystemExit(f"{self.name} {arguments[0]} failed: {result.stderr.decode(errors='replace')}")
        return seconds, result.stdout.decode(errors="replace")

    def read_files(self, paths: Sequence[Path], *options: str | Path, command: str = "read") -> Timing:
        """Read `paths` with one call of `command` and its `options`. Exits if a file has no row."""
        seconds, output = self.time_command(command, "--format", "csv", *options, "--", *paths)
        predictions = defaultdict(list)
        for row in csv.DictReader(io.StringIO(output)):
            smiles = (
                row["smiles"].split() if command == "read" else re.findall("[^>. ]+", row["reaction_smiles"])
            )
            predictions[Path(row["file"])] += smiles
        if predictions.keys() != set(paths):
            raise SystemExit(f"{self.name} {command} returned {len(predictions)} of {len(paths)} files")
        return Timing(seconds, [predictions[path] for path in paths])


def prepare_version(revision: str | None, temporary_directory: Path) -> Inkmol:
    """Return the git `revision` of the repository, or its working tree, compiled as after an install."""
    root = REPOSITORY if revision is None else temporary_directory / "revision"
    if revision is not None:
        result = subprocess.run(["git", "-C", REPOSITORY, "archive", revision, "src"], capture_output=True)
        if result.returncode:
            raise ValueError(f"cannot export the revision {revision}: {result.stderr.decode().strip()}")
        with tarfile.open(fileobj=io.BytesIO(result.stdout)) as archive:
            archive.extractall(root, filter="data")
    compileall.compile_dir(root / "src", quiet=1)
    return Inkmol(f"inkmol {revision or ''}".strip(), root / "src")


def time_command(command: Sequence[str | Path], timeout_s: float | None = None) -> tuple[float, str]:
    """Return the seconds that `command` took and its standard output, which is empty after a timeout."""
    start_time, output = time.perf_counter(), b""
    with suppress(subprocess.TimeoutExpired):
        output = subprocess.run(command, capture_output=True, timeout=timeout_s).stdout
    return time.perf_counter() - start_time, output.decode(errors="replace")


def run_osra(paths: Sequence[Path]) -> Timing:
    """Read `paths` with one process each, since OSRA accepts only one file."""
    runs = [time_command(["osra", path], OSRA_TIMEOUT_S) for path in paths]
    return Timing(sum(seconds for seconds, _ in runs), [output.split() for _, output in runs])


def run_imago(paths: Sequence[Path]) -> Timing:
    """Read `paths` in one process, which is restarted after each file that crashes it."""
    total_seconds, molfiles = 0.0, []
    while remaining := paths[len(molfiles) :]:
        seconds, output = time_command([sys.executable, "-c", IMAGO_SCRIPT, *remaining])
        completed = [json.loads(line) for line in output.splitlines() if line.startswith('"')]
        total_seconds += seconds
        molfiles += completed if len(completed) == len(remaining) else [*completed, ""]
    with rdBase.BlockLogs():
        mols = map(Chem.MolFromMolBlock, molfiles)
        return Timing(total_seconds, [[Chem.MolToSmiles(mol)] if mol else [] for mol in mols])
