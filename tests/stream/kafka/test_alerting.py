"""Watches, notices and sealed originals, through both workers."""

import re

from pyrage.x25519 import Identity

from adwatch.stream.kafka.positions import POSITION_HEADER
from benchmarks.deployment import json_lines, wait_for
from tests.stream.desk.bench import ONE, files_holding
from tests.stream.endpoints import SECRET

RECORDS = [
    {"id": "a", "description": f"Odile by the docks, on {ONE}", "colour": "ochre"},
    # Near the limit on a record, so that the ad and its original together are well over it.
    {"id": "b", "description": f"Call {ONE}. " + "évening " * 2400, "markup": "x" * 190_000},
    {"id": "c", "description": f"Wren, on {ONE}", "views": 7},
]


def test_originals_are_sealed_whole_and_no_later_topic_holds_a_contact(deployment, tmp_path):
    (tmp_path / "identity").write_text(str(identity := Identity.generate()))
    sealing = {"ADWATCH_SEAL_TO": str(identity.to_public())}
    deployment.worker("enrich", **sealing)
    deployment.worker("link")
    deployment.run("ingest", "-", stdin=json_lines(RECORDS[:2]), **sealing)
    deployment.produce(deployment.names.raw, [json_lines(RECORDS[2:]).encode()])
    deployment.drain(3)
    asked = ("--state", deployment.state, "--identity", tmp_path / "identity", "--reason", "a test")
    assert [row["record"] for row in deployment.run("reveal", "a", *asked)] == RECORDS
    names = deployment.names
    later = [message for name in (names.enriched, names.alerts, names.dead) for message in deployment.messages(name)]
    assert len(later) >= 3 and not any(re.search(rb"555-0101|ochre", one.value) for one in later)
    assert {name for one in later for name, _ in one.headers} == {POSITION_HEADER}
    assert files_holding(deployment.state, "555-0101", "ochre") == []


def test_a_notice_of_a_new_watch_outlasts_a_dead_address_and_a_restart(deployment, webhook):
    (hook := webhook()).status = 503
    deployment.worker("enrich")
    link = deployment.worker("link", ADWATCH_NOTIFY=hook.address).ready()
    deployment.run("watch", "add", ONE, "--state", deployment.state)
    deployment.run("ingest", "-", stdin=json_lines(RECORDS[:1]))
    wait_for(lambda: link.metrics()["undelivered_notices"] == 1, "the gauge")
    assert [alert["change"] for alert in deployment.values(deployment.names.alerts)] == ["watch"]
    link.stop()
    assert "is not taking notices" in link.log and SECRET not in link.log
    hook.status = 200
    deployment.worker("link", ADWATCH_NOTIFY=hook.address)
    wait_for(lambda: not deployment.stored("SELECT 1 FROM notices"), "the delivery")
    assert hook.titles == ["adwatch: 1 watched"]
