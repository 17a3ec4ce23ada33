"""Adds one footer, link or phone to 2,000 ads by different vendors, and counts the ads that stay joined.

python -m benchmarks.hubs ADS.jsonl
"""

from collections import Counter
from pathlib import Path

import typer
from msgspec.structs import replace

from adwatch.models.masking.key import Key
from adwatch.stream.commands.feeds import open_feed
from adwatch.stream.enrich import Enricher
from adwatch.stream.output import print_rows
from adwatch.stream.training.cluster_scores import streaming_clusters

ADS = 2000
ADDITIONS = {
    "nothing": "",
    "footer": "\nPosted via AdBoard, the fastest way to reach locals. Our terms apply to every listing and every post.",
    "link": "\nMore at https://directory.example.org/top-rated",
    "phone": "\nOffice 800-555-0199",
}


def main(file: Path) -> None:
    with open_feed([file]) as feed:
        ads = list({labels["vendor"]: ad for ad, labels in feed.labelled("vendor")}.values())[:ADS]
    enricher = Enricher(Key.random())
    for name, addition in ADDITIONS.items():
        enriched = enricher.enrich([replace(ad, text=ad.text + addition) for ad in ads])
        sizes = Counter(streaming_clusters(enriched, None)).values()
        joined = sum(size for size in sizes if size > 1)
        print_rows([{"added": name, "ads": len(ads), "ads_joined": joined, "largest_cluster": max(sizes)}])


if __name__ == "__main__":
    typer.run(main)
