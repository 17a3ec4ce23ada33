"""The real command, in real Chromium."""

import re
import shutil
import socket
import stat
import subprocess
import sys

import msgspec
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.stream.desk.bench import ONE, TEMPLATE, TWO, ad, files_holding, trio

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script></textarea><b id=injected>'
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
        """A page may still be loading or refreshing when the server is stopped."""
        if message.type == "error" and "net::ERR_" not in message.text:
            self.errors.append(message.text)

    def start(self):
        command = [sys.executable, "-m", "adwatch", "review", "--state", self.bench.state, "--port", "0"]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        line = self.server.stdout.readline()
        link = re.search(r"(http://127\.0\.0\.1:\d+)/login#\S+", line)
        assert link, line
        self.address = link[1]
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
        self.press("/")
        self.page.get_by_label("Search").fill(query)
        self.press("Enter")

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


def test_from_the_queue_to_a_verdict_and_back_by_keyboard(desk):
    page, rows = desk.page, desk.page.locator("[data-row] a.open")
    expect(rows).to_have_text(["Ivy, Mia, Zoe", "Eve, Kim"])
    with page.expect_navigation():
        page.get_by_label("Level").select_option("lead")
    page.keyboard.type("jjk")
    desk.press("Enter")
    expect(page.locator(".caution")).to_contain_text("This is a lead, not a finding")
    page.keyboard.type("nsix is a note, not shortcuts")
    page.keyboard.press("Escape")
    desk.press("x")
    assert page.url.endswith("level=lead")
    expect(page.locator(".empty")).to_be_visible()
    assert desk.bench.store.db.value("SELECT note FROM decisions") == "six is a note, not shortcuts"
    desk.press("u")
    expect(rows).to_have_text(["Ivy, Mia, Zoe"])


def test_a_new_alert_appears_without_a_reload_and_the_selection_stays(desk):
    page = desk.page
    page.keyboard.type("jj")
    page.evaluate("window.unreloaded = true")
    desk.bench.link(ad("u", text="a bare phrase", under_18=True))
    expect(page.locator("[data-row] .level")).to_have_text(["Urgent", "Lead", "Notice"])
    expect(page.locator(".fresh")).to_contain_text("Urgent")
    expect(page.locator(":focus")).to_have_text("Eve, Kim")
    assert page.evaluate("window.unreloaded")


def test_a_split_survives_new_ads_and_a_restart(desk):
    page, bench = desk.page, desk.bench
    desk.open("Ivy, Mia, Zoe")
    page.locator("#ads [data-ad=a1]").get_by_role("button", name="Remove").click()
    expect(page.locator("h1 bdi")).to_have_text("Ivy, Zoe")
    bench.link(ad("a4", "Lou", ONE))
    page.goto("about:blank")
    desk.stop()
    bench.restart()
    bench.link(ad("a5", "Ann", ONE), ad("a1", "Mia", ONE, "Mia, edited"))
    desk.start()
    desk.open("Ann, Ivy, Lou, Zoe")
    expect(page.locator("#ads .ad header .id")).to_have_text(["a5", "a4", "a3", "a2"])
    page.locator(".history").get_by_role("button", name="Undo").click()
    expect(page.locator("h1 bdi")).to_contain_text("Mia")


def test_merging_cutting_and_correcting_names(desk):
    page, heading = desk.page, desk.page.locator("h1 bdi")
    desk.open("Eve, Kim")
    page.get_by_text("Merge with another cluster").click()
    page.get_by_label("Cluster id or ad id").fill("a2")
    desk.press("Enter")
    expect(heading).to_have_text("Eve, Ivy, Kim, Mia, Zoe")
    page.locator(".pair", has_text="Joined by an analyst").get_by_role("button", name="Cut link").click()
    expect(heading).to_have_text("Ivy, Mia, Zoe")
    page.get_by_text("Two names are one person").click()
    page.get_by_label("One name").select_option("ivy")
    page.get_by_label("The other name").select_option("zoe")
    page.get_by_role("button", name="Join").click()
    expect(page.locator(".timeline")).to_contain_text("also Zoe")
    page.get_by_text("A word is no name").click()
    page.get_by_label("The word").select_option("mia")
    page.get_by_role("button", name="Mark").click()
    expect(page.locator("h1")).to_have_text("No alertIvy")


def test_a_phone_number_finds_its_ads_and_is_left_nowhere(desk):
    page = desk.page
    desk.search("(212) 555 zero one zero two")
    expect(page.locator("a.open")).to_have_text(["Eve, Kim"])
    page.keyboard.press("j")
    desk.press("Enter")
    page.go_back()
    expect(page.locator("a.open")).to_have_text(["Eve, Kim"])
    expect(page.get_by_label("Search")).to_have_value("")
    desk.search("212 555 0177")
    expect(page.locator(".empty")).to_contain_text("No ad in the store has that contact")
    spellings = ("zero", "555 0177", "555+0177", "5550177", "5550102")
    seen = " ".join([*desk.requests, page.content(), str(page.context.cookies())])
    assert not any(spelling in seen for spelling in spellings)
    assert files_holding(desk.bench.state, *spellings) == []


def test_markup_is_shown_as_text_on_every_page_and_in_the_exports(desk):
    page, bench = desk.page, desk.bench
    # Masking strips tags, so they are put in after it.
    fields = {"id": MARKUP, "title": MARKUP, "text": f"{MARKUP} {TEMPLATE}", "city": MARKUP, "reasons": [MARKUP]}
    hostile = msgspec.structs.replace(ad("x", "Lou", ONE, priority=0.9), **fields, names=["<b"], advertised=[MARKUP])
    bench.link(hostile, msgspec.structs.replace(hostile, id="lone", version="2", title="", text="<b>", identifiers=[]))
    bench.analyst.give_verdict(1, "of_interest", MARKUP)

    def check():
        assert "<script>document.title=1" in page.locator("main").text_content().lower()
        assert page.locator("main img, main script, #injected").count() == 0
        assert "adwatch" in page.title()

    for path in ("/?status=all", "/lone", "/decisions"):
        page.goto(desk.address + path)
        check()
    desk.search("onerror")
    check()
    page.goto(f"{desk.address}/ads/1")
    check()
    assert MARKUP.replace('"', '""') in desk.download("CSV").read_text("utf-8-sig")

    report = desk.download("Export report")
    desk.requests.clear()
    page.goto(report.as_uri())
    check()
    assert desk.requests == [report.as_uri()]
    assert page.locator("form, [href], [src]").count() == 0
    expect(page.locator(".caution")).to_contain_text("not a finding")
    expect(page.locator(".ads .ad")).to_have_count(4)
    expect(page.locator(".level")).to_have_css("font-weight", "600")


def test_the_state_folder_is_private_and_a_taken_port_is_a_clear_error(bench, adwatch):
    bench.link(*trio())
    assert bench.find("Mia")
    bench.state.chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = adwatch("review", "--state", bench.state, "--port", taken.getsockname()[1], status=1)
    assert "can't listen" in done.stderr
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (bench.state, *bench.state.iterdir())}
    assert {"audit.sqlite", "search.sqlite"} <= set(modes) and not any(modes.values())
