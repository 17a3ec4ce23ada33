"""Grows a store to a million ads with `adwatch scan`, and measures it on the way.

    python -m benchmarks.scale FOLDER [--ads N] [--reposts SHARE]

At a tenth of the size and at the full size, it times a restart and the next 20,000 ads. It then links 4,000 more ads
into two copies of the store, one with the usual index and one with exact search, and compares their links.
A run that was stopped goes on from the store in FOLDER.
"""

import json
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import typer

from adwatch.models.links.judge import JOINING
from adwatch.models.masking.key import Key
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import PLACEHOLDER, EnrichedAd
from adwatch.stream.enrich import Enricher
from adwatch.stream.files.batches import BATCH_ADS
from adwatch.stream.matching import index
from adwatch.stream.matching.index_file import discard_index
from adwatch.stream.monitor import Monitor
from adwatch.stream.output import print_rows
from adwatch.stream.store.records import DAY_SECONDS
from adwatch.stream.store.scrub import scrub_fully
from adwatch.stream.store.store import Store
from adwatch.stream.threads import one_thread
from adwatch.stream.training.cluster_scores import b_cubed
from benchmarks.feeds import ADS_A_DAY, generate
from benchmarks.timing import KEY, Cost, run_adwatch

TIMED_ADS = 20_000
COMPARED_ADS = 4000
OLDEST_ADS = 200


class Growth:
    def __init__(self, folder: Path, ads: Iterator[dict[str, str]]) -> None:
        self.state, self.file, self.ads = folder / "state", folder / "next.jsonl", ads
        with Store(self.state, create=True) as store:
            self.vendors = [ad["vendor"] for ad in islice(ads, store.setting("ads") or 0)]

    def scan(self, count: int) -> Cost:
        with self.file.open("w") as file:
            for ad in islice(self.ads, count):
                self.vendors.append(ad["vendor"])
                file.write(json.dumps(ad) + "\n")
        return run_adwatch("scan", self.file, "--state", self.state)

    def measure(self, size: int) -> dict[str, Any]:
        grown, restart, timed = self.scan(max(size - len(self.vendors), 1)), self.scan(1), self.scan(TIMED_ADS)
        with Store(self.state) as store:
            score = b_cubed(store.db.values("SELECT cluster FROM ads ORDER BY number"), self.vendors)
            texts, largest = store.setting("texts"), store.clusters.largest()
        return {
            "ads": len(self.vendors) - TIMED_ADS,
            "texts": texts,
            "largest_cluster": largest,
            "ads_per_cpu_second": round(TIMED_ADS / (timed.cpu_seconds - restart.cpu_seconds)),
            "restart_seconds": round(restart.wall_seconds, 1),
            "memory_mb": round(max(grown.megabytes, timed.megabytes)),
            "disk_mb": sum(path.stat().st_size for path in self.state.iterdir()) >> 20,
            "b3_precision": round(score.precision, 3),
            "b3_recall": round(score.recall, 3),
        }


@contextmanager
def copy_of(state: Path) -> Iterator[Monitor]:
    with (
        TemporaryDirectory(dir=state.parent) as folder,
        Monitor(shutil.copytree(state, Path(folder, "state")), key=Key(KEY)) as monitor,
    ):
        yield monitor


def text_links(state: Path, ads: list[EnrichedAd], exact: bool) -> set[tuple[int, int]]:
    """Each new ad with the cluster that its text joins it to, as that cluster stood before."""
    with patch.object(index, "EXACT_TEXTS", sys.maxsize if exact else index.EXACT_TEXTS), copy_of(state) as monitor:
        store = monitor.store
        if exact:
            discard_index(store)
        before = dict(store.db.execute("SELECT number, cluster FROM ads"))
        for start in range(0, len(ads), BATCH_ADS):
            monitor.link(ads[start : start + BATCH_ADS])
        now = dict(store.db.execute("SELECT number, cluster FROM ads"))
        links = [link for link in store.links.made_by(now.keys() - before.keys()) if link.strength >= JOINING]
    return {(link.ad, before.get(link.other, now[link.other])) for link in links}


def reach_back(monitor: Monitor) -> dict[str, Any]:
    """Whether the store's oldest texts are still found, each by a rewording of it that has no contact."""
    store, strengths = monitor.store, []
    for first, text in list(store.ads.with_texts(most=OLDEST_ADS)):
        words = PLACEHOLDER.sub("", text.text).split(" ")
        reworded = " ".join(word for place, word in enumerate(words) if place % 12 != 11)
        monitor.process([{"id": f"reworded {first.number}", "title": text.title, "text": f"Back again. {reworded}"}])
        links = store.links.made_by([store.setting("ads")])
        originals = store.ads.originals([first.text]).values()
        strengths.append(next((link.strength for link in links if link.other in originals), 0))
    joined = sum(strength >= JOINING for strength in strengths)
    return {"link_to_first_ad": strengths[0], f"joined_of_first_{OLDEST_ADS}": joined}


def upkeep(monitor: Monitor) -> Iterator[dict[str, Any]]:
    """What the link worker's chores cost: an hour's expiry, the next ad, and a rewrite."""
    store = monitor.store
    cutoff = store.db.value("SELECT arrived_at FROM ads WHERE number >= ?", ADS_A_DAY // 24)
    chores = {
        "expiry": lambda: monitor.expire((time.time() - cutoff) / DAY_SECONDS, rewrite=False),
        "next ad": lambda: monitor.process(generate(1, seed=8)),
        "rewrite": lambda: scrub_fully(store, rewrite=True),
    }
    for name, chore in chores.items():
        start = time.perf_counter()
        chore()
        yield {"chore": name, "seconds": round(time.perf_counter() - start, 3)}


@one_thread()
def main(folder: Path, ads: int = 1_000_000, reposts: float = 0.6) -> None:
    growth = Growth(folder, generate(2 * ads, seed=7, reposts=reposts))
    print_rows(growth.measure(size) for size in (ads // 10, ads) if size > len(growth.vendors) or size == ads)
    more = [
        Ad(id=ad["id"], title=ad["title"], text=ad["text"], city=ad["city"]) for ad in islice(growth.ads, COMPARED_ADS)
    ]
    enriched = Enricher(Key(KEY)).enrich(more)
    found, exact = (text_links(growth.state, enriched, exact) for exact in (False, True))
    print_rows([{"links_by_exact_search": len(exact), "share_found": round(len(found & exact) / len(exact), 4)}])
    with copy_of(growth.state) as monitor:
        print_rows([reach_back(monitor)])
        print_rows(upkeep(monitor))


if __name__ == "__main__":
    typer.run(main)
