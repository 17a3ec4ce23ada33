"""From a tip to a report, in Chromium."""

import json
import re
from pathlib import Path

from PIL import ImageOps
from playwright.sync_api import expect

from adwatch.stream.monitor import Monitor
from benchmarks.photo_edits import as_jpeg
from tests.models.photos.scenes import scene
from tests.stream.desk.bench import ad, files_holding

DESK, TIP = "614-555-0130", "614-555-0142"
SITE = "https://board.example.com/ads"


def test_from_a_phone_number_to_its_ads_to_a_watch_to_an_alert_to_a_report(desk, adwatch):
    page, bench = desk.page, desk.bench
    tipped = ["c3", "c17", "c40", "c41"]
    for at in range(60):
        phones = f"{DESK} or {TIP}" if f"c{at}" in tipped else DESK
        # The last twenty are reposts of one text.
        text = f"Noor w{min(at, 39)}"
        bench.link(ad(f"c{at}", "Noor", phones, text, day=at % 9, city="Dayton, OH", url=f"{SITE}/{at}"))

    desk.search("six one four 555 0142")
    assert sorted(page.locator(".samples .id").all_inner_texts()) == sorted(tipped)
    label, results = page.locator(".searched .chip").inner_text(), page.url
    page.get_by_role("link", name="Noor").click()
    expect(page.locator("#ads .ad.match")).to_have_count(4)
    assert sorted(page.locator("#ads .ad.match header .id").all_inner_texts()) == sorted(tipped)
    page.goto(results)
    page.get_by_label("Why it is watched").fill("tip 88")
    desk.click("Watch")
    expect(page.locator("[data-watch]")).to_contain_text(label)

    page.goto(desk.address)
    later = {"id": "later", "text": f"New in town, text {TIP}", "city": "Toledo, OH", "url": f"{SITE}/60"}
    scan = adwatch("scan", "-", "--state", bench.state, stdin=json.dumps(later | {"posted_at": "2026-03-20"}))
    assert [json.loads(line)["change"] for line in scan.stdout.splitlines()] == ["watch"]
    first = page.locator("[data-row]").first
    expect(first).to_contain_text(f"Watch: {label}")
    first.locator("a.open").click()
    expect(page.locator(".reasons")).to_contain_text("tip 88")
    expect(page.locator("#ads .ad").first.locator("header")).to_contain_text(re.compile("later.*Watched", re.DOTALL))
    report = desk.download("Export report")

    with page.context.browser.new_context(offline=True) as elsewhere:
        stranger = elsewhere.new_page()
        stranger.goto(report.as_uri())
        links = stranger.locator(".originals a[rel=noreferrer]").evaluate_all("all => all.map(link => link.href)")
        assert sorted(links) == sorted(f"{SITE}/{at}" for at in range(61))
        expect(stranger.locator("main")).to_contain_text("stands for one contact")
        expect(stranger.locator("main")).to_contain_text(label)
        assert sorted(stranger.locator(".map text").all_text_contents()) == ["Dayton", "Toledo"]
    desk.search(label)
    expect(page.locator(".over")).to_contain_text("5 ads")
    assert files_holding(bench.state.parent, "555-0142", "5550142", "555 0142") == []


def test_a_picture_finds_its_ads_and_is_written_nowhere(desk, tmp_path):
    page, bench = desk.page, desk.bench
    (pictures := tmp_path / "pictures").mkdir()
    for number in (1, 2):
        scene(number).save(pictures / f"{number}.jpg")
    with Monitor(bench.state, images=pictures) as monitor:
        monitor.process({"id": f"p{number}", "text": f"w{number}", "images": [f"{number}.jpg"]} for number in (1, 2))

    def upload(content):
        page.goto(f"{desk.address}/search")
        page.get_by_label("Or a picture").set_input_files(
            {"name": "tip.jpg", "mimeType": "image/jpeg", "buffer": content}
        )
        desk.click("Find copies")

    upload(b"no picture")
    expect(page.locator(".flash.refused").first).to_contain_text("picture")
    # Far past the sizes from which waitress and Werkzeug spool to a file.
    before = written_by(desk.server)
    upload(as_jpeg(ImageOps.mirror(scene(2))) + b"\0" * 5_000_000)
    expect(page.locator(".samples .id")).to_have_text(["p2"])
    assert written_by(desk.server) - before < 2_000_000
    assert page.locator("main img").count() == 0
    desk.click("Watch")
    expect(page.locator("[data-watch]")).to_contain_text("Image ")


def written_by(process):
    return int(re.search(r"wchar: (\d+)", Path(f"/proc/{process.pid}/io").read_text())[1])
