"""The pipeline on files: demo, scan, enrich and embed."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.commands.feeds import DateOrder, Encoding, Fields, Images, KindOfHashes, open_feed
from adwatch.stream.commands.groups import app
from adwatch.stream.commands.options import Files, Models, OptionalState, Region

if TYPE_CHECKING:
    from adwatch.models.masking.key import Key
    from adwatch.schemas.alert import Alert
    from adwatch.stream.files.feed import Feed
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.notifying import NotifySettings
    from adwatch.stream.store.store import Store

DEMO_FEED = Path(__file__).parents[1] / "demo.jsonl"


@app.command()
def demo(models: Models = None) -> None:
    """Run a bundled fictional feed and show its alerts. Needs no broker."""
    import shlex
    import shutil

    from platformdirs import user_cache_path

    from adwatch.stream.keys import load_key
    from adwatch.stream.output import print_message

    state = user_cache_path("adwatch") / "demo"
    shutil.rmtree(state, ignore_errors=True)
    with open_feed([DEMO_FEED]) as feed:
        _scan(feed, state, load_key(create=True), "US", models)
    print_message(
        f"these ads are fictional. Open them in the analyst's page:  adwatch review --state {shlex.quote(str(state))}"
    )


@app.command()
def scan(
    files: Files,
    state: OptionalState = None,
    models: Models = None,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
    images: Images = None,
    hash_kind: KindOfHashes = None,
) -> None:
    """Run the whole pipeline and print alerts. With --state, later runs go on from earlier ones."""
    from adwatch.stream.files.pictures import Pictures
    from adwatch.stream.keys import load_key
    from adwatch.stream.notifying import NotifySettings
    from adwatch.stream.sealing import seal_to
    from adwatch.stream.store.store import Store

    notify = NotifySettings.read()
    with open_feed(files, date_order, fields, encoding, Pictures(images, hash_kind)) as feed:
        _scan(
            feed, state, load_key(create=not Store.exists(state)), region, models, seal_to() if state else None, notify
        )


def _scan(
    feed: "Feed",
    state: Path | None,
    key: "Key",
    region: str,
    models: Path | None,
    seal_to: str | None = None,
    notify: "NotifySettings | None" = None,
) -> None:
    """A pipe gets every alert as it comes. A terminal gets each cluster's latest, at the end, or after each batch
    of a feed that may never end."""
    from adwatch.stream.briefs import Standing
    from adwatch.stream.delivery import Delivery
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_message
    from adwatch.stream.runner import enriching

    standing = Standing()
    with (
        # Notices are sent by other threads, which can't open a store that has no folder.
        TemporaryDirectory() if notify and not state else nullcontext(state) as folder,
        enriching(feed, key, region, models, seal_to) as batches,
        Monitor(folder, models=models, region=region, key=key) as monitor,
        _notifying(notify, monitor, lasting=state is not None) if notify else nullcontext(),
    ):
        store = monitor.store
        delivery = Delivery(store.outbox, lasting=state is not None)
        # The empty batch loads the models, and lets out what an earlier run left unsent.
        for batch in chain([{}], batches):
            monitor.link_from(feed, batch)
            if not sys.stdout.isatty():
                standing.update(alerts := store.outbox.unsent())
                delivery.send(alerts)
            elif feed.total_bytes is None:
                standing.update(_show_unsent(store))
        if sys.stdout.isatty():
            standing.update(_show_unsent(store))
    levels = Counter(alert.level for alert in standing.ranked())
    print_message(
        f"ads read: {feed.accepted:,}. Clusters with a new alert: {levels['urgent']} urgent, {levels['lead']} lead,"
        f" {levels['notice']} notice"
    )


def _show_unsent(store: "Store") -> list["Alert"]:
    from adwatch.stream.briefs import Standing, print_alerts
    from adwatch.stream.clusters.alerts import up_to_date
    from adwatch.stream.clusters.reading import Clusters

    with store.snapshot():
        standing, clusters = Standing(), Clusters(store)
        standing.update(alerts := store.outbox.unsent())
        print_alerts(up_to_date(clusters, alert) or alert for alert in standing.ranked())
    store.outbox.mark_sent(alerts)
    return alerts


@contextmanager
def _notifying(settings: "NotifySettings", monitor: "Monitor", lasting: bool) -> Iterator[None]:
    from adwatch.stream.notifying import Notifier
    from adwatch.stream.output import print_message

    # It takes the linking lock, so that a second scan changes no address.
    monitor.link([])
    notifier = Notifier(settings, monitor.store, monitor.key, print_message)
    try:
        yield
    finally:
        notifier.finish()
        if (left := notifier.undelivered()) and lasting:
            print_message(f"notices that are not delivered yet: {left:,}. The next scan or link worker sends them")
    if left and not lasting:
        raise AdwatchError(f"notices that could not be delivered: {left:,}. With --state, they wait for the next scan")


@app.command()
def enrich(
    files: Files,
    models: Models = None,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
    images: Images = None,
) -> None:
    """Print each ad masked, with its names and review priority."""
    from adwatch.stream.enrich import without_vector
    from adwatch.stream.files.pictures import Pictures
    from adwatch.stream.keys import load_key
    from adwatch.stream.output import print_rows
    from adwatch.stream.runner import enriching

    with (
        open_feed(files, date_order, fields, encoding, Pictures(images)) as feed,
        enriching(feed, load_key(create=True), region, models) as batches,
    ):
        plain = (without_vector(ad) for batch in batches for ad in batch.values())
        print_rows(plain, columns=["id", "advertised", "priority", "reasons", "title", "text"])


@app.command()
def embed(
    files: Files,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT.npy", help="The NumPy file to write.")],
    models: Models = None,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write each ad's style vector, as one unit-length float32 row for each ad."""
    from adwatch.models.masking.key import Key
    from adwatch.models.masking.masker import Masker
    from adwatch.models.style.encoder import load_encoder
    from adwatch.models.words import Words
    from adwatch.stream.arrays import write_rows
    from adwatch.stream.files.batches import BATCH_ADS

    masker, encoder = Masker(Key.random(), region), load_encoder(models)
    with open_feed(files, date_order, fields, encoding) as feed:
        batches = (Words([ad.body for ad in masker.mask_all(batch)]) for batch in feed.batches(BATCH_ADS))
        write_rows(output, map(encoder.embed, batches), encoder.dimensions)
