#!/usr/bin/env python3
"""Load-test `inkmol serve` with concurrent clients, and compare every response with the library's result.

The script starts its own server on a free loopback port. Linux only.
"""

import argparse
import io
import json
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from PIL import Image
from speed.server import Server, run_server

import inkmol
from inkmol.write import Record, to_record

CLIENT_COUNT = 16
INVALID_UPLOAD_PROBABILITY = 0.15
POLL_INTERVAL_S = 0.5
POLLS_PER_MEMORY_REPORT = 10


def measure_memory_mb(server_pid: int) -> int:
    """Return the total resident memory of the server and its workers."""
    child_lists = (path.read_text() for path in Path(f"/proc/{server_pid}/task").glob("*/children"))
    pids = [server_pid, *" ".join(child_lists).split()]
    return sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids) * 4096 // 10**6


def make_invalid_uploads() -> list[tuple[bytes, int]]:
    """Return files that the server must reject, each with the expected HTTP status."""
    Image.new("1", (10_000, 9000)).save(oversized_image := io.BytesIO(), "PNG")
    unreadable = [(data, 422) for data in (b"", b"words", b"%PDF-1.4")]
    return [*unreadable, (oversized_image.getvalue(), 413), (bytes(60_000_000), 413)]


def run_load_test(server: Server, expected_records: dict[bytes, list[Record]], duration_s: float) -> None:
    """Upload the keys of `expected_records` for `duration_s`, while timing page loads and corrections."""
    valid_uploads, invalid_uploads = [(data, 200) for data in expected_records], make_invalid_uploads()
    deadline = time.monotonic() + duration_s

    def run_client(seed: int) -> Counter[str]:
        rng, client, outcomes = Random(seed), server.create_client(), Counter[str]()
        while time.monotonic() < deadline:
            is_invalid = rng.random() < INVALID_UPLOAD_PROBABILITY
            data, expected_status = rng.choice(invalid_uploads if is_invalid else valid_uploads)
            status, body, _ = client.post_file("/api/read", name := f"{rng.getrandbits(64)}", data)
            if status == 200:
                is_correct = json.loads(body) == [r | {"file": name} for r in expected_records[data]]
            else:
                is_correct = bool(json.loads(body)["detail"])
            outcomes[
                f"{status} {'as expected' if status == expected_status and is_correct else 'WRONG'}"
            ] += 1
        return outcomes

    probe = server.create_client()
    item = json.loads(probe.post_file("/api/pages", "a", valid_uploads[0][0]).body)["items"][0]
    edit_body = json.dumps(item | {"edit": {"action": "bond", "bond_index": 0, "kind": "single"}}).encode()
    memory_mb, page_responses, edit_responses = [], [], []
    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        client_outcomes = pool.map(run_client, range(CLIENT_COUNT))
        while time.monotonic() < deadline:
            time.sleep(POLL_INTERVAL_S)
            page_responses.append(probe.send_request("/"))
            edit_responses.append(probe.send_request("/api/correct", [edit_body], "application/json"))
            memory_mb.append(measure_memory_mb(server.pid))
    print(f"{CLIENT_COUNT} clients for {duration_s:g} s:", dict(sum(client_outcomes, Counter[str]())))
    print("Server and workers, MB:", memory_mb[POLLS_PER_MEMORY_REPORT::POLLS_PER_MEMORY_REPORT])
    for title, responses in (("Page load", page_responses), ("Correction", edit_responses)):
        statuses, _, seconds = zip(*responses, strict=True)
        print(
            f"{title}: {set(statuses)}, median {statistics.median(seconds):.3f} s, max {max(seconds):.3f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a directory of images of one structure each")
    parser.add_argument("--sample", type=int, default=200, help="the number of images to use (default: 200)")
    parser.add_argument("--seconds", type=float, default=60, help="the duration of the test (default: 60)")
    arguments = parser.parse_args()
    paths = sorted(arguments.images.iterdir())
    files = map(Path.read_bytes, Random(0).sample(paths, min(arguments.sample, len(paths))))
    expected_records = {data: [to_record(structure) for structure in inkmol.read(data)] for data in files}
    with run_server() as server:
        run_load_test(server, expected_records, arguments.seconds)


if __name__ == "__main__":
    main()
