"""The real command, in real Chromium."""

import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.stream.desk.bench import TWO, trio

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


class Desk:
    """`adwatch review` over a bench's store, and a browser page that has followed the printed link."""

    def __init__(self, bench, page):
        self.bench, self.page, self.requests, self.errors, self.log = bench, page, [], [], ""
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("console", self.hear)

    def hear(self, message):
        """A page may still be loading or refreshing when the server is stopped. A refusal is no error."""
        if message.type == "error" and not re.search(r"net::ERR_|status of 409", message.text):
            self.errors.append(message.text)

    def start(self):
        command = [sys.executable, "-m", "adwatch", "review", "--state", self.bench.state, "--port", "0"]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        line = self.server.stdout.readline()
        link = re.search(r"(http://127\.0\.0\.1:\d+)/login#\S+", line)
        assert link, line
        self.link, self.address = link[0], link[1]
        self.page.goto(link[0], wait_until="commit")
        self.page.wait_for_url(f"{self.address}/")

    def stop(self):
        if self.server.poll() is None:
            self.server.terminate()
            self.log += self.server.communicate(timeout=30)[0]
            assert self.server.returncode == 0, self.log

    def press(self, key):
        """For a key that leads to another page."""
        with self.page.expect_navigation():
            self.page.keyboard.press(key)

    def open(self, people):
        self.page.goto(self.address)
        with self.page.expect_navigation():
            self.page.get_by_role("link", name=people).click()

    def search(self, query):
        self.page.goto(f"{self.address}/search")
        self.page.get_by_label("Search").fill(query)
        self.press("Enter")

    def click(self, name, within=None):
        """A button that leads to another page."""
        with self.page.expect_navigation():
            self.page.locator(within or "body").get_by_role("button", name=name).click()

    def download(self, button):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=button).click()
        path = self.bench.state.parent / started.value.suggested_filename
        started.value.save_as(path)
        return path


@pytest.fixture
def desk(bench, browser):
    bench.link(*trio(), *trio("b", TWO, "Eve Kim"))
    with browser.new_context() as context:
        desk = Desk(bench, context.new_page())
        try:
            desk.start()
            yield desk
        finally:
            desk.stop()
    # waitress says so when it is stopped with a request in hand.
    logged = [line for line in desk.log.splitlines() if "pending task(s)" not in line]
    assert (desk.errors, logged) == ([], [])
    assert all(url.startswith(("http://127.0.0.1:", "file:")) for url in desk.requests)
