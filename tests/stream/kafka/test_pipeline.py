"""One feed with poison in it, through both workers, seen from every side."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlencode

import jsonschema
import pytest
import yaml

from adwatch.models.masking.key import Key
from adwatch.schemas.messages import schema_file
from adwatch.stream.desk.decisions import Analyst
from adwatch.stream.monitor import Monitor
from benchmarks.deployment import ROOT, Deployment, Process, clusters_in, fetch, free_port, json_lines, wait_for
from benchmarks.feeds import generate

CONTACTS = {
    "id": "4155550187",
    "title": "Call 415 555 0187",
    "text": "I'm Odile, 31. Write to odile.v@example.com, see https://example.com/odile-v or snap: odile_v31",
    "phone": "(415) 555-0188",
    "notes": "415-555-0189",
}
FEED = [*map(json.loads, (ROOT / "stream/demo.jsonl").read_text().splitlines()), CONTACTS, *generate(600, seed=1)]
POISON = [
    ("bad_json", b'{"text": "call 415-555-0190'),
    ("null", None),
    ("too_large", json.dumps({"text": "415-555-0191", "notes": "x" * 300_000}).encode()),
    ("too_long", json.dumps({"text": "415-555-0192 " * 2000}).encode()),
    ("not_an_object", b'"415-555-0193"'),
    ("bad_encoding", b'{"text": "\xff 415-555-0194"}'),
]
FOREIGN = b"415-555-0195, which another program sent to the wrong topic"
RAW_CONTACT = re.compile(rb"\b(?:\d{3}\D{0,2})?555\D?01\d\d\b|@example\.com|odile.v")


class Run(NamedTuple):
    deployment: Deployment
    enrich: Process
    link: Process
    scanned_alerts: list
    prometheus: str


@contextmanager
def prometheus(folder, enrich, link):
    """A real Prometheus on the shipped configuration, with these workers as its targets."""
    config = yaml.safe_load((ROOT / "docker/prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "250ms", "evaluation_interval": "1s"}
    config["scrape_configs"] = [
        {"job_name": job["job_name"], "static_configs": [{"targets": [worker.address]}]}
        for job, worker in zip(config["scrape_configs"], (enrich, link), strict=True)
    ]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    shutil.copy(ROOT / "docker/prometheus/rules.yml", folder)
    address = f"127.0.0.1:{free_port()}"
    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=metrics", f"--web.listen-address={address}"]
    server = subprocess.Popen(["prometheus", "--log.level=error", *options], cwd=folder)
    try:
        wait_for(lambda: len(query(address, "adwatch_ads_in_total")) == 2, "Prometheus to scrape both workers")
        yield address
    finally:
        server.kill()
        server.wait()


def query(address, expression):
    status, body = fetch(f"http://{address}/api/v1/query?{urlencode({'query': expression})}")
    assert status in (0, 200, 503), body
    return [float(series["value"][1]) for series in json.loads(body)["data"]["result"]] if status == 200 else []


@pytest.fixture(scope="module")
def run(deploy):
    with deploy() as deployment:
        enrich, link = deployment.worker("enrich"), deployment.worker("link")
        with prometheus(deployment.folder, enrich, link) as address:
            deployment.run("ingest", "-", stdin=json_lines(FEED[:300]))
            deployment.produce(deployment.names.raw, [value for _, value in POISON])
            deployment.produce(deployment.names.enriched, [FOREIGN])
            # The first half comes a second time.
            deployment.run("ingest", "-", stdin=json_lines(FEED))
            alerts = deployment.run("scan", "-", "--state", deployment.folder / "scanned", stdin=json_lines(FEED))
            deployment.drain(300 + len(POISON) + len(FEED))
            with Monitor(deployment.state, key=Key(deployment.environment["ADWATCH_KEY"])) as monitor:
                analyst = Analyst("ana", monitor.store, monitor.audit)
                verdicts = ("of_interest", "spam", "spam")
                for number, verdict in zip(monitor.store.clusters.alerted(), verdicts, strict=False):
                    analyst.give_verdict(number, verdict)
            wait_for(lambda: sum(query(address, "adwatch_reviewed_leads")) == 3, "the verdicts to be counted")
            yield Run(deployment, enrich, link, alerts, address)


def test_kafka_gives_the_clusters_that_scan_gives(run):
    clusters = clusters_in(run.deployment.state)
    assert len(clusters) > 20
    assert clusters == clusters_in(run.deployment.folder / "scanned")


def test_kafka_gives_the_alerts_that_scan_gives_keyed_by_cluster(run):
    def gist(alerts):
        return [[alert[field] for field in ("alert_id", "level", "people", "ad_ids", "links")] for alert in alerts]

    assert run.scanned_alerts
    assert gist(run.deployment.run("alerts")) == gist(run.scanned_alerts)
    keys = [record.key.decode() for record in run.deployment.messages(run.deployment.names.alerts)]
    assert keys == [alert["cluster_id"] for alert in run.scanned_alerts]


def test_poison_becomes_dead_letters_that_say_where_and_why(run):
    names = run.deployment.names
    letters = run.deployment.values(names.dead)
    raw = [(x["cause"], x["partition"], x["offset"], x["size"]) for x in letters if x["topic"] == names.raw]
    assert raw == [(cause, 0, 300 + n, len(value or b"")) for n, (cause, value) in enumerate(POISON)]
    assert [letter["cause"] for letter in letters if letter["topic"] == names.enriched] == ["bad_json"]


def test_no_raw_contact_is_in_a_later_topic_a_log_a_metric_or_the_store(run):
    def content(topic):
        # A vector is base64, in which any few letters turn up by chance.
        return b"\n".join(
            record.key + b" " + re.sub(rb'"vector":"[^"]*"', b"", record.value or b"")
            for record in run.deployment.messages(topic)
            if record.value != FOREIGN
        )

    names = run.deployment.names
    assert len(RAW_CONTACT.findall(content(names.raw))) > 100
    places = {topic: content(topic) for topic in (names.enriched, names.alerts, names.dead)}
    places |= {path: path.read_bytes() for path in run.deployment.state.iterdir() if path.is_file()}
    for worker in run.enrich, run.link:
        labels = re.sub(r" \S+$", "", worker.get("/metrics")[1], flags=re.MULTILINE)
        places[worker] = (worker.log + labels).encode()
    assert {place: found for place, data in places.items() if (found := RAW_CONTACT.findall(data))} == {}


@pytest.mark.parametrize(
    ("schema", "topic"), [("ad", "raw"), ("enriched", "enriched"), ("alert", "alerts"), ("dead_letter", "dead")]
)
def test_real_messages_fit_their_json_schemas(run, schema, topic):
    validator = jsonschema.Draft202012Validator(json.loads(schema_file(schema).read_text()))
    records = run.deployment.messages(getattr(run.deployment.names, topic))[:100]
    messages = [json.loads(record.value) for record in records if record.key != b"key"]
    assert messages
    for message in messages:
        validator.validate(message)


def test_the_subscriber_in_the_docs_prints_each_alert(run):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/messages.md").read_text(), re.DOTALL)
    assert len(code.splitlines()) <= 10
    code = code.replace("127.0.0.1:9092", run.deployment.broker.address)
    code = code.replace("ads.alerts", run.deployment.names.alerts)
    with subprocess.Popen([sys.executable, "-u", "-c", code], stdout=subprocess.PIPE, text=True) as subscriber:
        lines = [subscriber.stdout.readline() for _ in run.scanned_alerts]
        subscriber.kill()
    assert all(alert["cluster_id"] in line for alert, line in zip(run.scanned_alerts, lines, strict=True))


def test_metrics_count_what_happened(run):
    wait_for(lambda: run.link.metrics()["stored_ads"] == len(FEED), "the store to be measured")
    enrich, link = run.enrich.metrics(), run.link.metrics()
    assert enrich["ads_in_total"] == 300 + len(POISON) + len(FEED)
    assert enrich["ads_out_total"] == link["ads_out_total"] == 300 + len(FEED)
    assert all(enrich[f"ads_rejected_total {cause}"] == 1 for cause, _ in POISON)
    assert 0 < enrich["ads_with_contact_total"] < enrich["ads_out_total"]
    assert 0 < enrich["ads_with_name_total"] <= enrich["ads_out_total"]
    assert link["alerts_total lead"] == sum(alert["level"] == "lead" for alert in run.scanned_alerts)
    assert link["alert_latency_seconds_count"] == len(run.scanned_alerts)
    assert link["largest_cluster"] == max(len(ads) for _, ads, _, _ in clusters_in(run.deployment.state))
    assert link["links_total phone"] > 0
    assert [link[f"reviewed_leads {verdict}"] for verdict in ("of_interest", "not_of_interest", "spam")] == [1, 0, 2]
    for label in "language", "source":
        assert sum(count for name, count in enrich.items() if f"by_{label}" in name) == enrich["ads_out_total"]


def test_workers_listen_on_loopback_and_are_healthy_and_ready(run):
    for worker in run.enrich, run.link:
        assert worker.address.startswith("127.0.0.1:")
        assert [worker.get(path)[0] for path in ("/health", "/ready", "/other")] == [200, 200, 404]


def test_every_panel_of_the_dashboard_has_data(run):
    panels = json.loads((ROOT / "docker/grafana/dashboard.json").read_text())["panels"]
    assert len(panels) > 10
    for target in (target for panel in panels for target in panel["targets"]):
        values = query(run.prometheus, re.sub(r"\$__rate_interval|\$__range", "10m", target["expr"]))
        assert values and all(value == value for value in values), target["expr"]


def test_the_rules_use_only_metrics_that_workers_report(run):
    names = set(re.findall(r"adwatch_\w+", (ROOT / "docker/prometheus/rules.yml").read_text()))
    assert len(names) > 5
    assert [name for name in names if not query(run.prometheus, name)] == []
