"""Times each alert from the ad that caused it, through real Kafka, at a steady rate.

    python -m benchmarks.kafka_latency [--rate 100] [--seconds 120] [--stored 20000]

The clock starts when an ad is due on the standard input of `adwatch ingest`, and stops when a subscriber has the alert.
Which ad causes which alert is found beforehand, by linking the same feed one ad at a time.
"""

import json
import os
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import typer

from adwatch.models.masking.key import Key
from adwatch.stream.enrich import Enricher
from adwatch.stream.files.batches import BATCH_ADS
from adwatch.stream.monitor import Monitor
from adwatch.stream.records.reader import parse_ad
from benchmarks.deployment import Broker, Deployment, Process, json_lines
from benchmarks.feeds import generate

PATIENCE_SECONDS = 60


def causes(key: Key, earlier: Sequence[dict], timed: Sequence[dict]) -> dict[str, int]:
    """For each alert that the timed ads cause, the number of the ad."""
    enricher = Enricher(key)
    with Monitor(key=key) as monitor:
        for start in range(0, len(earlier), BATCH_ADS):
            monitor.link(enricher.enrich(list(map(parse_ad, earlier[start : start + BATCH_ADS]))))
        ads = enricher.enrich(list(map(parse_ad, timed)))
        return {alert.alert_id: number for number, ad in enumerate(ads) for alert in monitor.link([ad])}


def send(ingest: Process, ads: Sequence[dict], due: Sequence[float]) -> None:
    for ad, moment in zip(ads, due, strict=True):
        time.sleep(max(0, moment - time.monotonic()))
        ingest.write([ad])


def main(rate: float = 100, seconds: int = 120, stored: int = 20_000, seed: int = 0) -> None:
    feed = list(generate(1 + stored + int(rate * seconds), seed))
    earlier, timed = feed[: 1 + stored], feed[1 + stored :]
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(Path(folder, "kafka")) as broker,
        Deployment(broker, Path(folder)) as deployment,
    ):
        cause_of = causes(Key(deployment.environment["ADWATCH_KEY"]), earlier, timed)
        deployment.run("topics")
        deployment.run("scan", "-", "--state", deployment.state, stdin=json_lines(earlier[:-1]))
        workers = [deployment.worker("enrich"), deployment.worker("link")]
        ingest = deployment.start("ingest", "-")
        # One ad first, which shows that every process has started.
        ingest.write(earlier[-1:])
        deployment.drain(1)
        arrived: dict[str, float] = {}
        with deployment.subscriber(deployment.names.alerts) as subscriber, ThreadPoolExecutor(1) as sender:
            subscriber.poll(1000)
            before = [worker.cpu_seconds() for worker in workers]
            due = (time.monotonic() + np.arange(len(timed)) / rate).tolist()
            sending = sender.submit(send, ingest, timed, due)
            while cause_of.keys() - arrived.keys() and time.monotonic() < due[-1] + PATIENCE_SECONDS:
                for records in subscriber.poll(1000).values():
                    for record in records:
                        arrived.setdefault(json.loads(record.value)["alert_id"], time.monotonic())
            sending.result()
        cores = [(worker.cpu_seconds() - start) / seconds for worker, start in zip(workers, before, strict=True)]
    delays = np.array([arrived.get(alert, np.inf) - due[number] for alert, number in cause_of.items()])
    median, high, worst = np.quantile(delays, [0.5, 0.99, 1], method="higher").round(3).tolist()
    report = {
        "ads_a_second": rate,
        "ads": len(timed),
        "ads_stored_before": stored,
        "alerts": len(delays),
        "share_within_1_s": round(float(np.mean(delays <= 1)), 4),
        "seconds": {"median": median, "99th_percentile": high, "worst": worst},
        "share_of_a_core": {"enrich": round(cores[0], 3), "link": round(cores[1], 3)},
        "load_average": round(os.getloadavg()[0], 1),
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    typer.run(main)
