from adwatch.models.masking.key import Key
from adwatch.stream.enrich import Enricher
from adwatch.stream.monitor import Monitor
from adwatch.stream.records.reader import parse_ad
from adwatch.stream.store.store import Store
from benchmarks.deployment import json_lines, wait_for
from benchmarks.feeds import generate

FEED = list(generate(200))


def test_alerts_that_a_crash_left_in_the_outbox_are_sent_at_the_next_start(deployment):
    key = Key(deployment.environment["ADWATCH_KEY"])
    with Monitor(deployment.state, key=key) as monitor:
        unsent = monitor.link(Enricher(key).enrich(list(map(parse_ad, FEED))))
    assert unsent
    deployment.worker("link")
    wait_for(lambda: not deployment.stored("SELECT number FROM outbox"), "the outbox to empty")
    assert [alert["alert_id"] for alert in deployment.values(deployment.names.alerts)] == [a.alert_id for a in unsent]


def test_keep_days_removes_old_ads_at_the_start(deployment):
    deployment.run("scan", "-", "--state", deployment.state, stdin=json_lines(FEED[:30]))
    with Store(deployment.state) as store:
        store.db.execute("UPDATE ads SET arrived_at = arrived_at - 3 * 86400 WHERE number <= 10")
    link = deployment.worker("link", "--keep-days", 2)
    wait_for(lambda: link.metrics()["ads_expired_total"] == 10, "the sweep")
    assert deployment.stored("SELECT id FROM ads ORDER BY number") == [ad["id"] for ad in FEED[10:30]]
