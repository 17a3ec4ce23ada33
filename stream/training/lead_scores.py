"""Scores leads against known vendors, beside what shared contacts alone would give."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from adwatch.models.names.aliases import group_aliases
from adwatch.schemas.enriched import EnrichedAd
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.training.cluster_scores import contact_clusters, linked
from adwatch.stream.training.streams import Labelled

# A lead is true when this share of its ads are one group's.
TRUE_SHARE = 0.8
GROUP_PEOPLE = 3
TOP = 30
CONFIDENCE_STEPS = (0, 0.8, 0.95, 1.01)


class Lead(NamedTuple):
    """`vendors` has the vendor of each of its ads."""

    vendors: list[Hashable]
    confidence: float | None = None


def true_vendor(vendors: Sequence[Hashable], people: Mapping[Hashable, int], least: int) -> Hashable | None:
    """The vendor of at least so many people whose ads these nearly all are."""
    vendor, ads = Counter(vendors).most_common(1)[0]
    return vendor if ads >= TRUE_SHARE * len(vendors) and people.get(vendor, 0) >= least else None


def find_leads(stream: Labelled, models: Path | None) -> list[Lead]:
    """In the order of the queue."""
    vendor_of = {ad.version: vendor for ad, vendor in stream}
    with linked([ad for ad, _ in stream], models) as store:
        alerted = sorted(map(Clusters(store).get, store.clusters.alerted()), key=lambda one: -one.assess().priority)
        return [
            Lead([vendor_of[ad.version] for ad in store.ads.in_clusters([cluster.number])], cluster.confidence)
            for cluster in alerted
            if cluster.looks_like_a_lead
        ]


def leads_by_contacts(stream: Labelled) -> list[Lead]:
    """Sets of ads that identifiers connect and that name three people, those with the most people first."""
    members = defaultdict(list)
    for number, labelled in zip(contact_clusters([ad for ad, _ in stream]), stream, strict=True):
        members[number].append(labelled)
    counted = [(_count_people([ad for ad, _ in own]), own) for own in members.values() if len(own) > 1]
    counted.sort(key=lambda pair: -pair[0])
    return [Lead([vendor for _, vendor in own]) for people, own in counted if people >= GROUP_PEOPLE]


def _count_people(ads: Sequence[EnrichedAd]) -> int:
    counts = Counter(name for ad in ads for name in ad.advertised)
    return len(group_aliases(counts, {frozenset(ad.advertised) for ad in ads}))


def lead_rows(stream: Labelled, people: Mapping[Hashable, int], models: Path | None) -> Iterator[dict[str, Any]]:
    """One row for adwatch and one for contacts alone. `people` has each vendor's number of them."""
    groups = sum(count >= GROUP_PEOPLE for count in people.values())
    for system, leads in ("adwatch", find_leads(stream, models)), ("contacts alone", leads_by_contacts(stream)):
        vendors = [true_vendor(lead.vendors, people, GROUP_PEOPLE) for lead in leads]
        truths = [vendor is not None for vendor in vendors]
        yield {
            "system": system,
            "groups": groups,
            "groups_found": len(set(vendors) - {None}),
            "leads": len(leads),
            "false_leads": truths.count(False),
            "true_share": _mean(truths),
            "top_30_precision": _mean(truths[:TOP]),
            "calibration": list(_calibration(leads, truths)),
        }


def _calibration(leads: Sequence[Lead], truths: Sequence[bool]) -> Iterator[dict[str, Any]]:
    """For each band of confidence, the leads in it, their mean confidence and the share of them that are true."""
    rated = [(lead.confidence, truth) for lead, truth in zip(leads, truths, strict=True) if lead.confidence is not None]
    for low, high in pairwise(CONFIDENCE_STEPS):
        if band := [pair for pair in rated if low <= pair[0] < high]:
            confidences, own = zip(*band, strict=True)
            yield {"leads": len(band), "confidence": _mean(confidences), "true_share": _mean(own)}


def _mean(values: Sequence[float]) -> float | None:
    return round(sum(values) / len(values), 3) if values else None
