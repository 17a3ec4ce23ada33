"""Grows a store to a million ads with `adwatch scan`, and measures it on the way.

    python -m benchmarks.scale FOLDER [--ads N] [--reposts SHARE]

At a tenth of the size and at the full size, it times a restart and the next 20,000 ads. It then links 4,000 more ads
into two copies of the store, one with the usual index and one with exact search, and compares their links.
"""

import json
import shutil
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import typer
from msgspec.structs import replace

from adwatch.models.links.judge import JOINING
from adwatch.models.masking.key import Key
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import EnrichedAd
from adwatch.stream.enrich import Enricher
from adwatch.stream.linker import Linker
from adwatch.stream.matching import index
from adwatch.stream.matching.index_file import discard_index
from adwatch.stream.monitor import Monitor
from adwatch.stream.output import print_rows
from adwatch.stream.runner import BATCH_ADS
from adwatch.stream.store.store import Store
from adwatch.stream.training.cluster_scores import b_cubed
from benchmarks.feeds import generate
from benchmarks.timing import KEY, Cost, run_adwatch

TIMED_ADS = 20_000
COMPARED_ADS = 4000
JOINING_ADS = 1000


class Growth:
    def __init__(self, folder: Path, ads: Iterator[dict[str, str]]) -> None:
        self.state, self.file, self.ads = folder / "state", folder / "next.jsonl", ads
        self.vendors: list[str] = []

    def scan(self, count: int) -> Cost:
        with self.file.open("w") as file:
            for ad in islice(self.ads, count):
                self.vendors.append(ad["vendor"])
                file.write(json.dumps(ad) + "\n")
        return run_adwatch("scan", self.file, "--state", self.state)

    def measure(self, size: int) -> dict[str, Any]:
        grown, restart, timed = self.scan(size - len(self.vendors)), self.scan(1), self.scan(TIMED_ADS)
        with Store(self.state) as store:
            score = b_cubed(store.db.values("SELECT cluster FROM ads ORDER BY number"), self.vendors)
            texts, largest = store.setting("texts"), store.db.value("SELECT max(ad_count) FROM clusters")
        return {
            "ads": size,
            "texts": texts,
            "largest_cluster": largest,
            "ads_per_cpu_second": round(TIMED_ADS / (timed.cpu_seconds - restart.cpu_seconds)),
            "restart_seconds": round(restart.wall_seconds, 1),
            "memory_mb": round(max(grown.megabytes, timed.megabytes)),
            "disk_mb": sum(path.stat().st_size for path in self.state.iterdir()) >> 20,
            "b3_precision": round(score.precision, 3),
            "b3_recall": round(score.recall, 3),
        }


def text_links(state: Path, ads: list[EnrichedAd], exact: bool) -> set[tuple[int, int]]:
    """Each new ad with the cluster that its text joins it to, as that cluster stood before."""
    copy = shutil.copytree(state, state.with_name("copy"))
    limit = patch.object(index, "EXACT_TEXTS", sys.maxsize if exact else index.EXACT_TEXTS)
    with limit, Store(copy) as store:
        if exact:
            discard_index(store)
        before, linker = dict(store.db.execute("SELECT number, cluster FROM ads")), Linker(store)
        for start in range(0, len(ads), BATCH_ADS):
            linker.link(ads[start : start + BATCH_ADS])
        now = dict(store.db.execute("SELECT number, cluster FROM ads"))
        links = [link for link in store.links.made_by(now.keys() - before.keys()) if link.strength >= JOINING]
    shutil.rmtree(copy)
    return {(link.ad, before.get(link.other, now[link.other])) for link in links}


def reach_back(state: Path) -> dict[str, Any]:
    """Whether the store's very first text is still found, by a rewording of it that has no contact."""
    with Monitor(state, key=Key(KEY)) as monitor:
        [(first, text)] = monitor.store.ads.with_texts(most=1)
        words = text.text.replace("[PHONE]", "").replace("[EMAIL]", "").split(" ")
        reworded = " ".join(word for place, word in enumerate(words) if place % 12 != 11)
        monitor.process([{"id": "reworded", "title": text.title, "text": f"Back again. {reworded}"}])
        links = monitor.store.links.made_by([monitor.store.setting("ads")])
        return {"link_to_first_ad": next((link.strength for link in links if link.other == first.number), None)}


def joining_cost(state: Path) -> Iterator[dict[str, Any]]:
    """What a repost costs the linker in the largest cluster, and in one of about fifty."""
    with Store(state) as store:
        linker = Linker(store)
        for order in ("ad_count DESC", "abs(ad_count - 50)"):
            query = f"SELECT number, ad_count FROM clusters WHERE level = 'lead' ORDER BY {order} LIMIT 1"
            number, size = store.db.execute(query).fetchone()
            [(latest, text)] = store.ads.with_texts(after=store.ads.numbers_in(number, 1)[0] - 1, most=1)
            seconds = []
            for batch in range(JOINING_ADS // 100):
                ids, start = [f"{number}-{batch}-{row}" for row in range(100)], time.process_time()
                linker.link([replace(latest.enriched(text), id=id, version=id) for id in ids])
                seconds.append(time.process_time() - start)
            yield {"cluster": size, "microseconds_an_ad": round(1e4 * median(seconds))}


def main(folder: Path, ads: int = 1_000_000, reposts: float = 0.6) -> None:
    folder.mkdir(parents=True)
    growth = Growth(folder, generate(2 * ads, seed=7, reposts=reposts))
    print_rows(map(growth.measure, (ads // 10, ads)))
    more = [
        Ad(id=ad["id"], title=ad["title"], text=ad["text"], city=ad["city"]) for ad in islice(growth.ads, COMPARED_ADS)
    ]
    enriched = Enricher(Key(KEY)).enrich(more)
    found, exact = (text_links(growth.state, enriched, exact) for exact in (False, True))
    print_rows([{"links_by_exact_search": len(exact), "share_found": round(len(found & exact) / len(exact), 4)}])
    print_rows([reach_back(growth.state)])
    print_rows(joining_cost(growth.state))


if __name__ == "__main__":
    typer.run(main)
