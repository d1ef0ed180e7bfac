"""Benchmarks of every command and interface. Each benchmark's docstring is printed as its heading."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from common import BenchmarkInputs, print_heading, print_time, print_timing
from datasets import Kind
from programs import INKMOL_COMMAND, Timing
from server import run_server

import inkmol
from inkmol.write import WRITERS

RENDERED_IMAGE_COUNT = 25


def benchmark_api_calls(inputs: BenchmarkInputs) -> None:
    """Time each interface once it has started. A `Batch` and an MCP call include starting their workers."""
    with run_server() as server:
        for sample in inputs.list_first_samples(*Kind):
            print_heading(sample)
            print_timing("inkmol.read", call_read(sample.paths), sample)
            print_timing("Batch.structures", _time_batch(sample.paths), sample)
            client = server.create_client()
            timing = _time_calls(
                lambda path, client=client: client.read_smiles(path.read_bytes()), sample.paths
            )
            print_timing("POST /api/read", timing, sample)
            print_timing("MCP read_structures", asyncio.run(_time_mcp_calls(sample.paths)), sample)


def benchmark_commands(inputs: BenchmarkInputs) -> None:
    """Time each command and output format. `training` covers `train`, which `study` repeats."""
    version, directory = inputs.versions[0], inputs.temporary_directory
    for sample in inputs.list_first_samples(*Kind):
        print_heading(sample)
        for options in ((), ("--unique",), ("--overlay", directory / "overlays")):
            print_timing(" ".join(("read", *options[:1])), version.read_files(sample.paths, *options), sample)
        if sample.kind is not Kind.CROPS:
            print_timing("reactions", version.read_files(sample.paths, command="reactions"), sample)
        for name in (name for name in WRITERS if name not in ("csv", "kaggle")):
            options = ("--format", name, "--output", directory / "output", "--overwrite")
            seconds, _ = version.time_command("read", *options, "--", *sample.paths)
            print_time(f"read --format {name}", seconds / len(sample.items))
    for sample in inputs.list_first_samples(Kind.CROPS):
        print("  other commands: total time", flush=True)
        smiles_path, count = directory / "molecules.smi", str(RENDERED_IMAGE_COUNT)
        smiles_path.write_text("".join(f"{item.examples[0].smiles}\n" for item in sample.items))
        gallery_options = ("--gallery", directory / "misses.html")
        for name, arguments in {
            "--help": (),
            f"evaluate --limit {count}": (sample.directory, *gallery_options),
            f"dataset --count {count}": (smiles_path, "--out", directory / "dataset"),
            f"sheet --count {count}": ("--out", directory / "sheet.png"),
        }.items():
            print_time(name, version.time_command(*name.split(), *arguments)[0])


def call_read(paths: Sequence[Path]) -> Timing:
    """Time one call of `inkmol.read` for each of `paths`."""
    inkmol.read(paths[0], pages=1)  # loads the models
    return _time_calls(lambda path: (structure.smiles for structure in inkmol.read(path)), paths)


def _time_calls(read_smiles: Callable[[Path], Iterable[str]], paths: Sequence[Path]) -> Timing:
    start_time = time.perf_counter()
    predictions = [list(filter(None, read_smiles(path))) for path in paths]
    return Timing(time.perf_counter() - start_time, predictions)


def _time_batch(paths: Sequence[Path]) -> Timing:
    start_time, predictions = time.perf_counter(), {str(path): list[str]() for path in paths}
    for structure in inkmol.Batch(paths).structures():
        predictions[structure.file] += structure.smiles.split()
    return Timing(time.perf_counter() - start_time, list(predictions.values()))


async def _time_mcp_calls(paths: Sequence[Path]) -> Timing:
    from mcp import Client, StdioServerParameters

    command, *arguments = INKMOL_COMMAND
    parameters = StdioServerParameters(command=command, args=[*arguments, "mcp"], env=dict(os.environ))
    async with Client(parameters) as client:
        start_time, predictions = time.perf_counter(), []
        for path in paths:
            offset, rows = 0, []
            while offset is not None:
                result = await client.call_tool("read_structures", {"path": str(path), "offset": offset})
                rows += result.structured_content["rows"]
                offset = result.structured_content["next_offset"]
            predictions.append([row["smiles"] for row in rows if "smiles" in row])
        return Timing(time.perf_counter() - start_time, predictions)
