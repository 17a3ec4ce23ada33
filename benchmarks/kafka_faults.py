"""Kills workers in mid-batch and restarts the broker under a feed, then compares the outcome with `adwatch scan`.

    python -m benchmarks.kafka_faults [--ads 50000] [--kills 20] [--restarts 2]

Half of the kills hit each worker. Three in four are SIGKILL and the rest SIGTERM. The broker is killed and stopped
in turn. One `adwatch ingest -` sends the whole feed, so it meets the broker's restarts too.
"""

import json
import random
import signal
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import typer

from benchmarks.deployment import Broker, Deployment, Process, clusters_in, json_lines
from benchmarks.feeds import generate

Ads = Sequence[Mapping[str, Any]]

KILLS = [
    (stage, how) for how in (signal.SIGKILL,) * 2 + (signal.SIGTERM, signal.SIGKILL) for stage in ("enrich", "link")
]
RESTARTS = [("broker", signal.SIGKILL), ("broker", signal.SIGTERM)]


class Fault(NamedTuple):
    victim: str
    how: signal.Signals


class Harm(NamedTuple):
    """How a run differs from an undisturbed one. All are 0 after a sound run."""

    ads_lost: int = 0
    ads_stored_twice: int = 0
    alerts_lost: int = 0
    alerts_unexpected: int = 0
    repeats_that_differ: int = 0
    clusters_that_differ: int = 0


def disturb(deployment: Deployment, ads: Ads, faults: Sequence[Fault]) -> int:
    """Runs the feed, with a fault in each equal share after the first. Returns how many met a batch in hand."""
    workers = {stage: deployment.worker(stage) for stage in ("enrich", "link")}
    ingest = deployment.start("ingest", "-")
    cuts = [len(ads) * number // (len(faults) + 1) for number in range(len(faults) + 2)]
    shares = [ads[start:end] for start, end in pairwise(cuts)]
    ingest.write(shares[0])
    deployment.drain(len(shares[0]))
    sent, mid_batch = len(shares[0]), 0
    with ThreadPoolExecutor(1) as writer:
        for (victim, how), share in zip(faults, shares[1:], strict=True):
            if victim == "broker":
                # A worker that starts while Kafka is down exits, and there is no supervisor here.
                workers["link"].ready()
            watched = workers.get(victim, workers["enrich"]).ready()
            writing = writer.submit(ingest.write, share)
            sent += len(share)
            mid_batch += wait_for_a_batch(deployment, watched, sent)
            if victim == "broker":
                deployment.broker.stop(how)
                deployment.broker.start()
            else:
                if watched.stop(how) != (0 if how == signal.SIGTERM else -how):
                    raise RuntimeError(f"the {victim} worker ended badly:\n{watched.log}")
                workers[victim] = deployment.worker(victim)
            writing.result()
    if ingest.wait():
        raise RuntimeError(f"ingest failed:\n{ingest.log}")
    deployment.drain(len(ads))
    for worker in workers.values():
        worker.stop()
    return mid_batch


def wait_for_a_batch(deployment: Deployment, worker: Process, sent: int) -> bool:
    """False if all that was sent has passed without the worker being seen at work."""
    while not deployment.is_drained(sent):
        for _ in range(100):
            if worker.has_batch_in_hand():
                return True
            time.sleep(0.005)
    return False


def harm_done(deployment: Deployment, ads: Ads, **variables: str) -> Harm:
    """Compares the store and the alerts topic with a scan of `ads`, whose ids are all different."""
    undisturbed = deployment.folder / "undisturbed"
    expected = {
        alert["alert_id"] for alert in deployment.run("scan", "-", "--state", undisturbed, stdin=json_lines(ads))
    }
    alerts = deployment.run("alerts", **variables)
    delivered = {alert["alert_id"]: alert for alert in alerts}
    stored = deployment.stored("SELECT id FROM ads")
    clusters = [set(map(repr, clusters_in(state))) for state in (undisturbed, deployment.state)]
    if not expected:
        raise RuntimeError("the feed gives no alert, so it would show no loss")
    return Harm(
        ads_lost=len({ad["id"] for ad in ads} - set(stored)),
        ads_stored_twice=len(stored) - len(set(stored)),
        alerts_lost=len(expected - set(delivered)),
        alerts_unexpected=len(set(delivered) - expected),
        repeats_that_differ=sum(alert != delivered[alert["alert_id"]] for alert in alerts),
        clusters_that_differ=len(clusters[0] ^ clusters[1]),
    )


def main(ads: int = 50_000, kills: int = 20, restarts: int = 2, seed: int = 0) -> None:
    feed = list(generate(ads, seed))
    faults = [Fault(*fault) for fault in (*islice(cycle(KILLS), kills), *islice(cycle(RESTARTS), restarts))]
    random.Random(seed).shuffle(faults)
    start = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(Path(folder, "kafka")) as broker,
        Deployment(broker, Path(folder)) as deployment,
    ):
        deployment.run("topics")
        mid_batch = disturb(deployment, feed, faults)
        harm = harm_done(deployment, feed)
        alerts = [alert["alert_id"] for alert in deployment.run("alerts")]
        report = {
            "ads": ads,
            "faults": len(faults),
            "faults_in_mid_batch": mid_batch,
            "ads_enriched_again": deployment.end(deployment.names.enriched) - ads,
            "clusters": len(clusters_in(deployment.state)),
            "alerts": len(set(alerts)),
            "alerts_repeated": len(alerts) - len(set(alerts)),
            **harm._asdict(),
            "seconds": round(time.monotonic() - start),
        }
    print(json.dumps(report, indent=2))
    raise typer.Exit(any(harm))


if __name__ == "__main__":
    typer.run(main)
