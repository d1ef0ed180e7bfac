"""Drives the page in a browser."""

import csv
import re
from contextlib import contextmanager

from playwright.sync_api import expect
from rdkit import Chem

# Writes the object stores of format 1 without using the page's code.
SEED_DATABASE_SCRIPT = """(stores) => new Promise((resolve, reject) => {
    const request = indexedDB.open("inkmol", 1);
    request.onupgradeneeded = () => {
        for (const [name, values] of Object.entries(stores)) {
            const store = request.result.createObjectStore(name, { keyPath: "id" });
            for (const value of values) store.put(value);
        }
    };
    request.onsuccess = () => resolve(request.result.close());
    request.onerror = () => reject(request.error);
})"""

expect.set_options(timeout=30_000)


@contextmanager
def open_page(browser, url, stores=None):
    """Yield the page at `url` in a new profile, and check for script errors and requests to other hosts.

    `stores` maps the names of IndexedDB object stores to their initial values.
    """
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(permissions=permissions, viewport={"width": 1280, "height": 900}) as context:
        script_errors, request_urls = [], []
        context.on("weberror", lambda error: script_errors.append(error.error))
        context.on("request", lambda request: request_urls.append(request.url))
        page = context.new_page()
        if stores:
            page.goto(f"{url}/icon.svg")  # the same origin, without the page's scripts
            page.evaluate(SEED_DATABASE_SCRIPT, stores)
        page.goto(url)
        expect(page.locator("#workspace" if stores else "#example")).to_be_visible()
        yield page
        assert not script_errors
        base_url = url.partition("#")[0]
        assert all(request_url.removeprefix("blob:").startswith(base_url) for request_url in request_urls)


def upload_file(page, data, name="drawing.png"):
    page.set_input_files("#file-input", {"name": name, "mimeType": "", "buffer": data})


def assert_smiles(page, smiles):
    expect(page.locator("#smiles")).to_have_text(Chem.CanonSmiles(smiles))


def get_centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def locate_character(page, symbol):
    return get_centre(page.locator("#drawing-pane text", has_text=symbol).first)


def drag_mouse(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def replace_label(page, symbol, text):
    page.mouse.click(*locate_character(page, symbol))
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def intercept_request(page, path, trigger):
    """Call `trigger`, and return the route of its request to `path`, paused before it is sent."""
    routes = []
    page.route(f"**/api/{path}", lambda route: routes.append(route), times=1)
    with page.expect_request(f"**/api/{path}"):
        trigger()
    while not routes:
        page.wait_for_timeout(10)
    return routes[0]


def start_download(page, name):
    page.get_by_role("button", name="Download").click()
    page.get_by_role("button", name=re.compile(f"^{name}")).click()


def download_export(page, name):
    with page.expect_download() as download_info:
        start_download(page, name)
    return download_info.value.path()


def find_csv_rows(page, column, value):
    with download_export(page, "CSV").open() as table:
        return [row for row in csv.DictReader(table) if row[column] == value]
