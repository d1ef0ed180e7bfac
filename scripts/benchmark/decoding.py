#!/usr/bin/env python3
"""Time a sequence model's beam search in its own runtime and in PyTorch without a cache,"""

import argparse
import runpy
import time
from pathlib import Path

import numpy as np

import inkmol
from inkmol.core.arrays import Floats
from inkmol.load import load_pages
from inkmol.models.runtime import RuntimeOptions
from inkmol.recognise.sequence.model import TorchNetwork
from inkmol.recognise.sequence.notation.tokens import END
from inkmol.recognise.sequence.recogniser import SequenceRecogniser
from inkmol.recognise.sequence.search import Indices, Stepper, run_beam_search

REPEAT_COUNT = 3
# The reference implementation belongs to the tests, which are not a package.
REFERENCE_PATH = Path(__file__).parents[2] / "tests" / "uncached_stepper.py"
UncachedStepper = runpy.run_path(str(REFERENCE_PATH))["UncachedStepper"]


class FixedLengthStepper:
    """Masks the end token, so that every hypothesis has the length that is being timed."""

    def __init__(self, stepper: Stepper) -> None:
        self._stepper, self.reorder_beams = stepper, stepper.reorder_beams

    def step(self, tokens: Indices) -> Floats:
        log_probabilities = self._stepper.step(tokens)
        log_probabilities[:, END] = -np.inf
        return log_probabilities


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path, help="an image of one structure")
    parser.add_argument("--model", default="icmdt", help="a sequence model (default: icmdt)")
    parser.add_argument("--tokens", type=int, default=100, help="the sequence length (default: 100)")
    parser.add_argument("--beams", type=int, default=16, help="the beam width (default: 16)")
    arguments = parser.parse_args()
    recogniser = inkmol.Reader(arguments.model).recogniser
    if not isinstance(recogniser, SequenceRecogniser):
        parser.error(f"--model must be a sequence model, such as mpocsr or icmdt, not {arguments.model}")
    inputs, beam_width = recogniser.prepare_inputs(next(load_pages(arguments.image)).ink, 1), arguments.beams
    reference = TorchNetwork(recogniser.directory, RuntimeOptions())
    stepper_factories = {
        "cached": lambda: recogniser.network.create_stepper(inputs),
        "uncached": lambda: UncachedStepper(reference.net.decoder, reference.encode_inputs(inputs)),
    }
    seconds, outputs = dict.fromkeys(stepper_factories, float("inf")), {}
    for name, make_stepper in [*stepper_factories.items()] * REPEAT_COUNT:
        start_time = time.perf_counter()
        (hypotheses,) = run_beam_search(FixedLengthStepper(make_stepper()), 1, beam_width, arguments.tokens)
        seconds[name] = min(seconds[name], time.perf_counter() - start_time)
        outputs[name] = hypotheses[0].tokens
    speedup, is_identical = seconds["uncached"] / seconds["cached"], outputs["cached"] == outputs["uncached"]
    print(", ".join(f"{name} {value:.3f} s" for name, value in seconds.items()), end="; ")
    print(f"speed-up {speedup:.1f}; identical best text: {is_identical}")


if __name__ == "__main__":
    main()
