"""A cluster's ads as a spreadsheet."""

from typing import IO

from adwatch.stream.clusters.components import components, facts_on
from adwatch.stream.desk.case import Case
from adwatch.stream.spreadsheet import write_csv
from adwatch.stream.store.records import as_time

COLUMNS = (
    *("cluster_id", "level", "ad_id", "source", "current", "posted_at", "arrived_at", "city", "people"),
    *("priority", "reasons", "identifiers", "linked_to", "title", "text"),
)


def write_ads(case: Case, file: IO[str]) -> None:
    """One row for each version of each ad, masked, with the tokens of its contacts and its links to earlier ads."""
    texts = case.store.texts.get(case.copies)
    ads = {ad.number: ad for ad in case.store.ads.in_clusters([case.cluster.number])}
    links: dict[int, list[str]] = {}
    for link in sorted(
        link for part in components(facts_on(case.store, list(ads.values()))).parts for link in part.links
    ):
        links.setdefault(link.ad, []).append(f"{ads[link.other].id} ({link.kind} {link.strength:.2f})")
    rows = (
        (
            *(case.cluster.id, case.cluster.level, ad.id, ad.source, "yes" if ad.current else "no"),
            *(time and time.isoformat(timespec="seconds") for time in map(as_time, (ad.posted_at, ad.arrived_at))),
            ad.city,
            ", ".join(case.people[place].name for place in case.offered[ad.text]),
            round(ad.priority, 3),
            " | ".join(ad.findings.reasons),
            " ".join(f"{identifier.type}:{identifier.token}" for identifier in ad.findings.identifiers),
            ", ".join(links.get(ad.number, ())),
            *texts[ad.text],
        )
        for ad in ads.values()
    )
    write_csv(file, COLUMNS, rows)
