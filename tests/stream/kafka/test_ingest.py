import json
import signal

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.kafka.ingest import message_key
from adwatch.stream.records.decoding import decode_record
from adwatch.stream.records.reader import as_record, parse_ad
from benchmarks.deployment import json_lines, wait_for
from benchmarks.feeds import generate

ADS = list(generate(30))


def test_a_bad_record_is_reported_and_the_rest_are_sent_without_their_other_fields(deployment, tmp_path):
    (feed := tmp_path / "feed.csv").write_text("Ad ID,Description,Notes\n1,Dinner with Imogen,private\n2,,x\n3,Tea,y\n")
    ingest = deployment.start("ingest", feed)
    assert ingest.wait() == 3
    assert "line 3" in ingest.log
    assert deployment.values(deployment.names.raw) == [
        {"id": "1", "text": "Dinner with Imogen"},
        {"id": "3", "text": "Tea"},
    ]


def test_a_growing_file_is_followed(deployment, tmp_path):
    (feed := tmp_path / "feed.jsonl").write_text(json_lines(ADS[:2]))
    ingest = deployment.start("ingest", "--follow", feed)
    wait_for(lambda: deployment.end(deployment.names.raw) == 2, "the file's ads")
    with feed.open("a") as file:
        file.write(json_lines(ADS[2:3]))
    wait_for(lambda: deployment.end(deployment.names.raw) == 3, "the new ad")
    assert ingest.stop(signal.SIGINT) == 130
    assert "Traceback" not in ingest.log


def test_a_replay_keeps_to_its_rate(deployment):
    deployment.run("ingest", "-", "--rate", 10, stdin=json_lines(ADS))
    records = deployment.messages(deployment.names.raw)
    assert [json.loads(record.value)["id"] for record in records] == [ad["id"] for ad in ADS]
    # At the rate it takes 2.9 s, and the first may be late.
    assert records[-1].timestamp - records[0].timestamp > 1500


def test_an_ad_and_its_edits_have_one_key():
    assert message_key(Ad(id="7", text="Tea")) == message_key(Ad(id="7", text="Dinner")) != message_key(Ad(id="8"))


VALUES = st.text(max_size=12) | st.sampled_from(["12.0", "n/a", " 7 ", "a, b", "e\u0301\r\n"]) | st.integers(0, 10**12)


@given(
    st.fixed_dictionaries(
        {"text": st.text(min_size=1, max_size=30)},
        optional=dict.fromkeys(("id", "title", "city", "source", "phone", "email"), VALUES)
        | {"image_hashes": VALUES | st.lists(VALUES, max_size=3), "date": st.datetimes().map(str)},
    )
)
def test_a_worker_reads_the_very_ad_that_ingest_read(record):
    try:
        ad = parse_ad(record)
    except RejectedRecord:
        return
    assert parse_ad(decode_record(msgspec.json.encode(as_record(ad)))) == ad


def test_new_fields_reach_the_enriched_topic_from_a_file_and_from_another_producer(deployment, tmp_path):
    (feed := tmp_path / "feed.csv").write_text(
        "id,contenido,edad,país,enlace\n1,Hola,17,ES,https://ads.example.com/1\n"
    )
    deployment.run("ingest", feed)
    deployment.produce(deployment.names.raw, [json.dumps({"id": 2, "spiel": "Hi", "user_id": 7, "schema": 2}).encode()])
    deployment.start("worker", "enrich", "--field", "text=spiel", "--metrics-port", 0)
    wait_for(lambda: deployment.end(deployment.names.enriched) == 2, "both ads")
    first, second = sorted(deployment.values(deployment.names.enriched), key=lambda ad: ad["id"])
    assert (first["under_18"], first["country"], first["url"]) == (True, "ES", "https://ads.example.com/1")
    assert (second["text"], [found["type"] for found in second["identifiers"]]) == ("Hi", ["account"])
