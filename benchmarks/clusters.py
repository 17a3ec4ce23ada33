"""What an ad costs the linker as it joins a huge cluster, and as it joins one of fifty in the same store.

    python -m benchmarks.clusters [--ads N] [--state DIR]

All texts differ, and the tagger takes some of their invented words for names, so the huge cluster has as many names as
one can. A folder given by --state is filled on the first run and copied for later ones.
"""

import random
import shutil
import time
from collections.abc import Iterable, Iterator
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from adwatch.models.masking.key import Key
from adwatch.schemas.ad import Ad
from adwatch.stream.enrich import Enricher
from adwatch.stream.monitor import Monitor
from adwatch.stream.output import print_rows
from adwatch.stream.store.store import Store
from adwatch.stream.threads import one_thread
from benchmarks.feeds import Language, Vendor
from benchmarks.timing import KEY

SMALL_ADS = 50
SMALL_CLUSTERS = 200
# Each way of adding is timed on so many small clusters that no other has touched, and on as many ads for the huge one.
TIMED_CLUSTERS = 50
ADDED_ADS = 20

_ids = count()


def vendors() -> list[Vendor]:
    """The first has the huge cluster. Each always gives its contact."""
    language = Language()
    made = [Vendor(number, language, random.Random(number), people=12) for number in range(SMALL_CLUSTERS + 1)]
    for vendor in made:
        vendor.contact_share, vendor.footer = 1.0, ""
    return made


def ads_by(posters: Iterable[Vendor], reposts: bool = False) -> Iterator[Ad]:
    for vendor in posters:
        ad = vendor.latest if reposts else vendor.write()
        yield Ad(id=str(next(_ids)), title=ad["title"], text=ad["text"], city=ad["city"])


def cost(monitor: Monitor, enricher: Enricher, ads: list[Ad], batch: int) -> int:
    """CPU microseconds an ad, with the commits, reviews and alerts that they bring."""
    enriched, start = enricher.enrich(ads), time.process_time()
    for first in range(0, len(ads), batch):
        monitor.link(enriched[first : first + batch])
    return round(1e6 * (time.process_time() - start) / len(ads))


def compare(monitor: Monitor, huge: Vendor, small: list[Vendor]) -> Iterator[dict[str, object]]:
    enricher = Enricher(monitor.key)
    monitor.link([])
    for at, (reposts, batch) in enumerate(product((True, False), (ADDED_ADS, 1))):
        posters = [one for one in small[at * TIMED_CLUSTERS : (at + 1) * TIMED_CLUSTERS] for _ in range(ADDED_ADS)]
        in_small = cost(monitor, enricher, list(ads_by(posters, reposts)), batch)
        in_huge = cost(monitor, enricher, list(ads_by([huge] * len(posters), reposts)), batch)
        yield {
            "added": "reposts" if reposts else "new texts",
            "ads_a_batch": batch,
            "microseconds_in_small": in_small,
            "microseconds_in_huge": in_huge,
            "ratio": round(in_huge / in_small, 2),
        }


@one_thread()
def main(ads: int = 51_000, state: Path | None = None) -> None:
    huge, *small = vendors()
    posters = [huge] * ads + small * SMALL_ADS
    random.Random(0).shuffle(posters)
    stored = list(ads_by(posters))
    with TemporaryDirectory() as scratch:
        if not Store.exists(filled := state or Path(scratch, "filled")):
            with Monitor(filled, key=Key(KEY)) as monitor:
                monitor.process(stored)
        with Monitor(shutil.copytree(filled, Path(scratch, "copy")), key=Key(KEY)) as monitor:
            print_rows([{"largest_cluster": monitor.store.clusters.largest()}, *compare(monitor, huge, small)])


if __name__ == "__main__":
    typer.run(main)
