import pytest
from kafka import TopicPartition

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka import topics
from adwatch.stream.kafka.positions import resume
from adwatch.stream.kafka.topics import RETENTION_HOURS, Wishes, set_up_topics
from adwatch.stream.metrics import EnrichMetrics
from benchmarks.deployment import Deployment, wait_for


def set_up(deployment, partitions=None, replication=None, **hours):
    return list(
        set_up_topics(deployment.brokers, Wishes(partitions, replication, dict.fromkeys(RETENTION_HOURS) | hours))
    )


def test_topics_are_made_under_the_prefix_with_bounded_retention(broker, tmp_path):
    with Deployment(broker, tmp_path) as deployment:
        ingest = deployment.start("ingest", "-")
        assert ingest.wait() == 1
        assert "Run `adwatch topics` first" in ingest.log
        rows = deployment.run("topics", "--dead-hours", 5)
    prefix = deployment.environment["ADWATCH_TOPIC_PREFIX"]
    assert [(row["topic"], row["partitions"], row["retention_hours"], row["status"]) for row in rows] == [
        (f"{prefix}.ads.raw", 1, 72, "created"),
        (f"{prefix}.ads.enriched", 1, 336, "created"),
        (f"{prefix}.ads.alerts", 1, 720, "created"),
        (f"{prefix}.ads.dead", 1, 5, "created"),
    ]


def test_topics_change_only_in_what_is_asked_for(deployment):
    assert [row["status"] for row in set_up(deployment, partitions=3, raw=12)] == ["changed", "ok", "ok", "ok"]
    expected = {"topic": deployment.names.raw, "partitions": 3, "replication": 1, "retention_hours": 12, "status": "ok"}
    wait_for(lambda: set_up(deployment)[0] == expected, "the change to show", 20)
    with pytest.raises(AdwatchError, match="can't remove one"):
        set_up(deployment, partitions=2)
    with pytest.raises(AdwatchError, match="has replication 1, not 2"):
        set_up(deployment, replication=2)


@pytest.mark.parametrize(
    ("partitions", "configs", "message"),
    [
        (2, {}, "needs one order"),
        (1, {"retention.ms": "-1"}, "for ever"),
        (1, {"cleanup.policy": "compact"}, "compact"),
        (1, {"retention.ms": "259200000"}, "168 hours past its retention"),
        (1, {"segment.ms": "3600000", "retention.bytes": "1000000"}, "before their time"),
    ],
)
def test_an_unsafe_topic_is_refused(broker, tmp_path, partitions, configs, message):
    with Deployment(broker, tmp_path) as deployment:
        topic = {"num_partitions": partitions, "replication_factor": 1, "configs": configs}
        deployment.brokers.admin.create_topics({deployment.names.enriched: topic}, wait_for_metadata=True)
        with pytest.raises(AdwatchError, match=message):
            set_up(deployment)


def test_long_segments_can_be_shortened_or_accepted(broker, tmp_path, capsys):
    with Deployment(broker, tmp_path) as deployment:
        topic = {"num_partitions": 1, "replication_factor": 1, "configs": {"retention.ms": "259200000"}}
        deployment.brokers.admin.create_topics({deployment.names.raw: topic}, wait_for_metadata=True)
        with pytest.raises(AdwatchError, match=r"--raw-hours 72.*--late-hours 168"):
            set_up(deployment)
        assert "LogAppendTime" in capsys.readouterr().err
        assert {row["status"] for row in deployment.run("topics", "--late-hours", 168)} == {"ok"}
        assert set_up(deployment, raw=72)[0]["status"] == "changed"


def test_a_setting_that_the_broker_refuses_is_left_out_and_the_outcome_is_checked(broker, tmp_path, monkeypatch):
    # This broker has no policy, so it is given a value that it refuses as invalid.
    monkeypatch.setattr(topics, "_retention", lambda hours, wishes: {"retention.ms": "7200000", "segment.ms": "0"})
    with Deployment(broker, tmp_path) as deployment:
        with pytest.raises(AdwatchError, match="--late-hours 168"):
            set_up(deployment)
        deployment.produce(deployment.names.dead, [b"{}"])
        [record] = deployment.messages(deployment.names.dead)
        assert record.timestamp_type == 1, "the other settings still apply"


def test_more_copies_than_brokers_are_refused(broker, tmp_path):
    with Deployment(broker, tmp_path) as deployment, pytest.raises(AdwatchError, match=r"(?i)replication"):
        set_up(deployment, replication=3)


def test_a_position_outside_the_topic_moves_to_its_start_and_a_gap_is_counted(deployment):
    deployment.produce(deployment.names.raw, [b"{}"] * 10)
    topic, metrics = deployment.brokers.topic(deployment.names.raw), EnrichMetrics()
    deployment.brokers.admin.delete_records({TopicPartition(topic.name, 0): 4})
    moved = [resume(deployment.brokers, topic, {0: saved}, metrics)[0] for saved in (1, 7, 10, 11)]
    assert moved == [4, 7, 10, 4]
    assert metrics.registry.get_sample_value("adwatch_ads_missed_total") == 3
