"""Counts the true and false leads on a labelled feed, alone and mixed into unrelated listings.

    python -m benchmarks.leads FEED.jsonl LISTINGS.jsonl [--orders N]

The feed gives each ad's `vendor`, that vendor's number of `people`, and its `kind`. A group is a vendor with three
people or more. It is found if a lead's ads are mostly its own. Every other lead that holds an ad of the feed is false.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import typer

from adwatch.models.masking.key import Key
from adwatch.schemas.enriched import EnrichedAd
from adwatch.stream.commands.feeds import open_feed
from adwatch.stream.enrich import Enricher
from adwatch.stream.linking.linker import Linker
from adwatch.stream.linking.listing import list_clusters
from adwatch.stream.linking.store import Store
from adwatch.stream.output import print_rows


def count_leads(ads: Sequence[EnrichedAd], truth: dict[str, dict[str, Any]]) -> dict[str, Any]:
    with Store.open(None, None) as store, Linker(store) as linker:
        linker.link(ads)
        leads = [cluster["ad_ids"] for cluster in list_clusters(store) if cluster["level"] in ("lead", "urgent")]
    groups = {ad["vendor"]: ad["kind"] for ad in truth.values() if ad["people"] >= 3}
    found, false, strays = set(), 0, 0
    for ids in leads:
        for vendor, own in Counter(truth[id]["vendor"] for id in ids if id in truth).most_common(1):
            if vendor in groups and 2 * own > len(ids):
                found.add(vendor)
                strays += len(ids) - own
            else:
                false += 1
    missed = Counter(kind for vendor, kind in groups.items() if vendor not in found)
    return {"groups": len(groups), "found": len(found), "missed": missed, "false_leads": false, "stray_ads": strays}


def mixtures(feed: list[EnrichedAd], listings: list[EnrichedAd], orders: int) -> Iterator[tuple[str, list[EnrichedAd]]]:
    yield "alone", feed
    yield "after the listings", listings + feed
    for seed in range(orders):
        mixed = feed + listings
        random.Random(seed).shuffle(mixed)
        yield f"shuffled {seed + 1}", mixed


def main(feed: Path, listings: Path, orders: int = 3) -> None:
    enricher = Enricher(Key.random())
    with open_feed([feed]) as labelled, open_feed([listings]) as unrelated:
        ads, labels = zip(*labelled.labelled("vendor", "people", "kind"), strict=True)
        own = enricher.enrich(ads)
        others = [ad for batch in unrelated.batches(512) for ad in enricher.enrich(batch)]
    truth = {ad.id: label for ad, label in zip(own, labels, strict=True)}
    print_rows({"feed": name, **count_leads(mixed, truth)} for name, mixed in mixtures(own, others, orders))


if __name__ == "__main__":
    typer.run(main)
