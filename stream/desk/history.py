"""The decisions that stand, in words."""

from collections.abc import Iterable
from typing import NamedTuple

from adwatch.schemas.alert import Verdict
from adwatch.stream.clusters.cluster import Cluster
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.tokens import token_label
from adwatch.stream.store.records import Decision

VERDICTS: dict[Verdict, str] = {"of_interest": "Of interest", "not_of_interest": "Not of interest", "spam": "Spam"}
MUTED_WORDS = "Known business"
PAGE_DECISIONS = 50


class Described(NamedTuple):
    """`cluster` is the one that it is about. A verdict is `replaced` once a later one stands."""

    number: int
    analyst: str
    made_at: float
    note: str
    words: str
    cluster: Cluster | None
    verdict: str | None
    replaced: bool


def latest_decisions(clusters: Clusters, page: int) -> list[Described]:
    """One page of decisions, the newest first."""
    found = clusters.store.decisions.latest(PAGE_DECISIONS, (page - 1) * PAGE_DECISIONS)
    return [_describe(clusters, decision, None) for decision in found]


def decisions_on(clusters: Clusters, cluster: Cluster) -> list[Described]:
    """Those on a cluster, and those that deny one of its names, the newest first."""
    numbers = {number for one in cluster.decisions for number in (one.number, *(one.seen.verdicts if one.seen else ()))}
    numbers |= {
        one.number for one in clusters.store.decisions.of_kind("no_name") if one.subject in cluster.summary.names
    }
    found = clusters.store.decisions.get(sorted(numbers)[-PAGE_DECISIONS:])
    return [_describe(clusters, decision, cluster) for decision in reversed(found)]


def _describe(clusters: Clusters, decision: Decision, cluster: Cluster | None) -> Described:
    ends = clusters.store.decisions.ends(decision.number)
    if cluster is None and decision.kind == "verdict":
        under = map(clusters.get, clusters.store.decisions.clusters_under([decision.number]))
        cluster = max(under, key=lambda one: (not one.removed, one.summary.versions), default=None)
    cluster = cluster or next(map(clusters.of_ad, ends[-1:]), None)
    verdict = decision.subject if decision.kind == "verdict" else None
    replaced = bool(verdict and cluster and all(one.number != decision.number for one in cluster.decisions))
    words = _words(decision, (id for end in ends for id in clusters.store.ads.ids_of([end])))
    return Described(
        decision.number, decision.analyst, decision.made_at, decision.note, words, cluster, verdict, replaced
    )


def _words(decision: Decision, ids: Iterable[str]) -> str:
    subject, other = decision.subject or "", decision.other or ""
    match decision.kind:
        case "verdict" if decision.mutes:
            return MUTED_WORDS
        case "verdict":
            return next(words for verdict, words in VERDICTS.items() if verdict == subject)
        case "restore":
            return f"Restored the contact {token_label(subject)}"
        case "same_person":
            return f"{subject.title()} is {other.title()}"
        case "no_name":
            return f"“{subject}” is no name"
        case "name":
            return f"Added the name {subject.title()} to the ad {next(iter(ids))}"
        case "merge":
            return "Merged the clusters of {} and {}".format(*ids)
        case "remove":
            return "Removed the ad {}".format(*ids)
    return "Kept {} and {} apart".format(*ids)
