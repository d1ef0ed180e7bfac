"""Collects mismatches in bounded memory."""

import heapq

from inkmol.evaluate.outcome import Outcome

MAX_MISMATCH_COUNT = 300  # keeps the gallery fast to write and to open


class MismatchCollector:
    """Counts mismatches and retains the `max_count` most confident: the most harmful, or wrongly labelled."""

    def __init__(self, max_count: int = MAX_MISMATCH_COUNT) -> None:
        self.count, self._max_count = 0, max_count
        self._heap: list[tuple[float, int, Outcome]] = []

    def add_result(self, outcome: Outcome) -> None:
        """Record `outcome` if it fails `exact`, or if only the names of its variables are wrong."""
        match = outcome.verdict
        if not match.exact or (match.is_markush and match.strict and not match.named):
            self.count += 1
            heapq.heappush(self._heap, (outcome.confidence, -self.count, outcome))
            if len(self._heap) > self._max_count:
                heapq.heappop(self._heap)

    def get_sorted_outcomes(self) -> list[Outcome]:
        """Return the retained mismatches by descending confidence."""
        return [outcome for *_, outcome in sorted(self._heap, reverse=True)]
