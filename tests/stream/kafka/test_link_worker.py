import shutil
import sqlite3
import time
from contextlib import closing

import msgspec
import pytest

from adwatch.models.masking.key import Key
from adwatch.schemas.enriched import Place
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.enrich import Enricher
from adwatch.stream.kafka.link_worker import check_store
from adwatch.stream.monitor import Monitor
from adwatch.stream.records.reader import parse_ad
from adwatch.stream.store.audit import AuditLog
from adwatch.stream.store.store import Store
from benchmarks.deployment import wait_for
from benchmarks.feeds import generate
from tests.stream.desk.bench import files_holding, leave_scrap

FEED = list(generate(200))


def test_alerts_that_a_crash_left_in_the_outbox_are_sent_at_the_next_start(deployment):
    key = Key(deployment.environment["ADWATCH_KEY"])
    with Monitor(deployment.state, key=key) as monitor:
        unsent = monitor.link(Enricher(key).enrich(list(map(parse_ad, FEED))))
    assert unsent
    deployment.worker("link")
    wait_for(lambda: not deployment.stored("SELECT number FROM outbox"), "the outbox to empty")
    assert [alert["alert_id"] for alert in deployment.values(deployment.names.alerts)] == [a.alert_id for a in unsent]


def enriched(deployment, ads):
    return Enricher(Key(deployment.environment["ADWATCH_KEY"])).enrich(list(map(parse_ad, ads)))


def test_a_long_sweep_is_no_stall_and_leaves_no_scrap(deployment):
    ads = enriched(deployment, [{"text": "Marzipan by the harbour"}, *FEED[:30]])
    with Monitor(deployment.state, key=Key(deployment.environment["ADWATCH_KEY"])) as monitor:
        monitor.link(ads[:21])
        leave_scrap(monitor.store, "Marzipan by the harbour")
        monitor.store.db.execute("UPDATE ads SET arrived_at = arrived_at - 3 * 86400 WHERE number <= 10")
    deployment.produce(deployment.names.enriched, map(msgspec.json.encode, ads[21:]))
    # The sweep writes to the audit log, so this makes it last.
    AuditLog(deployment.state).close()
    with closing(sqlite3.connect(deployment.state / "audit.sqlite")) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        link = deployment.worker("link", "--keep-days", 2, "--stall-seconds", 5)
        wait_for(lambda: not deployment.stored("SELECT 1 FROM ads WHERE number = 1"), "the sweep to start")
        time.sleep(6)
        assert link.get("/health")[0] == 200
    wait_for(lambda: link.metrics()["ads_expired_total"] == 10, "the sweep to end")
    assert files_holding(deployment.state, "Marzipan") == []
    wait_for(lambda: deployment.committed("link") == 10, "the ads that waited")
    assert deployment.stored("SELECT id FROM ads ORDER BY number") == [ad["id"] for ad in FEED[9:30]]


def test_an_ad_that_breaks_linking_is_rejected_alone(deployment):
    ads = enriched(deployment, FEED[:6])
    ads[2].place = Place(2**70, "Nowhere", "US", 0, 0)
    deployment.produce(deployment.names.enriched, map(msgspec.json.encode, ads))
    deployment.worker("link")
    wait_for(lambda: deployment.committed("link") == 6, "the ads", 60)
    assert [(one["cause"], one["offset"]) for one in deployment.values(deployment.names.dead)] == [("failed", 2)]
    assert deployment.stored("SELECT id FROM ads ORDER BY number") == [ad.id for ad in ads if ad is not ads[2]]
    assert deployment.stored("SELECT value FROM meta WHERE name LIKE 'position %'") == [6]


def test_a_deleted_mistyped_or_foreign_store_is_refused_until_the_operator_starts_afresh(deployment):
    deployment.produce(deployment.names.enriched, map(msgspec.json.encode, enriched(deployment, FEED)))
    link = deployment.worker("link")
    wait_for(lambda: deployment.committed("link") == len(FEED), "a first start")
    check_store(deployment.brokers, deployment.state)
    shutil.rmtree(deployment.state)
    assert link.wait() == 1
    assert "deleted or replaced" in link.log

    again = deployment.worker("link")
    assert again.wait() == 1
    assert "holds no store" in again.log and "--start-afresh" in again.log
    assert not deployment.state.exists()
    Store(foreign := deployment.folder / "foreign", create=True).close()
    with pytest.raises(AdwatchError, match="has none of it"):
        check_store(deployment.brokers, foreign)
    deployment.brokers.admin.delete_groups([deployment.names.link_group])
    with pytest.raises(AdwatchError, match="holds no store"):
        check_store(deployment.brokers, deployment.state)

    deployment.worker("link", "--start-afresh")
    wait_for(lambda: deployment.committed("link") == len(FEED), "a new start")
    assert len(deployment.stored("SELECT id FROM ads")) == len(FEED)
