#!/usr/bin/env python3
"""Pack a training config with its data, inkmol's source and wheels, for a Linux machine without a network.

There, with PyTorch installed: `tar xf ARCHIVE && sh job/train.sh`. The model is written to `job/output`, and
the same command resumes an interrupted run. Downloading the wheels requires pip.
"""

import argparse
import importlib.metadata
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import inkmol
from inkmol.train.run import read_config

# The dependencies that a typical PyTorch image for GPUs lacks.
DEFAULT_PACKAGES = ["pi-heif", "pydantic", "pypdfium2", "rapidfuzz", "rdkit", "xlsxwriter"]
PROVIDED_WHEEL_PATTERNS = ("numpy-*", "pillow-*")  # a second NumPy could break the machine's PyTorch
PLATFORMS = ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 32))]
TRAIN_SCRIPT = """\
set -e
cd "$(dirname "$0")"
if [ -d wheels ] && [ ! -d site ]; then
    python3 -m pip install --quiet --no-index --no-deps --no-compile --target site wheels/*.whl
fi
export PYTHONPATH="$PWD/src:$PWD/site" OMP_NUM_THREADS="${OMP_NUM_THREADS:-1}"
exec python3 -m inkmol train config.toml
"""


def format_toml_value(value: Any, job_directory: Path, copies: dict[Path, str]) -> str:
    """Return `value` as inline TOML. Each path is copied into `job_directory` once, and added to `copies`."""
    if isinstance(value, Path):
        if value not in copies:
            copies[value] = f"data/{len(copies)}/{value.resolve().name}"
            (target := job_directory / copies[value]).parent.mkdir(parents=True)
            (shutil.copytree if value.is_dir() else shutil.copyfile)(value, target)
        value = copies[value]
    if isinstance(value, dict):
        items = (f"{key} = {format_toml_value(item, job_directory, copies)}" for key, item in value.items())
        return "{" + ", ".join(items) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(format_toml_value(item, job_directory, copies) for item in value) + "]"
    return json.dumps(value, ensure_ascii=False)


def copy_config(config_path: Path, job_directory: Path) -> None:
    """Write the config of `config_path` to `job_directory`, with copies of the files that it names."""
    table = read_config(config_path).model_dump(exclude_unset=True, exclude_none=True) | {"output": "output"}
    copies: dict[Path, str] = {}
    lines = [f"{key} = {format_toml_value(value, job_directory, copies)}\n" for key, value in table.items()]
    (job_directory / "config.toml").write_text("".join(lines), "utf-8")


def copy_source(source_directory: Path) -> None:
    """Copy the package to `source_directory`, with the metadata that gives its version."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(inkmol.__file__).parent, source_directory / "inkmol", ignore=ignore)
    version = importlib.metadata.version("inkmol")
    (metadata_directory := source_directory / f"inkmol-{version}.dist-info").mkdir()
    (metadata_directory / "METADATA").write_text(f"Metadata-Version: 2.1\nName: inkmol\nVersion: {version}\n")


def download_wheels(packages: list[str], python_version: str, wheel_directory: Path) -> None:
    """Download x86-64 Linux wheels of `packages` and their dependencies to `wheel_directory`."""
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
    command += [f"--python-version={python_version}", *(f"--platform={name}" for name in PLATFORMS)]
    subprocess.run([*command, f"--dest={wheel_directory}", *packages], check=True)
    for pattern in PROVIDED_WHEEL_PATTERNS:
        for path in wheel_directory.glob(pattern):
            path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("archive", type=Path, help="the .tar.gz file to write")
    parser.add_argument("--python-version", default="3.12", help="of the target machine (default: 3.12)")
    parser.add_argument("--packages", nargs="*", default=DEFAULT_PACKAGES, help="the wheels to include")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        (job_directory := Path(name) / "job").mkdir()
        try:
            copy_config(arguments.config, job_directory)
            if arguments.packages:
                download_wheels(arguments.packages, arguments.python_version, job_directory / "wheels")
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            parser.error(str(error))
        copy_source(job_directory / "src")
        (job_directory / "train.sh").write_text(TRAIN_SCRIPT, newline="\n")
        with tarfile.open(arguments.archive, "w:gz", compresslevel=1) as archive:
            archive.add(job_directory, "job")


if __name__ == "__main__":
    main()
