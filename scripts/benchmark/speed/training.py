"""Benchmarks the renderer and the training loop."""

import itertools
import subprocess
import time
from random import Random

from common import BenchmarkInputs
from programs import INKMOL_COMMAND

from inkmol.render.layout_generation import generate_layouts
from inkmol.render.picture import render_augmented

IMAGE_COUNT = 300
TRAINING_CONFIG = 'output = "run"\nbatch_size = 32\ncheckpoint_every = 10\n[data]\nlayouts = 300\n'


def benchmark_training(inputs: BenchmarkInputs) -> None:
    """Measure the throughput of rendering and of training, on generated molecules."""
    layouts, rng = list(itertools.islice(generate_layouts([], 0), IMAGE_COUNT)), Random(0)
    start_time = time.perf_counter()
    for layout in layouts:
        render_augmented(layout, rng)
    print(f"    rendering: {IMAGE_COUNT / (time.perf_counter() - start_time):.0f} whole images/s")
    (config_path := inputs.temporary_directory / "train.toml").write_text(TRAINING_CONFIG)
    command = [*INKMOL_COMMAND, "train", config_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        # The first steps are skipped, because they include building the kernels.
        log_line = next(line for line in process.stderr if line.startswith("step 20"))
        process.kill()
    print(f"    training, with rendering and validation: {log_line.rpartition('; ')[2]}", end="")
