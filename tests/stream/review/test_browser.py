"""The real command, in real Chromium."""

import re
import socket
import stat

import msgspec
import pytest
from playwright.sync_api import expect

from tests.stream.desk.bench import ONE, TEMPLATE, TWO, ad, files_holding, trio

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script></textarea><b id=injected>'


def test_from_the_queue_to_a_verdict_and_back_by_keyboard(desk):
    page, rows = desk.page, desk.page.locator("[data-row] a.open")
    expect(rows).to_have_text(["Ivy, Mia, Zoe", "Eve, Kim"])
    page.get_by_label("Level").select_option("lead")
    expect(rows).to_have_count(1)
    page.keyboard.type("jjk")
    desk.press("Enter")
    expect(page.locator(".caution")).to_contain_text("This is a lead, not a finding")
    page.keyboard.type("nsix is a note, not shortcuts")
    page.keyboard.press("Escape")
    page.keyboard.press("x")
    desk.press("Enter")
    assert "level=lead" in page.url
    expect(page.locator(".empty")).to_be_visible()
    assert desk.bench.store.db.value("SELECT note FROM decisions") == "six is a note, not shortcuts"
    page.keyboard.press("u")
    desk.press("Enter")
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
    expect(page.locator("#ads .ad header .id")).to_have_text(["a3", "a2", "a5", "a4"])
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
    expect(page.get_by_label("Search")).to_have_value("(212) 555 zero one zero two")
    desk.search("212 555 0177")
    expect(page.locator(".empty")).to_contain_text("No ad in the store has that contact")
    spellings = ("zero", "555 0177", "555+0177", "5550177", "5550102")
    seen = " ".join([*desk.requests, page.evaluate("JSON.stringify(sessionStorage)"), str(page.context.cookies())])
    assert not any(spelling in seen for spelling in spellings)
    assert files_holding(desk.bench.state, *spellings) == []


def test_markup_is_shown_as_text_on_every_page_and_in_the_exports(desk):
    page, bench = desk.page, desk.bench
    # Masking strips tags, so they are put in after it.
    fields = {"id": MARKUP, "title": MARKUP, "text": f"{MARKUP} {TEMPLATE}", "city": MARKUP, "reasons": [MARKUP]}
    fields["url"] = f"javascript:{MARKUP}"
    hostile = msgspec.structs.replace(ad("x", "Lou", ONE, priority=0.9), **fields, names=["<b"], advertised=[MARKUP])
    bench.link(hostile, msgspec.structs.replace(hostile, id="lone", version="2", title="", text="<b>", identifiers=[]))
    bench.analyst.give_verdict(1, "of_interest", MARKUP)

    def check():
        assert "<script>document.title=1" in page.locator("main").text_content().lower()
        assert page.locator("main img, main script, #injected, [href^=javascript]").count() == 0
        assert "adwatch" in page.title()

    bench.watches.add("quince", note=MARKUP)
    for path in ("/?status=all", "/lone", "/decisions", "/watches"):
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


def test_a_taken_port_is_a_clear_error(bench, adwatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = adwatch("review", "--state", bench.state, "--port", taken.getsockname()[1], status=1)
    assert "can't listen" in done.stderr


def test_serving_makes_the_state_folder_private(desk):
    bench = desk.bench
    assert bench.find("Mia")
    desk.page.goto("about:blank")
    desk.stop()
    bench.state.chmod(0o755)
    desk.start()
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (bench.state, *bench.state.iterdir())}
    assert {"audit.sqlite", "search.sqlite"} <= set(modes) and not any(modes.values())


def test_typing_without_choosing_the_note_writes_a_note_and_decides_nothing(desk):
    page, note = desk.page, desk.page.get_by_label("Note", exact=True)
    desk.open("Ivy, Mia, Zoe")
    for words in ("same phone", "is", "yes", "quite dull", "x 2"):
        note.fill("")
        note.blur()
        page.keyboard.type(f"{words}\n")
        expect(note).to_have_value(f"{words}\n")
    assert desk.bench.store.decisions.latest(9, 0) == []


def test_a_note_outlasts_links_corrections_and_a_failed_save_and_stays_with_its_cluster(desk):
    page, note = desk.page, desk.page.get_by_label("Note", exact=True)
    desk.open("Eve, Kim")
    note.fill("see case 2026-004512, call 212-555-0188")
    desk.open("Ivy, Mia, Zoe")
    expect(note).to_have_value("")
    desk.open("Eve, Kim")
    page.locator(".timeline").get_by_role("link", name="Kim").click()
    expect(page.locator("#ads h2")).to_contain_text("Ads for Kim")
    page.get_by_text("Merge with another cluster").click()
    page.get_by_label("Cluster id or ad id").fill("a1")
    desk.press("Enter")
    desk.click("Remove", "#ads [data-ad=a2]")
    address = page.url
    failure = {"content_type": "text/html", "body": '<link rel="icon" href="data:,">Bad gateway'}
    page.route("**/decide/verdict", lambda route: route.fulfill(**failure), times=1)
    desk.click("Spam")
    page.goto(address)
    desk.click("Of interest i")
    expect(page.locator(".flash.done")).to_contain_text("A contact in your note was masked")
    page.goto(address)
    expect(note).to_have_value("")
    expect(page.locator(".history .note")).to_have_text("see case 2026-004512, call [PHONE]")
    page.get_by_text("Edit the note").click()
    page.get_by_label("The saved text").fill("closed")
    desk.click("Save")
    expect(page.locator(".history .note")).to_have_text("closed")


def test_the_way_back_keeps_the_filters_the_row_and_the_focus(desk):
    page = desk.page
    desk.bench.link(*(one for at in range(10, 62) for one in trio(f"c{at}-", f"212-555-01{at}", "Eve Kim")))
    page.reload()
    page.get_by_label("Level").focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("[data-row]")).to_have_count(0)
    for _ in range(2):
        page.keyboard.press("ArrowDown")
    expect(page.locator("[data-row] .level.notice")).to_have_count(50)
    expect(page.get_by_label("Level")).to_be_focused()
    page.keyboard.press("Escape")
    rows = page.locator("[data-row] a.open")
    following = rows.nth(20).get_attribute("href")
    page.keyboard.type("j" * 20)
    desk.press("Enter")
    desk.press("q")
    assert "level=notice" in page.url
    expect(rows.nth(19)).to_be_focused()
    desk.press("Enter")
    desk.click("Spam")
    expect(page.locator(":focus")).to_have_attribute("href", following)

    page.get_by_role("link", name="Next").click()
    for left in (2, 1):
        expect(rows).to_have_count(left)
        rows.first.click()
        desk.click("Spam")
    expect(rows).to_have_count(50)
    expect(page.locator(".flash.done")).to_contain_text("Marked as spam")


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (640, 800)])
def test_the_verdict_and_its_reasons_are_in_view_and_a_long_city_breaks_nothing(desk, width, height):
    page = desk.page
    desk.bench.link(*(ad(f"long{at}", "Lou", ONE, city="Quinceholm" * 37, priority=0.9) for at in range(9)))
    desk.bench.link(ad("lone", city="Quinceholm" * 37, priority=0.9))
    page.set_viewport_size({"width": width, "height": height})
    for path in ("/", "/lone", "/ads/1"):
        page.goto(desk.address + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    for part in [*page.locator(".verdict button").all(), page.locator(".reasons li").first]:
        expect(part).to_be_in_viewport(ratio=1)


def test_the_sign_in_link_in_a_second_tab_leaves_the_first_working(desk):
    desk.open("Eve, Kim")
    second = desk.page.context.new_page()
    second.goto(desk.link, wait_until="commit")
    second.wait_for_url(f"{desk.address}/")
    desk.click("Spam")
    expect(desk.page.locator(".flash.done")).to_contain_text("Marked as spam")


def test_doubts_are_shown_as_doubts_and_the_analyst_settles_them(desk):
    page, bench, phone = desk.page, desk.bench, "212-555-0150"
    doubtful = msgspec.structs.replace(ad("d3", "", phone, "Summer d3"), name_chances={"summer": 0.3})
    bench.link(ad("d1", "Uma", phone, "Uma, I am 24 years old"), ad("d2", "", phone, "I am 31 years old"), doubtful)
    bench.link(ad("late", "Pia", phone, day=400))
    page.goto(f"{desk.address}/ads/{bench.number('d1')}")
    expect(page.locator(".reasons")).to_contain_text("In doubt, and not counted: Summer")
    expect(page.locator("#related")).to_contain_text("Same phone, after a long silence")
    desk.click("Keep apart")
    expect(page.locator("#related")).to_have_count(0)
    expect(page.locator("#parted")).to_contain_text("Pia, 1 ad")
    desk.click("Undo", ".history")
    desk.click("Merge", "#related")
    expect(page.locator("h1")).to_contain_text("Pia")
    expect(page.locator(".reasons")).to_contain_text(re.compile(r"Confidence 0\.\d\d"))
    card = page.locator("#ads [data-ad=d2]")
    card.get_by_text("Add a name").click()
    card.get_by_role("textbox").fill("Odile")
    desk.press("Enter")
    expect(page.locator("h1 bdi")).to_have_text("Odile, Pia, Uma")


def test_people_with_no_names_are_counted_by_their_ages(desk):
    desk.bench.link(*(ad(f"n{age}", "", "212-555-0151", f"I am {age} years old, w{age}") for age in (24, 31, 38)))
    desk.open("3 unnamed people")
    expect(desk.page.locator(".reasons")).to_contain_text("3 have no name, and are told apart by stated age")


def test_a_known_business_stays_out_and_the_queue_narrows_by_distance_and_news(desk):
    page, bench, rows = desk.page, desk.bench, desk.page.locator("[data-row] a.open")
    desk.open("Eve, Kim")
    desk.click("Known business")
    bench.link(ad("b9", "Uma", TWO), *trio("t", "212-555-0152", "Ann Lou", city="Tampa, FL"))
    bench.store.db.execute(
        "UPDATE clusters SET news_at = news_at - 2 * 86400 WHERE number = ?", (bench.cluster("a1").number,)
    )
    page.reload()
    expect(rows).to_have_text(["Ivy, Mia, Zoe", "Ann, Lou"])
    page.get_by_label("New since yesterday").check()
    expect(rows).to_have_text(["Ann, Lou"])
    page.get_by_label("New since yesterday").uncheck()
    page.get_by_label("Near").fill("Carson City")
    desk.press("Enter")
    expect(rows).to_have_text(["Ivy, Mia, Zoe"])
    page.get_by_role("link", name="Known business").click()
    expect(page.locator(".state")).to_contain_text(["Known business"])
    page.get_by_label("Within km").fill("10")
    desk.press("Enter")
    expect(rows).to_have_count(0)


def test_a_note_follows_its_cluster_into_one_that_takes_it_over(desk):
    page, note = desk.page, desk.page.get_by_label("Note", exact=True)
    desk.open("Eve, Kim")
    note.fill("half a thought")
    desk.bench.link(ad("bridge", "Kim", f"{ONE} or {TWO}"))
    page.locator(".timeline").get_by_role("link", name="Kim").click()
    expect(page.locator("h1")).to_contain_text("Mia")
    expect(note).to_have_value("half a thought")
