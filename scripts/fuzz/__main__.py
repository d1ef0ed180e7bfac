"""Feed inkmol's parsers random and mutated input, and print the shortest input for each type of failure."""

import argparse
import faulthandler
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import checks
import generators

Check = Callable[[str], None]

MAX_CASE_CPU_S = 2.0  # a slower case is reported as a failure
CASE_TIMEOUT_S = 20  # wall-clock time, after which the process exits with a traceback
TARGETS = {
    "labels": (generators.generate_labels, checks.check_drawing),
    "drawings": (generators.generate_drawings, checks.check_drawing),
    "configs": (generators.generate_configs, checks.check_config),
    "notations": (generators.generate_notations, checks.check_notation),
}


def run_case(case: str, check: Check) -> str | None:
    """Return the type and location of the failure of `check(case)`, or None if it passes in time."""
    faulthandler.dump_traceback_later(CASE_TIMEOUT_S, exit=True)
    start_time = time.process_time()
    try:
        check(case)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = next((frame for frame in frames[::-1] if "inkmol" in Path(frame.filename).parts), frames[-1])
        cause = str(error) if isinstance(error, AssertionError) else type(error).__name__
        return f"{cause} at {Path(frame.filename).name}:{frame.lineno}"
    finally:
        faulthandler.cancel_dump_traceback_later()
    return "slow" if time.process_time() - start_time > MAX_CASE_CPU_S else None


def fuzz_target(cases: Iterator[str], check: Check, cpu_seconds: float) -> tuple[int, dict[str, list[str]]]:
    """Check `cases` for `cpu_seconds`. Return the number that ran, and the failed ones by type of failure."""
    run_case(next(cases), check)  # a warm-up, so that imports are not timed
    case_count, failures, deadline = 0, defaultdict(list), time.process_time() + cpu_seconds
    while time.process_time() < deadline:
        case_count += 1
        if failure_type := run_case(case := next(cases), check):
            failures[failure_type].append(case)
    return case_count, failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TARGETS, help="the one target to fuzz (default: all)")
    parser.add_argument("--seconds", type=float, default=30, help="CPU time for each target (default: 30)")
    parser.add_argument("--seed", type=int, default=0, help="the random seed")
    arguments, exit_code = parser.parse_args(), 0
    faulthandler.enable()
    for name in [arguments.only] if arguments.only else TARGETS:
        generate_cases, check = TARGETS[name]
        case_count, failures = fuzz_target(generate_cases(Random(arguments.seed)), check, arguments.seconds)
        print(f"{name}: {case_count:,} cases, {sum(map(len, failures.values()))} failed")
        for failure_type, cases in failures.items():
            print(f"== {len(cases)} × {failure_type}", min(cases, key=len), sep="\n")
            exit_code = 1
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
