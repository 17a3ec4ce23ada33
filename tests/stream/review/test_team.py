"""Several analysts at once: behind a real nginx, set up as the docs say, and racing each other."""

import os
import random
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from html import unescape

import pytest
from playwright.sync_api import expect

from benchmarks.deployment import ROOT, free_port, wait_for
from tests.stream.desk.bench import ONE, TWO, ad, trio
from tests.stream.review.visitor import TOKEN, Visitor

SERVER = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
    server {{ listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; {location} }}
}}"""


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@pytest.fixture
def proxied(bench, tmp_path):
    """The addresses of nginx and of the page behind it."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    assert nginx, "this test needs nginx"
    outer, inner = free_port(), free_port()
    location = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/review.md").read_text(), re.DOTALL)[1]
    location = location.replace("8765", str(inner)).replace("TOKEN", TOKEN)
    (tmp_path / "nginx.conf").write_text(SERVER.format(port=outer, location=location))
    (tmp_path / "analysts").write_text("ana:{PLAIN}secret\nben:{PLAIN}secret\n")
    certificate = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=adwatch"
    subprocess.run(certificate.split(), cwd=tmp_path, check=True, capture_output=True)
    review = [sys.executable, "-m", "adwatch", "review", "--state", bench.state, "--port", str(inner)]
    with ExitStack() as running:
        for command in (
            [*review, "--user-header", "X-User"],
            [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"],
        ):
            process = subprocess.Popen(command, env=os.environ | {"ADWATCH_REVIEW_TOKEN": TOKEN})
            running.enter_context(process)
            running.callback(process.terminate)
        wait_for(lambda: listens(outer) and listens(inner), "nginx and the page")
        yield f"https://127.0.0.1:{outer}", f"http://127.0.0.1:{inner}"


def test_named_analysts_behind_nginx_see_each_others_verdicts_and_lose_no_note(bench, browser, proxied):
    bench.link(*trio())
    address, direct = proxied

    def opens(name):
        account = {"username": name, "password": "secret"}
        claimed = {"X-User": "someone else"}
        context = browser.new_context(ignore_https_errors=True, http_credentials=account, extra_http_headers=claimed)
        (page := context.new_page()).goto(f"{address}/ads/1")
        page.get_by_label("Note", exact=True).fill(f"by {name}")
        return page

    ana, ben = opens("ana"), opens("ben")
    ana.get_by_role("button", name="Spam").click()
    expect(ana.locator(".flash.done")).to_be_visible()
    bench.link(ad("a4", "Lou", ONE))
    ben.get_by_role("button", name="Of interest i").click()
    expect(ben.get_by_role("alert")).to_contain_text(re.compile(r"ana, .*: Spam \(“by ana”\).*New in it: Lou"))
    expect(ben.get_by_label("Note", exact=True)).to_have_value("by ben")
    expect(ben).to_have_url(f"{address}/clusters/{bench.cluster('a1').id}")
    ben.get_by_role("button", name="Of interest i").click()
    expect(ben.locator(".flash.done")).to_be_visible()
    decisions = [(one.analyst, one.subject, one.note) for one in bench.store.decisions.latest(9, 0)]
    assert decisions == [("ben", "of_interest", "by ben"), ("ana", "spam", "by ana")]

    [cookie] = ben.context.cookies()
    assert cookie["secure"]
    round_it = {"Cookie": f"{cookie['name']}={cookie['value']}", "X-User": "ana"}
    assert ben.request.get(direct, headers=round_it, max_redirects=0).status == 302
    assert browser.new_context(ignore_https_errors=True).request.get(address).status == 401
    assert {event.who for event in bench.audit.events()} == {"ana", "ben"}


def test_whatever_analysts_do_at_once_each_note_is_saved_on_its_cluster_or_handed_back(bench):
    bench.link(*trio(), *trio("b", TWO, "Eve Kim Lou"))

    def work(name):
        visitor, rng, saved, returned = Visitor(bench), random.Random(name), {}, 0
        for turn in range(12):
            page, note = visitor.get(f"/ads/{rng.randrange(1, 7)}"), f"{name}'s note, turn {turn}"
            form = page.partition('action="/decide/verdict"')[2].partition("</form>")[0]
            fields = {
                field: unescape(value) for field, value in re.findall(r'"hidden" name="(\w+)" value="(.*?)"', form)
            }
            path, more = rng.choice([("remove", {}), ("merge", {"other": rng.randrange(1, 7)}), *[(None, {})] * 3])
            if path:
                assert visitor.post(f"/decide/{path}", ad=rng.randrange(1, 7), **more).status_code == 200
            answer = visitor.post("/decide/verdict", verdict="spam", note=note, **fields)
            if answer.status_code == 200:
                saved[note] = {bench_ids[id] for id in re.findall(r'data-ad="(\w+)"', page.partition('id="ads"')[2])}
            else:
                assert (answer.status_code, f"{note}</textarea>" in unescape(answer.text)) == (409, True)
                returned += 1
        return saved, returned

    bench_ids = {stored.id: stored.number for stored, _ in bench.store.ads.with_texts()}
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(work, ["Ana", "Ben", "Cy"]))
    covered = bench.store.decisions.covering(bench_ids.values())
    stored = {
        verdict.note: {row.ad for row in covered if row.decision == verdict.number}
        for verdict in bench.store.decisions.of_kind("verdict")
    }
    assert stored == {note: ads for saved, _ in outcomes for note, ads in saved.items()}
    assert stored and any(returned for _, returned in outcomes)
