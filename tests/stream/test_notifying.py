import json
import re
from contextlib import contextmanager
from email import message_from_bytes

import pytest
from aiosmtpd.controller import Controller

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.notifying import LISTED_CLUSTERS, Notifier, NotifySettings
from benchmarks.deployment import free_port, json_lines, wait_for
from tests.stream.desk.bench import KEY, ONE, TWO, ad, files_holding, trio
from tests.stream.endpoints import SECRET

MINOR = json_lines([{"id": "u1", "text": "I am 17 years old", "phone": ONE, "city": "Reno, NV"}])


def minor(id="u", phone=TWO):
    return ad(id, "", phone, f"I am 17 {id}", under_18=True)


@contextmanager
def notifying(bench, *addresses, **variables):
    variables |= {"ADWATCH_NOTIFY": " ".join(addresses), "ADWATCH_REVIEW_URL": "https://desk.example/"}
    notifier = Notifier(NotifySettings.read(variables), bench.store, KEY, lambda line: None)
    try:
        yield notifier
    finally:
        notifier.finish()


def test_urgent_and_watched_ads_go_at_once_and_leads_as_one_digest(bench, webhook):
    bench.watches.add("Paloma")
    with notifying(bench, (hook := webhook()).address):
        bench.link(*trio(), *trio("b", "212-555-0111", "Eve Kim Lola Ruby"), *trio("c", "212-555-0112", "Ann Bea"))
        [urgent] = bench.link(minor())
        wait_for(lambda: hook.taken, "the urgent notice", 20)
        bench.link(ad("w", "Paloma"))
        wait_for(lambda: len(hook.taken) == 2, "the watch's notice", 20)
    assert hook.titles == ["adwatch: 1 urgent", "adwatch: 1 watched", "adwatch digest: 2 lead"]
    assert f"1 ad. https://desk.example/clusters/{urgent.cluster_id}" in hook.taken[0]["message"]
    assert "4 people, 4 ads" in hook.taken[2]["message"]
    assert not re.search(r"(?i)paloma|mia|ruby|reno|555-|I am", json.dumps(hook.taken))


def test_a_digest_goes_when_it_is_due_without_withdrawn_or_muted_clusters(bench, webhook):
    with notifying(bench, (hook := webhook()).address) as notifier:
        bench.link(*trio(), *trio("b", TWO), ad("c", "Eve", "212-555-0111"))
        bench.erase(TWO)
        bench.analyst.mute(bench.number("c"))
        bench.link(*trio("c", "212-555-0111"))
        assert notifier.undelivered() == 0
        with bench.store.transaction():
            bench.store.db.execute("UPDATE notices SET queued_at = queued_at - 3600")
        wait_for(lambda: hook.taken, "the digest", 20)
    assert hook.titles == ["adwatch digest: 1 lead"]


def test_every_urgent_cluster_gets_its_link(bench, webhook):
    with notifying(bench, (hook := webhook()).address):
        alerts = bench.link(
            *(minor(chr(ord("a") + at) * 3, f"212-555-01{at + 10}") for at in range(LISTED_CLUSTERS + 3))
        )
    assert sorted(re.findall(r"clusters/(\w+)", json.dumps(hook.taken))) == sorted(one.cluster_id for one in alerts)


def test_an_address_that_hangs_and_fails_holds_up_nothing_and_gets_its_notice_later(bench, webhook):
    dead, alive = webhook(), webhook()
    dead.answering.clear()
    dead.status = 500
    with notifying(bench, dead.address, alive.address) as notifier:
        bench.link(minor())
        wait_for(lambda: dead.tries and notifier.undelivered() == 1, "one delivery", 20)
        assert bench.link(*trio(names="Mia Zoe"))
        dead.answering.set()
        wait_for(lambda: dead.tries > 1, "another try", 20)
        dead.status = 200
        wait_for(lambda: not notifier.undelivered(), "the other delivery", 20)
    assert dead.titles == alive.titles == ["adwatch: 1 urgent"]


def test_a_later_scan_sends_what_waited_to_a_corrected_address(adwatch, webhook, tmp_path):
    state, dead = tmp_path / "state", f"json://127.0.0.1:{free_port()}/{SECRET}"
    first = adwatch("scan", "-", "--state", state, stdin=MINOR, env={"ADWATCH_NOTIFY": dead})
    assert json.loads(first.stdout)["level"] == "urgent"
    assert "address 1 of ADWATCH_NOTIFY is not taking" in first.stderr and "not delivered yet: 1" in first.stderr
    assert SECRET not in first.stderr and files_holding(state, SECRET) == []
    hook = webhook()
    for _ in range(2):
        adwatch("scan", "-", "--state", state, stdin=MINOR, env={"ADWATCH_NOTIFY": hook.address})
    assert hook.titles == ["adwatch: 1 urgent"]


def test_a_scan_ends_though_an_address_never_answers(adwatch, webhook, tmp_path):
    (hook := webhook()).answering.clear()
    done = adwatch(
        "scan", "-", "--state", tmp_path / "state", stdin=MINOR, env={"ADWATCH_NOTIFY": f"{hook.address}?rto=900"}
    )
    assert "not delivered yet: 1" in done.stderr and "is not taking" not in done.stderr


def test_a_scan_without_a_store_fails_if_it_would_lose_a_notice(adwatch):
    dead = {"ADWATCH_NOTIFY": f"json://127.0.0.1:{free_port()}"}
    assert "could not be delivered: 1" in adwatch("scan", "-", stdin=MINOR, env=dead, status=1).stderr


def test_a_scan_sends_mail(adwatch):
    mails = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            mails.append(message_from_bytes(envelope.content))
            return "250 OK"

    server = Controller(Mailbox(), "127.0.0.1", free_port(), server_hostname="localhost")
    server.start()
    try:
        address = f"mailto://127.0.0.1:{server.port}?from=adwatch@example.org&to=desk@example.org"
        alert = json.loads(adwatch("scan", "-", stdin=MINOR, env={"ADWATCH_NOTIFY": address}).stdout)
    finally:
        server.stop()
    [mail] = mails
    body = b"".join(part.get_payload(decode=True) or b"" for part in mail.walk()).decode()
    assert "urgent" in mail["Subject"] and f"http://127.0.0.1:8765/clusters/{alert['cluster_id']}" in body


def test_an_address_that_cannot_be_read_is_named_by_its_place_only(capsys):
    with pytest.raises(AdwatchError, match="address 2") as error:
        NotifySettings.read({"ADWATCH_NOTIFY": f"json://127.0.0.1 nonsense://{SECRET}"})
    assert SECRET not in str(error.value) + capsys.readouterr().err
