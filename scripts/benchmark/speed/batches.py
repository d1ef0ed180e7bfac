"""Benchmarks of `inkmol read` beside other programs. Each benchmark's docstring is printed as its heading."""

import statistics
import sys

from common import CORES, BenchmarkInputs, print_heading, print_time, print_timing, use_two_cores
from datasets import Kind
from interfaces import call_read
from programs import Timing, run_imago, run_osra, time_command

COLD_START_COUNT = 9
MODEL_SAMPLE_SIZE = 25
TWO_CORE_SAMPLE_FACTOR = 5  # so that start-up, which is serial, weighs little
# Only the dependencies that reading an image needs.
IMPORT_STATEMENT = "import cv2, numpy, onnxruntime, PIL.Image, rdkit.Chem, typer"
PARSER_STATEMENT = "import pydantic; pydantic.TypeAdapter(str)"  # Typer does this to parse any argument


def benchmark_cold_start(inputs: BenchmarkInputs) -> None:
    """Time one process per image, and take the median."""
    programs = {version.name: version.read_files for version in inputs.versions}
    programs |= {"Imago": run_imago, "OSRA": run_osra}
    for sample in inputs.list_first_samples(Kind.CROPS):
        print_heading(sample := sample.take_first(COLD_START_COUNT))
        import_times, parser_times = [], []
        timings: dict[str, list[Timing]] = {name: [] for name in programs}
        for path in sample.paths:
            import_times.append(time_command([sys.executable, "-c", IMPORT_STATEMENT])[0])
            parser_times.append(
                time_command([sys.executable, "-c", f"{IMPORT_STATEMENT}; {PARSER_STATEMENT}"])[0]
            )
            for name, run_program in programs.items():
                timings[name].append(run_program([path]))
        print_time("importing inkmol's dependencies", import_seconds := statistics.median(import_times))
        print_time("with Typer's import of Pydantic", parser_seconds := statistics.median(parser_times))
        for name, runs in timings.items():
            seconds = statistics.median(run.seconds for run in runs)
            timing = Timing(seconds * len(runs), [run.predictions[0] for run in runs])
            ratios = f"{seconds / import_seconds:.2f} and {seconds / parser_seconds:.2f} times the imports"
            print_timing(name, timing, sample, ratios)


def benchmark_batch(inputs: BenchmarkInputs) -> None:
    """Time each sample as one batch. The versions of inkmol alternate, and their fastest rounds count."""
    for sample in inputs.list_samples():
        print_heading(sample)
        rounds = [[v.read_files(sample.paths) for v in inputs.versions] for _ in range(inputs.round_count)]
        results = [(v.name, min(runs), sample) for v, *runs in zip(inputs.versions, *rounds, strict=True)]
        if sample.kind is Kind.CROPS:  # Imago reads only one structure from an image
            subset = sample.take_first(inputs.baseline_sample_size)
            results.append(("Imago", run_imago(sample.paths), sample))
            results.append((f"OSRA, the first {len(subset.items)}", run_osra(subset.paths), subset))
        reference_seconds = results[0][1].seconds / len(sample.items)
        for index, (name, timing, dataset) in enumerate(results):
            ratio = timing.seconds / len(dataset.items) / reference_seconds
            print_timing(name, timing, dataset, f"{ratio:.2f} times as long" if index else "")


def benchmark_two_cores(inputs: BenchmarkInputs) -> None:
    """Time a large batch of crops, and the documents, on one core and on two."""
    crop_count = TWO_CORE_SAMPLE_FACTOR * inputs.sample_sizes[Kind.CROPS]
    crops = [dataset.take_first(crop_count) for dataset in inputs.datasets if dataset.kind is Kind.CROPS]
    runs = [(dataset, "inkmol read", inputs.versions[0].read_files) for dataset in crops[:1]]
    for dataset in inputs.list_samples(Kind.DOCUMENTS):
        runs += [(dataset, "inkmol read", inputs.versions[0].read_files), (dataset, "inkmol.read", call_read)]
    for dataset, name, read_files in runs:
        print_heading(dataset)
        serial = read_files(dataset.paths)
        with use_two_cores():
            parallel = read_files(dataset.paths)
        print_timing(f"{name} on 1 core", serial, dataset)
        speedup = f"{serial.seconds / parallel.seconds:.2f} times as fast"
        print_timing(f"{name} on {len(CORES[-2:])}", parallel, dataset, speedup)


def benchmark_models(inputs: BenchmarkInputs) -> None:
    """Time a small batch with each packaged model."""
    for sample in inputs.list_first_samples(Kind.CROPS):
        print_heading(sample := sample.take_first(MODEL_SAMPLE_SIZE))
        for model in ("default", "mpocsr", "icmdt"):
            print_timing(model, inputs.versions[0].read_files(sample.paths, "--model", model), sample)
