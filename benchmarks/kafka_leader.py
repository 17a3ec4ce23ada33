"""Kills partitions' leaders in mid-stream on three brokers with ACLs, then compares the outcome with `adwatch scan`.

    python -m benchmarks.kafka_leader [--ads 9000]

The leaders of the raw and the enriched topic are killed in turn, each while a worker has a batch in hand. Each stays
down until its share of the feed is through. Every command has only the rights that docs/kafka.md lists. No worker is
restarted, so one that exits fails the run.
"""

import json
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import typer

from benchmarks.deployment import Broker, Deployment, wait_for
from benchmarks.feeds import generate
from benchmarks.kafka_faults import harm_done, wait_for_a_batch
from benchmarks.kafka_rights import AUTHORIZER, COMMANDS, grant_documented_rights, login_of, plain_logins

LISTENER = "SASL_PLAINTEXT"


def three_brokers(folder: Path) -> dict[int, Broker]:
    """By node id. Brokers and the benchmark itself use the listener with no login, as a super user."""
    nodes = {node: Broker(folder / f"kafka-{node}", [LISTENER]) for node in (1, 2, 3)}
    voters = ",".join(f"{node}@{broker.addresses['CONTROLLER']}" for node, broker in nodes.items())
    for node, broker in nodes.items():
        broker.cluster_id = nodes[1].cluster_id
        broker.settings += [
            f"node.id={node}",
            f"controller.quorum.voters={voters}",
            "offsets.topic.replication.factor=3",
            # A killed broker's data then lasts only through its replicas.
            f"log.flush.interval.messages={2**63 - 1}",
            AUTHORIZER,
            "super.users=User:ANONYMOUS",
            "sasl.enabled.mechanisms=PLAIN",
            f"listener.name.{LISTENER.lower()}.plain.sasl.jaas.config={plain_logins()}",
        ]
    return nodes


def main(ads: int = 9000, seed: int = 0) -> None:
    feed, start = list(generate(ads, seed)), time.monotonic()
    first, *shares = (feed[ads * third // 3 : ads * (third + 1) // 3] for third in range(3))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        nodes = three_brokers(folder)
        for broker in nodes.values():
            broker.launch()
            stack.callback(broker.stop, signal.SIGKILL)
        for broker in nodes.values():
            broker.wait_until_listening()
        deployment = stack.enter_context(Deployment(nodes[1], folder, nodes[2], nodes[3]))
        ask, admin, names = deployment.brokers.ask, deployment.brokers.admin, deployment.names
        wait_for(lambda: len(ask(admin.describe_cluster)["brokers"]) == 3, "all three brokers")
        grant_documented_rights(deployment)
        logins = {one: login_of(one, *(broker.addresses[LISTENER] for broker in nodes.values())) for one in COMMANDS}
        copies = {row["replication"] for row in deployment.run("topics", **logins["topics"])}
        workers = {stage: deployment.worker(stage, **logins[stage]) for stage in ("enrich", "link")}
        ingest = deployment.start("ingest", "-", **logins["ingest"])
        ingest.write(first)
        deployment.drain(sent := len(first))

        def partition(topic: str) -> dict:
            return ask(admin.describe_topics, [topic])[0]["partitions"][0]

        def in_step() -> bool:
            return all(len(partition(topic)["isr_nodes"]) == 3 for topic in (*names[:4], "__consumer_offsets"))

        mid_batch, seconds_to_drain = 0, []
        writer = stack.enter_context(ThreadPoolExecutor(1))
        for topic, share in zip((names.raw, names.enriched), shares, strict=True):
            wait_for(in_step, "three copies of every topic")
            leader = nodes[partition(topic)["leader_id"]]
            writing = writer.submit(ingest.write, share)
            mid_batch += wait_for_a_batch(deployment, workers["enrich"], sent := sent + len(share))
            leader.stop(signal.SIGKILL)
            killed_at = time.monotonic()
            deployment.drain(sent)
            writing.result()
            seconds_to_drain.append(round(time.monotonic() - killed_at))
            leader.start()
        statuses = [ingest.wait(), *(worker.stop() for worker in workers.values())]
        harm = harm_done(deployment, feed, **logins["alerts"])
        report = {
            "ads": ads,
            "copies": sorted(copies),
            "leaders_killed": len(shares),
            "kills_in_mid_batch": mid_batch,
            "seconds_from_kill_to_caught_up": seconds_to_drain,
            "alerts": deployment.end(names.alerts),
            "exit_statuses": statuses,
            **harm._asdict(),
            "seconds": round(time.monotonic() - start),
        }
    print(json.dumps(report, indent=2))
    raise typer.Exit(any(harm) or any(statuses))


if __name__ == "__main__":
    typer.run(main)
