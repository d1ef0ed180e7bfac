"""One browser and one server for each module of end-to-end tests, and a new profile for each test."""

import shutil

import pytest
from page_helpers import open_page
from playwright.sync_api import sync_playwright
from web_helpers import run_server


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def url():
    with run_server() as client:
        yield str(client.base_url)


@pytest.fixture
def page(browser, url):
    with open_page(browser, url) as page:
        yield page
