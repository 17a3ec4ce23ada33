"""The analyst's page, in Chromium, beside running workers."""

import re

from playwright.sync_api import expect

from benchmarks.deployment import json_lines, wait_for
from benchmarks.feeds import generate
from tests.stream.review.desk import browser  # noqa: F401

TIP = "614-555-0142"


def test_a_watch_and_a_verdict_from_the_page_reach_the_running_link_worker(deployment, browser):  # noqa: F811
    def send(*ads):
        deployment.run("ingest", "-", stdin=json_lines(ads))

    def changes():
        return [alert["change"] for alert in deployment.values(deployment.names.alerts) if "tipped" in alert["ad_ids"]]

    deployment.worker("enrich")
    deployment.worker("link").ready()
    review = deployment.start("review", "--state", deployment.state, "--port", 0)
    link = wait_for(lambda: re.search(r"(http://[^/]+)/login#\S+", review.log), "the page")
    page = browser.new_page()
    page.set_default_timeout(120_000)
    page.goto(link[0], wait_until="commit")
    page.get_by_role("link", name="Watches").click()
    page.get_by_label("What to watch").fill(TIP)
    page.keyboard.press("Enter")
    expect(page.locator("[data-watch]")).to_be_visible()

    page.get_by_role("link", name="Queue").first.click()
    send({"id": "tipped", "text": f"Quince jam, {TIP}", "city": "Dayton, OH"}, *generate(600))
    page.locator("[data-row]", has_text="Watch: Phone").locator("a.open").click()
    page.get_by_label("Note", exact=True).fill("while it links")
    page.get_by_role("button", name="Of interest i").click()
    expect(page.locator(".flash.done")).to_be_visible()
    send({"id": "again", "text": f"Medlar jelly, {TIP}", "city": "Toledo, OH"})
    page.locator("[data-row]", has_text="new city: Toledo").wait_for()

    page.get_by_role("link", name="Watches").click()
    page.get_by_role("button", name="Stop watching").click()
    expect(page.locator(".flash.done")).to_be_visible()
    deployment.drain(602)
    assert changes()[:2] == ["watch", "watch"]
    assert deployment.stored("SELECT note FROM decisions") == ["while it links"]
    assert len(review.log.splitlines()) == 1
