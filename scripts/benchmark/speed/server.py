"""Starts `inkmol serve` on a free loopback port, and provides a minimal HTTP client for it."""

import http.client
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from signal import SIGINT
from typing import NamedTuple


class Response(NamedTuple):
    status: int
    body: bytes
    seconds: float


class Client:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def send_request(self, path: str, chunks: list[bytes] | None = None, content_type: str = "") -> Response:
        """POST the body `chunks` to `path`, or GET it if there are none."""
        start_time, headers = time.perf_counter(), {}
        if chunks:
            headers = {"Content-Type": content_type, "Content-Length": str(sum(map(len, chunks)))}
        self._connection.request("POST" if chunks else "GET", path, chunks, headers)
        response = self._connection.getresponse()
        return Response(response.status, response.read(), time.perf_counter() - start_time)

    def post_file(self, path: str, name: str, data: bytes) -> Response:
        preamble = f'--inkmol-form\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        chunks = [preamble.encode(), data, b"\r\n--inkmol-form--\r\n"]
        return self.send_request(path, chunks, "multipart/form-data; boundary=inkmol-form")

    def read_smiles(self, data: bytes) -> list[str]:
        return [record["smiles"] for record in json.loads(self.post_file("/api/read", "a", data).body)]


class Server(NamedTuple):
    pid: int
    port: int

    def create_client(self) -> Client:
        return Client(self.port)


@contextmanager
def run_server() -> Iterator[Server]:
    """Yield a running server. On exit, interrupt it and print the rest of its standard error."""
    command = [sys.executable, "-m", "inkmol", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            yield Server(process.pid, int(re.findall(r":(\d+)/", process.stderr.readline())[0]))
        finally:
            process.send_signal(SIGINT)
        print(process.stderr.read(), end="")
