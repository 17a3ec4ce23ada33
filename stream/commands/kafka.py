"""Commands that talk to Kafka. All read ADWATCH_BROKERS and the other variables of stream/settings.py."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from adwatch.stream.commands.feeds import DateOrder, Encoding, Fields, Images, KindOfHashes, chosen_columns, open_feed
from adwatch.stream.commands.groups import app, worker
from adwatch.stream.commands.options import Files, Models, OptionalState, Region, State

if TYPE_CHECKING:
    from adwatch.stream.kafka.brokers import Brokers


def _number(name: str, help: str, least: int = 1, most: int = 1_000_000) -> Any:
    variable = "ADWATCH_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", envvar=variable, min=least, max=most, metavar="N", help=help)


def _port(variable: str) -> Any:
    help = "The port for /metrics, /health and /ready. 0 takes any free one."
    return typer.Option("--metrics-port", envvar=variable, min=0, max=65535, metavar="N", help=help)


MetricsHost = Annotated[
    str, typer.Option("--metrics-host", envvar="ADWATCH_METRICS_HOST", help="The address that metrics are served on.")
]
StallSeconds = Annotated[int, _number("stall-seconds", "Exit after this long with work waiting and no progress.", 5)]
SessionSeconds = Annotated[int, _number("session-seconds", "How long Kafka waits for a worker that is gone.", 1, 600)]
MaxRejected = Annotated[int, _number("max-rejected", "Stop when rejected messages outnumber good ones by this.", 10)]
DrainRejected = Annotated[
    bool,
    typer.Option(
        "--drain-rejected", envvar="ADWATCH_DRAIN_REJECTED", help="Pass any number of rejected messages to ads.dead."
    ),
]
STALL_SECONDS, SESSION_SECONDS, MAX_REJECTED = 300, 10, 50


def _connect() -> AbstractContextManager["Brokers"]:
    from adwatch.stream.kafka.connection import connect
    from adwatch.stream.settings import KafkaSettings

    return connect(KafkaSettings.read())


@app.command()
def topics(
    partitions: Annotated[int | None, _number("partitions", "Of ads.raw: one for each enrich worker (1).")] = None,
    replication: Annotated[int | None, _number("replication", "Copies of each topic (one a broker, up to 3).")] = None,
    raw_hours: Annotated[int | None, _number("raw-hours", "How long ads.raw keeps an ad (72).")] = None,
    enriched_hours: Annotated[int | None, _number("enriched-hours", "The same for ads.enriched (336).")] = None,
    alerts_hours: Annotated[int | None, _number("alerts-hours", "The same for ads.alerts (720).")] = None,
    dead_hours: Annotated[int | None, _number("dead-hours", "The same for ads.dead (336).")] = None,
    late_hours: Annotated[int, _number("late-hours", "How long a message may outlast its retention.")] = 6,
) -> None:
    """Create the Kafka topics, or check them."""
    from adwatch.stream.kafka.topics import Wishes, set_up_topics
    from adwatch.stream.output import print_rows

    hours = {"raw": raw_hours, "enriched": enriched_hours, "alerts": alerts_hours, "dead": dead_hours}
    with _connect() as brokers:
        print_rows(set_up_topics(brokers, Wishes(partitions, replication, hours, late_hours)))


@app.command()
def ingest(
    files: Files,
    follow: Annotated[bool, typer.Option("--follow", help="Keep reading one JSON Lines file as it grows.")] = False,
    rate: Annotated[
        float | None,
        typer.Option("--rate", envvar="ADWATCH_RATE", min=0.001, metavar="N", help="Send at most N ads a second."),
    ] = None,
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
    images: Images = None,
    hash_kind: KindOfHashes = None,
) -> None:
    """Send ads to Kafka. Of their pictures, only hashes are sent."""
    from adwatch.stream.files.formats import check_encoding
    from adwatch.stream.files.pictures import Pictures
    from adwatch.stream.kafka.follow import check_followable, follow_lines
    from adwatch.stream.kafka.ingest import ingest, paced
    from adwatch.stream.output import print_message

    if follow and len(files) > 1:
        raise typer.BadParameter("--follow reads one file")
    # Standard input and pipes are read to their end in any case.
    growing = files[0] if follow and files[0] != Path("-") and files[0].is_file() else None
    if growing:
        check_followable(growing, check_encoding(encoding))
    with (
        open_feed([] if growing else files, date_order, fields, encoding, Pictures(images, hash_kind)) as feed,
        _connect() as brokers,
    ):
        ads = feed.from_lines(str(growing), follow_lines(growing)) if growing else iter(feed)
        sent, too_large = ingest(brokers, paced(ads, rate) if rate else ads)
        print_message(f"sent {sent:,} {'ad' if sent == 1 else 'ads'} to {brokers.settings.names.raw}")
        feed.rejected += too_large


@app.command()
def alerts(follow: Annotated[bool, typer.Option("--follow", help="Keep waiting for new alerts.")] = False) -> None:
    """Print the alerts in Kafka, from the oldest."""
    from adwatch.stream.briefs import print_alerts
    from adwatch.stream.kafka.subscribe import read_alerts

    with _connect() as brokers:
        for fetched in read_alerts(brokers, follow):
            print_alerts(fetched)


@worker.command("enrich")
def enrich_worker(
    state: OptionalState = None,
    models: Models = None,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    metrics_host: MetricsHost = "127.0.0.1",
    metrics_port: Annotated[int, _port("ADWATCH_ENRICH_METRICS_PORT")] = 9471,
    stall_seconds: StallSeconds = STALL_SECONDS,
    session_seconds: SessionSeconds = SESSION_SECONDS,
    max_rejected: MaxRejected = MAX_REJECTED,
    drain: DrainRejected = False,
) -> None:
    """Mask and analyse the ads in ads.raw, into ads.enriched. With --state, the key is checked against the store."""
    from adwatch.stream.enrich import Enricher
    from adwatch.stream.kafka.enrich_worker import EnrichWorker
    from adwatch.stream.kafka.process import worker_process
    from adwatch.stream.kafka.worker import WorkerOptions
    from adwatch.stream.keys import worker_key
    from adwatch.stream.records.columns import choose
    from adwatch.stream.records.reader import RecordReader
    from adwatch.stream.sealing import seal_to
    from adwatch.stream.store.store import Store

    reader = RecordReader(choose(chosen_columns(fields)), date_order)
    key = worker_key()
    if Store.exists(state):
        with Store(state) as store:
            store.check_key(key.fingerprint)
    options = WorkerOptions(metrics_host, metrics_port, stall_seconds, session_seconds, None if drain else max_rejected)
    with worker_process(), _connect() as brokers:
        EnrichWorker(brokers, Enricher(key, region, models, seal_to()), reader, options).run()


@worker.command("link")
def link_worker(
    state: State,
    models: Models = None,
    region: Region = "US",
    keep_days: Annotated[int | None, _number("keep-days", "Remove ads after this many days (never).")] = None,
    start_afresh: Annotated[
        bool,
        typer.Option(
            "--start-afresh", envvar="ADWATCH_START_AFRESH", help="Take a store that lacks what was read before."
        ),
    ] = False,
    metrics_host: MetricsHost = "127.0.0.1",
    metrics_port: Annotated[int, _port("ADWATCH_LINK_METRICS_PORT")] = 9472,
    stall_seconds: StallSeconds = STALL_SECONDS,
    session_seconds: SessionSeconds = SESSION_SECONDS,
    max_rejected: MaxRejected = MAX_REJECTED,
    drain: DrainRejected = False,
) -> None:
    """Link the ads in ads.enriched, and send alerts to ads.alerts. Run only one."""
    from adwatch.stream.kafka.link_worker import LinkWorker, check_store
    from adwatch.stream.kafka.positions import check_key
    from adwatch.stream.kafka.process import worker_process
    from adwatch.stream.kafka.worker import WorkerOptions
    from adwatch.stream.keys import worker_key
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.notifying import NotifySettings

    key, notify = worker_key(), NotifySettings.read()
    options = WorkerOptions(metrics_host, metrics_port, stall_seconds, session_seconds, None if drain else max_rejected)
    with worker_process(), _connect() as brokers:
        # Before the store is opened, since a new one keeps its first key for good.
        check_key(brokers, key.fingerprint)
        if not start_afresh:
            check_store(brokers, state)
        with Monitor(state, models=models, region=region, key=key) as monitor:
            LinkWorker(brokers, monitor, keep_days, options, notify).run()
