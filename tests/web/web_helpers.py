"""Runs a real server on a free loopback port, and builds the files and requests that tests send to it."""

import io
import json
import threading
from contextlib import closing, contextmanager

import httpx
from fakes import wait_until
from pictures import render_smiles, to_pil_image
from PIL import Image

from inkmol.reader import Reader
from inkmol.web.app import create_app, make_server, open_listener
from inkmol.web.limits import ServerLimits
from inkmol.web.service import WorkerService


@contextmanager
def run_server(reader_factory=Reader, token=None, **limits):
    """Yield an HTTP client of a server with one worker. `limits` are the arguments of `Limits`."""
    with closing(WorkerService(reader_factory, 1, ServerLimits(**limits))) as service:
        listener, server = open_listener("127.0.0.1", 0), make_server(create_app(service, token))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started)
        try:
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def encode_pages(first_page, *other_pages, file_format="PNG"):
    buffer = io.BytesIO()
    first_page.save(buffer, file_format, save_all=bool(other_pages), append_images=other_pages)
    return buffer.getvalue()


def render_image(smiles):
    return to_pil_image(render_smiles(smiles).rescale_sample(45))


def render_png(smiles):
    return encode_pages(render_image(smiles))


def render_page(*molecules):
    """Return a page image with the SMILES `molecules` in one column."""
    page = Image.new("L", (900, 100 + 450 * len(molecules)), 255)
    for row, smiles in enumerate(molecules):
        page.paste(render_image(smiles), (100, 50 + 450 * row))
    return page


def read_review_pages(client, data, name="drawing.png"):
    response = client.post("/api/pages", files={"file": (name, data)}).raise_for_status()
    return [json.loads(line) for line in response.iter_lines()]
