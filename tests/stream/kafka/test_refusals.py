"""What stops a worker, with nothing committed."""

import json

from benchmarks.deployment import json_lines, wait_for
from benchmarks.feeds import generate

ADS = list(generate(20))
OTHER_KEY = "another key, which is just as long as the first"


def test_a_newer_schema_stops_the_link_worker(deployment):
    newer = json.dumps({"schema": 2, "text": "Call 415-555-0187"}).encode()
    deployment.produce(deployment.names.enriched, [newer])
    worker = deployment.worker("link")
    assert worker.wait() == 1
    assert "[0] offset 0: a message has a newer schema" in worker.log
    assert "0187" not in worker.log
    assert deployment.committed("link") == 0
    assert deployment.end(deployment.names.dead) == 0


def test_a_mostly_rejected_feed_stops_the_worker_until_the_operator_lets_it_pass(deployment):
    feed = [b'{"blurb": "under the wrong name"}'] * 4 + [b'{"text": "Dinner company with Imogen"}']
    deployment.produce(deployment.names.raw, feed * 30)
    worker = deployment.worker("enrich")
    assert worker.wait() == 1
    assert "most messages are being rejected" in worker.log
    assert deployment.committed("enrich") == deployment.end(deployment.names.dead) == 0

    deployment.worker("enrich", "--drain-rejected")
    wait_for(lambda: deployment.end(deployment.names.enriched) == 30, "the good ads")
    assert deployment.end(deployment.names.dead) == 120
    wait_for(lambda: deployment.committed("enrich") == 150, "the commit", 30)


def test_a_worker_with_the_wrong_key_stops_before_it_consumes(deployment):
    link = deployment.worker("link").ready()
    deployment.run("ingest", "-", stdin=json_lines(ADS))
    elsewhere = str(deployment.folder / "elsewhere")
    workers = [
        deployment.worker("enrich", ADWATCH_KEY=OTHER_KEY),
        deployment.worker("enrich", ADWATCH_KEY=OTHER_KEY, ADWATCH_STATE=elsewhere),
        deployment.worker("link", ADWATCH_KEY=OTHER_KEY, ADWATCH_STATE=elsewhere),
    ]
    for worker in workers:
        assert worker.wait() == 1
        assert "fingerprint" in worker.log
    assert deployment.end(deployment.names.enriched) == deployment.committed("enrich") == 0
    assert not (deployment.folder / "elsewhere").exists()

    deployment.brokers.admin.delete_topics([deployment.names.enriched])
    assert link.wait() == 1
    assert "Run `adwatch topics`" in link.log


def test_a_worker_that_the_broker_refuses_stops_at_once(deployment):
    worker = deployment.worker("enrich", "--session-seconds", 1)
    assert worker.wait() == 1
    assert "can't join the consumer group" in worker.log
