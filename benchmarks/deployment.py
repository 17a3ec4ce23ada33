"""A real broker and real worker processes on loopback, for the Kafka benchmarks and tests."""

import json
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from adwatch.stream.clusters.listing import list_clusters
from adwatch.stream.kafka.brokers import Brokers, partitions_of, python_client_options
from adwatch.stream.settings import KafkaSettings
from adwatch.stream.store.store import Store

ROOT = Path(__file__).parents[1]
ADWATCH = [sys.executable, "-m", "adwatch"]
# Kafka's usual ten seconds would be most of each kill.
SESSION_SECONDS = 3

Found = TypeVar("Found")


def wait_for(condition: Callable[[], Found | None], what: str, seconds: float = 60, pause: float = 0.1) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(pause)
    return found


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def fetch(url: str) -> tuple[int, str]:
    """The status and the body. The status is 0 where nothing answers."""
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


def json_lines(records: Iterable[Mapping[str, Any]]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def clusters_in(state: Path) -> list[tuple]:
    """Each cluster's id, ads, people and level."""
    with Store(state) as store:
        return sorted((row["cluster_id"], row["ad_ids"], row["names"], row["level"]) for row in list_clusters(store))


class Broker:
    """scripts/kafka on a free port. `listeners` are further ones, by the name of their security protocol."""

    def __init__(self, folder: Path, listeners: Iterable[str] = (), settings: Iterable[str] = ()) -> None:
        self.folder = folder
        self.cluster_id = secrets.token_hex(11)[:21] + "A"
        protocols = ["PLAINTEXT", *listeners]
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in (*protocols, "CONTROLLER")}
        self.address = self.addresses["PLAINTEXT"]
        self.settings = [
            "listeners=" + ",".join(f"{name}://{address}" for name, address in self.addresses.items()),
            "listener.security.protocol.map=CONTROLLER:PLAINTEXT," + ",".join(f"{name}:{name}" for name in protocols),
            f"controller.quorum.voters=1@{self.addresses['CONTROLLER']}",
            f"group.min.session.timeout.ms={SESSION_SECONDS * 1000}",
            # A killed broker can't register again until its session has ended.
            "broker.session.timeout.ms=4000",
            "broker.heartbeat.interval.ms=500",
            *settings,
        ]

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop(signal.SIGKILL)

    def start(self) -> None:
        self.launch()
        self.wait_until_listening()

    def launch(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        options = ["--port", self.address.partition(":")[2], "--data", self.folder, "--cluster-id", self.cluster_id]
        with (self.folder / "broker.log").open("a") as log:
            self._process = subprocess.Popen([ROOT / "scripts/kafka", *options, *self.settings], stdout=log, stderr=log)

    def wait_until_listening(self) -> None:
        port, log = self.address.partition(":")[2], self.folder / "broker.log"

        def listens() -> bool:
            if self._process.poll() is not None:
                raise RuntimeError(f"the broker has stopped:\n{log.read_text()}")
            with suppress(OSError), socket.create_connection(("127.0.0.1", int(port))):
                return True
            return False

        wait_for(listens, "the broker", 300)

    def stop(self, how: signal.Signals) -> None:
        self._process.send_signal(how)
        self._process.wait()


class Process:
    """A running adwatch command, with its output in a file."""

    def __init__(self, arguments: Iterable[object], environment: Mapping[str, str], log: Path) -> None:
        self._log = log
        with log.open("w") as output:
            command = [*ADWATCH, *map(str, arguments)]
            self.popen = subprocess.Popen(
                command, env=environment, cwd=ROOT, stdin=subprocess.PIPE, stdout=output, stderr=output, text=True
            )

    @property
    def log(self) -> str:
        return self._log.read_text()

    def write(self, ads: Iterable[Mapping[str, Any]]) -> None:
        assert self.popen.stdin
        self.popen.stdin.write(json_lines(ads))
        self.popen.stdin.flush()

    def wait(self) -> int:
        """Ends the command's input, and returns its exit status."""
        self.popen.communicate(timeout=300)
        return self.popen.returncode

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.popen.send_signal(how)
        return self.wait()

    def get(self, path: str) -> tuple[int, str]:
        """Asks a worker's metrics server."""
        return fetch(f"http://{self.address}{path}")

    @property
    def address(self) -> str:
        def announced() -> re.Match | None:
            if self.popen.poll() is not None:
                raise RuntimeError(f"the worker has stopped:\n{self.log}")
            return re.search(r"metrics at http://(\S+)/metrics", self.log)

        return wait_for(announced, "a worker to start")[1]

    def ready(self) -> Self:
        wait_for(lambda: self.get("/ready")[0] == 200, "a worker to be ready")
        return self

    def metrics(self) -> dict[str, float]:
        """Each series, under a name such as `links_total phone`."""
        return {
            " ".join([sample.name.removeprefix("adwatch_"), *sample.labels.values()]): sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
        }

    def cpu_seconds(self) -> float:
        return self.metrics()["process_cpu_seconds_total"]

    def has_batch_in_hand(self) -> bool:
        now = self.metrics()
        return now.get("ads_in_total", 0) > now.get("ads_out_total", 0)


class Deployment:
    """Topics, a key and a state folder of its own on a broker. Leaving it kills what it started."""

    def __init__(self, broker: Broker, folder: Path, *others: Broker) -> None:
        self.broker = broker
        self.folder = folder
        self.state = folder / "state"
        self.processes: list[Process] = []
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("ADWATCH_")} | {
            "ADWATCH_BROKERS": ",".join(one.address for one in (broker, *others)),
            "ADWATCH_KEY": "a key for fictional ads, and for nothing else",
            "ADWATCH_TOPIC_PREFIX": f"t{secrets.token_hex(4)}",
            "ADWATCH_ENRICH_METRICS_PORT": "0",
            "ADWATCH_LINK_METRICS_PORT": "0",
            "ADWATCH_SESSION_SECONDS": str(SESSION_SECONDS),
        }
        self.settings = KafkaSettings.read(self.environment)
        self.names = self.settings.names

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        options = python_client_options(self.settings) | {"bootstrap_timeout_ms": 60_000}
        self.brokers = Brokers(self.settings, KafkaAdminClient(**options))
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self.processes:
            process.stop(signal.SIGKILL)
        self.brokers.admin.close()

    def start(self, *arguments: object, **variables: str) -> Process:
        log = self.folder / f"{len(self.processes)}-{'-'.join(map(str, arguments[:2])).partition('/')[0]}.log"
        self.processes.append(Process(arguments, self.environment | variables, log))
        return self.processes[-1]

    def worker(self, stage: str, *arguments: object, **variables: str) -> Process:
        return self.start("worker", stage, *arguments, **{"ADWATCH_STATE": str(self.state)} | variables)

    def run(self, *arguments: object, stdin: str = "", **variables: str) -> list[dict[str, Any]]:
        """The rows that a command prints. It must succeed."""
        command, environment = [*ADWATCH, *map(str, arguments)], self.environment | variables
        done = subprocess.run(command, env=environment, cwd=ROOT, input=stdin, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"adwatch {arguments[0]} ended with status {done.returncode}:\n{done.stderr}")
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def produce(self, topic: str, values: Iterable[bytes | None], **options: Any) -> None:
        """Sends messages as another program would."""
        with closing(KafkaProducer(bootstrap_servers=self.broker.address, linger_ms=100)) as producer:
            for future in [producer.send(topic, value, key=b"key", partition=0, **options) for value in values]:
                future.get(30)

    @contextmanager
    def subscriber(self, name: str) -> Iterator[KafkaConsumer]:
        options = python_client_options(self.settings) | {"auto_offset_reset": "earliest"}
        with closing(KafkaConsumer(**options)) as consumer:
            consumer.assign(list(partitions_of(self.brokers.topic(name))))
            yield consumer

    def messages(self, name: str) -> list[Any]:
        """All that a topic of one partition holds."""
        end, records = self.end(name), []
        with self.subscriber(name) as consumer:
            while len(records) < end:
                records += consumer.poll(1000).get(TopicPartition(name, 0), [])
        return records

    def values(self, name: str) -> list[dict[str, Any]]:
        return [json.loads(record.value) for record in self.messages(name)]

    def end(self, name: str) -> int:
        return sum(self.brokers.ends(self.brokers.topic(name)).values())

    def committed(self, stage: str) -> int:
        names = self.names
        group, name = {"enrich": (names.enrich_group, names.raw), "link": (names.link_group, names.enriched)}[stage]
        return sum(commit.offset for commit in self.brokers.committed(group, self.brokers.topic(name)).values())

    def stored(self, query: str) -> list[Any]:
        with Store(self.state) as store:
            return store.db.values(query)

    def is_drained(self, sent: int) -> bool:
        """Whether `sent` raw messages have been through both workers, and every alert is out."""
        return (
            self.committed("enrich") == sent
            and self.committed("link") == self.end(self.names.enriched)
            and not self.stored("SELECT number FROM outbox")
        )

    def drain(self, sent: int) -> None:
        try:
            wait_for(lambda: self.is_drained(sent), "the workers to catch up", 120 + sent / 200, 0.25)
        except TimeoutError as error:
            error.add_note("\n".join(process.log for process in self.processes))
            raise
