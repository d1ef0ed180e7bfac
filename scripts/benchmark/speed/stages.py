"""Measures the time and the number of calls of each stage, without slowing the other functions."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any

from common import BenchmarkInputs, print_heading, print_time, print_timing
from datasets import Kind
from programs import Timing

import inkmol
from inkmol.extract.collection import collect_reactions, collect_structures
from inkmol.extract.document import DocumentContext
from inkmol.write import to_record

# The names of functions. The stages run in this order, and each calls some of the steps.
STAGES = """load_page is_plain_crop read_captioned_crop detect_layout recognise_text recognise_regions
refine_regions add_spans refine_cells assign_captions extract_tables add_page collect_reactions
to_record""".split()
STEPS = """recognise_crop estimate_bond_length run_inference find_best assemble parse_label
Session.run""".split()


class StageProfile:
    """Accumulates the `seconds` and `call_counts` of STAGES and STEPS. A recursive call is timed once."""

    def __init__(self) -> None:
        self.seconds, self.call_counts, self._depths = Counter[str](), Counter[str](), Counter[str]()

    @contextmanager
    def record_calls(self) -> Iterator[None]:
        monitoring, tool_id = sys.monitoring, sys.monitoring.PROFILER_ID
        events = monitoring.events
        monitoring.use_tool_id(tool_id, "stages")
        monitoring.register_callback(tool_id, events.PY_START, self._handle_start)
        monitoring.register_callback(tool_id, events.PY_RETURN, self._handle_return)
        monitoring.register_callback(tool_id, events.PY_UNWIND, self._handle_unwind)
        monitoring.set_events(tool_id, events.PY_START | events.PY_RETURN | events.PY_UNWIND)
        try:
            yield
        finally:
            monitoring.free_tool_id(tool_id)

    def _handle_start(self, code: CodeType, _: int) -> Any:
        if (name := _get_stage_name(code)) is None:
            return sys.monitoring.DISABLE
        self.call_counts[name] += 1
        self._depths[name] += 1
        self.seconds[name] -= time.process_time() if self._depths[name] == 1 else 0
        return None

    def _handle_return(self, code: CodeType, *_: Any) -> Any:
        if (name := _get_stage_name(code)) is None:
            return sys.monitoring.DISABLE
        self.seconds[name] += time.process_time() if self._depths[name] == 1 else 0
        self._depths[name] -= 1
        return None

    def _handle_unwind(self, code: CodeType, *_: Any) -> None:
        self._handle_return(code)  # this event cannot be disabled


def benchmark_stages(inputs: BenchmarkInputs) -> None:
    """Measure the CPU time of each stage, reactions included, and then of the steps that the stages call."""
    reader = inkmol.Reader(jobs=1)
    for sample in inputs.list_samples():
        print_heading(sample)
        reader.read(sample.paths[0], pages=1)  # loads the models
        profile, predictions, start_time = StageProfile(), [], time.process_time()
        with profile.record_calls():
            for path in sample.paths:
                pages = list(map(DocumentContext(reader.abbreviations).add_page, reader.read_contents(path)))
                if sample.kind is not Kind.CROPS:
                    collect_reactions(pages, reader.abbreviations)
                records = map(to_record, collect_structures(pages))
                predictions.append([record["smiles"] for record in records if record["smiles"]])
        print_timing("total", timing := Timing(time.process_time() - start_time, predictions), sample)
        for name in filter(profile.call_counts.get, (*STAGES, *STEPS)):
            seconds, count = profile.seconds[name], profile.call_counts[name] / len(sample.items)
            details = f"{100 * seconds / timing.seconds:5.1f}% {count:9.1f} calls"
            print_time(f"{'  ' * (name in STEPS)}{name}", seconds / len(sample.items), details)


def _get_stage_name(code: CodeType) -> str | None:
    return next((name for name in (code.co_name, code.co_qualname) if name in STAGES or name in STEPS), None)
