import resource
import signal
import sqlite3
from contextlib import closing

import pytest

from benchmarks.deployment import json_lines, wait_for
from benchmarks.feeds import generate
from benchmarks.kafka_faults import Fault, Harm, disturb, harm_done

FEED = list(generate(1800, seed=2))


def test_kills_in_mid_batch_and_a_broker_restart_do_no_harm(deployment):
    faults = [Fault(stage, how) for how in (signal.SIGKILL, signal.SIGTERM) for stage in ("enrich", "link")]
    mid_batch = disturb(deployment, FEED, [*faults, Fault("broker", signal.SIGKILL)])
    assert harm_done(deployment, FEED) == Harm()
    assert mid_batch >= 3


def test_rebalances_between_two_enrich_workers_do_no_harm(deploy):
    with deploy(partitions=2) as deployment:
        first, link = deployment.worker("enrich"), deployment.worker("link")
        first.ready()
        ingest, second = deployment.start("ingest", "-"), deployment.worker("enrich")
        # Ads flow all the while that the second worker joins, and the first is killed with some in hand.
        sent = 0

        def flow_until(condition):
            nonlocal sent
            ingest.write(FEED[sent : sent + 2])
            sent += 2
            return condition()

        wait_for(lambda: flow_until(lambda: "metrics at" in second.log and second.metrics()["ads_out_total"]), "ads")
        ingest.write(FEED[sent:])
        wait_for(lambda: first.has_batch_in_hand() or second.has_batch_in_hand(), "a batch", pause=0.005)
        assert first.metrics()["ads_out_total"]
        first.stop(signal.SIGKILL)
        assert ingest.wait() == 0
        deployment.drain(len(FEED))
        assert link.stop() == 0
        by_id = {ad["id"]: ad for ad in FEED}
        order = dict.fromkeys(ad["id"] for ad in deployment.values(deployment.names.enriched))
        assert order.keys() == by_id.keys()
        assert harm_done(deployment, [by_id[id] for id in order]) == Harm()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limits another process's files, as only Linux can")
def test_a_full_disk_and_then_an_older_backup_do_no_harm(deployment):
    feed = FEED[:900]
    deployment.worker("enrich")
    link = deployment.worker("link")
    deployment.run("ingest", "-", stdin=json_lines(feed[:300]))
    deployment.drain(300)
    backup = deployment.folder / "backup"
    deployment.run("backup", backup, "--state", deployment.state)

    resource.prlimit(link.popen.pid, resource.RLIMIT_FSIZE, (8192, 8192))
    deployment.run("ingest", "-", stdin=json_lines(feed[300:]))
    assert link.wait() == 1
    assert "can't be written" in link.log
    assert deployment.committed("link") == 300
    link = deployment.worker("link")
    deployment.drain(900)
    link.stop(signal.SIGKILL)
    assert len(deployment.stored("SELECT id FROM ads")) == 900
    alerts = deployment.end(deployment.names.alerts)

    deployment.run("restore", backup, "--state", deployment.state)
    assert len(deployment.stored("SELECT id FROM ads")) == 300
    link = deployment.worker("link")
    wait_for(lambda: link.metrics()["ads_out_total"] == 600, "the ads since the backup")
    assert link.stop() == 0
    assert deployment.end(deployment.names.alerts) > alerts
    assert harm_done(deployment, feed) == Harm()


def test_a_second_link_worker_refuses_and_a_stalled_one_exits(deployment):
    link = deployment.worker("link", "--stall-seconds", 8).ready()
    deployment.worker("enrich")
    same_store = deployment.worker("link")
    other_store = deployment.worker("link", "--state", deployment.folder / "other")
    for second in same_store, other_store:
        assert second.wait() == 1
        assert "another link worker" in second.log
    deployment.run("ingest", "-", stdin=json_lines(FEED[:10]))
    deployment.drain(10)

    with closing(sqlite3.connect(deployment.state / "store.sqlite", 60)) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        deployment.run("ingest", "-", stdin=json_lines(FEED[10:20]))
        wait_for(lambda: link.get("/health")[0] == 503, "the health check to fail")
        assert link.wait() == 1
    assert "no progress for 8 seconds, and 10 messages are waiting" in link.log
    assert deployment.committed("link") == 10
