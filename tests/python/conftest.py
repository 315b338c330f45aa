import json
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PENGUINS = ROOT / "examples/penguins.csv"
CHINESE = re.compile("[\u4e00-\u9fff]")


@pytest.fixture
def workings(tmp_path):
    """Runs the program with --json in the test's own folder."""

    def run(*arguments):
        command = [ROOT / "build/workings", *map(str, arguments), "--json"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@pytest.fixture
def open_page(browser, workings, tmp_path):
    """Opens what a command writes. A console message, an error or a request fails the test."""
    context = browser.new_context(reduced_motion="reduce", offline=True)
    trouble = []

    def open_it(*command, flag="-o", link="", width=1400, height=850):
        path = tmp_path / f"{len(context.pages)}.html"
        workings(*command, flag, path)
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.on("console", trouble.append)
        page.on("pageerror", trouble.append)
        own = (path.as_uri(), "blob:")
        page.on("request", lambda request: request.url.startswith(own) or trouble.append(request))
        page.goto(path.as_uri() + link)
        return page

    yield open_it
    context.close()
    assert trouble == []
