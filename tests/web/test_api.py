"""Tests of `POST /api/read`, of the server's limits and access control, and of `inkmol serve`."""

import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from signal import SIGINT

import fakes
import httpx
import pytest
from documents import make_archive, make_pdf
from PIL import Image
from web_helpers import encode_pages, render_page, render_png, run_server

import inkmol
from inkmol.write import FORMATS

FAKE_READER_FACTORY = partial(inkmol.Reader, fakes.FakeRecogniser(), single=True)
SERVE_COMMAND = [sys.executable, "-m", "inkmol", "serve", "-j1"]
PARACETAMOL, ASPIRIN = "CC(=O)Nc1ccc(O)cc1", "CC(=O)Oc1ccccc1C(=O)O"


@pytest.fixture(scope="module")
def client():
    with run_server(max_upload_bytes=1_000_000, max_page_count=3) as client:
        yield client


def post_file(client, data, name="a.png", headers=None, **fields):
    return client.post("/api/read", files={"file": (name, data)}, data=fields, headers=headers)


def post_fake_tiff(client, *widths):
    """Post a TIFF whose page `widths` select the behaviour of `FakeRecogniser`."""
    return post_file(client, encode_pages(*map(fakes.make_image, widths), file_format="TIFF"))


def test_read_returns_the_jsonl_records(client):
    name = "=<b>é.pdf"
    data = encode_pages(render_page(PARACETAMOL, ASPIRIN), render_page(), file_format="PDF")
    expected = [s for _, structures in inkmol.Reader().read_pages(data, name) for s in structures]
    records = post_file(client, data, name).json()
    assert [json.dumps(record) + "\n" for record in records] == list(
        map(FORMATS["jsonl"].serialise_result, expected)
    )
    assert [record["smiles"] for record in records] == [PARACETAMOL, ASPIRIN, ""]


@pytest.mark.parametrize(
    ("data", "fields", "status", "detail"),
    [
        (b"", {}, 422, "the file is empty"),
        (b"words", {}, 422, "not a PNG"),
        (render_png(ASPIRIN)[:400], {}, 422, "truncated"),
        (b"%PDF-1.4 and no more", {}, 422, "the PDF is broken"),
        (make_pdf("", password="key"), {}, 422, "needs a password"),
        (make_pdf(""), {"pages": "x"}, 422, "names no pages"),
        (make_pdf(""), {"pages": "7"}, 422, "the last is page 1"),
        (make_pdf("", "", "", ""), {}, 413, "choose up to 3"),
        (bytes(1_100_000), {}, 413, "the limit is 1 MB"),
        (encode_pages(Image.new("1", (14_000, 12_600))), {}, 413, "14000 x 12600 pixels"),
        (make_archive({"a.png": b"a"}), {}, 415, "archives"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_invalid_upload_returns_status_and_detail(client, data, fields, status, detail):
    response = post_file(client, data, **fields)
    assert response.status_code == status and detail in response.json()["detail"]


def test_read_accepts_pages_and_password(client):
    records = post_file(client, make_pdf("", "", "", "", password="key"), pages="2,4", password="key").json()
    assert [(record["page"], record["status"]) for record in records] == [(n, "no_structure") for n in (2, 4)]


def test_invalid_request_error_names_the_field(client):
    assert client.post("/api/read", data={"a": "b"}).json() == {"detail": "file: Field required"}
    assert "one file" in client.post("/api/read", files=[("file", b"a"), ("file", b"b")]).json()["detail"]
    assert client.get("/api/nothing").json() == {"detail": "Not Found"}


def test_size_limit_applies_without_content_length(client):
    preamble = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    response = client.post("/api/read", content=iter([preamble, *[bytes(100_000)] * 20]), headers=headers)
    assert response.status_code == 413


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "localhost:1234", 200),
        ("Host", "[::1]:8000", 200),
        ("Host", "other.test", 403),
        ("Host", "localhost.other.test", 403),
        ("Host", "other.test@localhost", 403),
        ("Origin", "http://other.test", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
    ],
)
def test_access_control_rejects_non_local_host_and_cross_origin(client, header, value, status):
    assert {client.get(path, headers={header: value}).status_code for path in ("/", "/api/about")} == {status}


def test_docs_page_links_only_to_its_own_host(client):
    links = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert links and all(link.startswith("/") and client.get(link).is_success for link in links)
    assert "/api/read" in client.get("/openapi.json").json()["paths"]


def test_worker_crash_or_timeout_fails_only_its_page(tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_GATE", str(tmp_path / "never"))
    with run_server(FAKE_READER_FACTORY, task_timeout_s=3) as client:
        records = post_fake_tiff(client, fakes.ETHANOL, fakes.SEGFAULT, fakes.CRASH, fakes.ALANINE).json()
        assert [record["status"] for record in records] == ["ok", "error", "error", "ok"]
        response = post_fake_tiff(client, fakes.BLOCKING)
        assert response.status_code == 504 and "time limit of 3 s" in response.json()["detail"]
        assert post_fake_tiff(client, fakes.ETHANOL).json()[0]["smiles"] == "CCO"


def test_full_read_quota_rejects_reads_but_serves_page_and_corrections(tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_GATE", str(gate_file := tmp_path / "gate"))
    with run_server(FAKE_READER_FACTORY, max_concurrent_reads=1) as client, ThreadPoolExecutor() as pool:
        (record,) = post_fake_tiff(client, fakes.ETHANOL).json()
        blocked_request = pool.submit(post_fake_tiff, client, fakes.BLOCKING)
        fakes.wait_until(lambda: list(tmp_path.glob("gate.*")))
        rejection = post_fake_tiff(client, fakes.ETHANOL)
        assert (rejection.status_code, rejection.headers["Retry-After"]) == (503, "1")
        assert client.get("/").is_success
        confirmation = {"revision": {"record": record, "drawing": None}, "edit": {"action": "confirm"}}
        assert client.post("/api/correct", json=confirmation).json()["state"] == "confirmed"
        gate_file.touch()
        assert blocked_request.result().is_success and post_fake_tiff(client, fakes.ETHANOL).is_success


def test_stalled_upload_and_long_request_time_out():
    limits = {"transfer_timeout_s": 0.2, "request_timeout_s": 0.0, "max_concurrent_reads": 1}
    with run_server(FAKE_READER_FACTORY, **limits) as client:
        with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
            connection.sendall(b"POST /api/box HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
            assert connection.recv(100).startswith(b"HTTP/1.1 408")
        response = post_fake_tiff(client, fakes.ETHANOL)
        assert response.status_code == 504 and "the request exceeded" in response.json()["detail"]


@contextmanager
def run_serve_command(*arguments):
    """Yield the first line that `inkmol serve` prints, and check that it exits without a traceback."""
    with subprocess.Popen([*SERVE_COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stderr.readline()
        finally:
            process.send_signal(SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]


def test_serve_on_loopback_needs_no_token():
    with run_serve_command("--port", "0") as line:
        url, port = re.search(r"(http://127\.0\.0\.1:(\d+)/) in", line).groups()
        assert httpx.get(f"{url}api/about", trust_env=False).json()["version"] == inkmol.__version__
        second = subprocess.run([*SERVE_COMMAND, "--port", port], capture_output=True, text=True, timeout=120)
        assert second.returncode == 1 and "cannot listen" in second.stderr


def test_serve_on_other_address_requires_token():
    with run_serve_command("--host", "0.0.0.0", "--port", "0") as line:
        port, token = re.search(r":(\d+)/#token=(\S{20,}) ", line).groups()
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            for authorisation, status in {"": 401, f"Bearer {token}x": 401, f"Bearer {token}": 200}.items():
                response = post_file(client, render_png(ASPIRIN), headers={"Authorization": authorisation})
                assert response.status_code == status
            assert token not in client.get("/").text
