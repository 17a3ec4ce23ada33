import json
import time
from contextlib import closing
from types import SimpleNamespace

from kafka import KafkaProducer, TopicPartition

from adwatch.models.masking.key import Key
from adwatch.schemas.ad import MAX_CHARACTERS, Ad
from adwatch.stream.enrich import Enricher, enrich_each
from adwatch.stream.files.batches import BATCH_CHARACTERS
from adwatch.stream.kafka.positions import enrich_positions, resume
from adwatch.stream.metrics import EnrichMetrics
from benchmarks.deployment import wait_for


def test_an_ad_that_breaks_a_model_is_rejected_alone_and_not_quoted(caplog):
    enricher = Enricher(Key.random())

    def enrich(ads):
        for ad in ads:
            if ad.id == "5":
                raise ValueError(ad.text)
        return enricher.enrich(ads)

    rejected = {}
    ads = {n: Ad(id=str(n), text="Call 415-555-0187") for n in range(9)}
    enriched = enrich_each(SimpleNamespace(enrich=enrich), ads, rejected)
    assert [ad.id for ad in enriched.values()] == list("01234678")
    assert {index: rejection.cause for index, rejection in rejected.items()} == {5: "failed"}
    assert "ValueError" in caplog.text
    assert "555-0187" not in caplog.text + str(rejected[5])


def test_long_ads_reach_the_models_a_few_at_a_time():
    sizes = []

    def enrich(ads):
        sizes.append(sum(len(ad.text) for ad in ads))
        return ads

    ads = {n: Ad(id=str(n), text="🌹" * MAX_CHARACTERS) for n in range(500)}
    assert enrich_each(SimpleNamespace(enrich=enrich), ads, {}) == ads
    assert max(sizes) <= BATCH_CHARACTERS


def test_wild_timestamps_and_aborted_or_open_transactions_stop_nothing_and_add_nothing(deploy):
    any_time = {"message.timestamp.type": "CreateTime", "message.timestamp.after.max.ms": str(2**63 - 1)}
    with deploy(raw=any_time) as deployment:
        raw, enriched = deployment.names.raw, deployment.names.enriched
        worker = deployment.worker("enrich")

        def ad(id):
            return json.dumps({"id": id, "text": "Tea with Imogen"}).encode()

        deployment.produce(raw, [ad("microseconds")], timestamp_ms=time.time_ns() // 1000)
        deployment.produce(raw, [ad("greatest")], timestamp_ms=2**62)
        with closing(KafkaProducer(bootstrap_servers=deployment.broker.address, transactional_id=raw)) as producer:

            def begin(id):
                producer.begin_transaction()
                producer.send(raw, ad(id)).get(30)

            producer.init_transactions()
            begin("aborted")
            producer.abort_transaction()
            begin("committed")
            producer.commit_transaction()
            begin("open, then aborted")
            wait_for(lambda: deployment.committed("enrich") == 6, "all but the open transaction", 60)
            wait_for(lambda: worker.metrics()["consumer_lag"] == 0, "an open transaction not to count as lag", 10)
            producer.abort_transaction()
        wait_for(lambda: deployment.committed("enrich") == 8, "the last abort to be passed", 30)
        assert [ad["id"] for ad in deployment.values(enriched)] == ["microseconds", "greatest", "committed"]
        assert worker.metrics()["ads_missed_total"] == 0


def test_ads_that_were_deleted_unread_are_counted_after_the_groups_offsets_expired(deployment):
    names, admin = deployment.names, deployment.brokers.admin

    def missed_with_no_offsets(deleted):
        admin.delete_records({TopicPartition(names.raw, 0): deleted})
        metrics, raw = EnrichMetrics(), deployment.brokers.topic(names.raw)
        assert resume(deployment.brokers, raw, enrich_positions(deployment.brokers, {0}), metrics) == {0: deleted}
        return metrics.registry.get_sample_value("adwatch_ads_missed_total")

    deployment.produce(names.raw, [b'{"text": "Tea"}'] * 10)
    assert missed_with_no_offsets(0) == 0
    assert missed_with_no_offsets(2) == 2
    worker = deployment.worker("enrich")
    wait_for(lambda: deployment.committed("enrich") == 10, "the rest")
    assert worker.metrics()["ads_missed_total"] == 2
    assert "offsets 0 to 1 are deleted" in worker.log
    assert worker.stop() == 0

    admin.delete_groups([names.enrich_group])
    assert deployment.committed("enrich") == 0
    deployment.produce(names.raw, [b'{"text": "Tea"}'] * 10)
    assert [missed_with_no_offsets(deleted) for deleted in (5, 10, 17)] == [0, 0, 7]
