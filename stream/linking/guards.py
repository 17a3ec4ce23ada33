"""Decides which of the link model's candidates become links. The model weighs two texts; the guards weigh two clusters.

All figures are log-odds. The bars and the support were chosen by leaving out one training city and some fictional
feeds at a time, for the most recall at a B-cubed precision above 0.97.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.features import LEARNED_TEXTS, Floats
from adwatch.models.links.grams import FAMILIES, PASSAGE, WORD
from adwatch.models.links.judge import Judge
from adwatch.schemas.enriched import Identifier
from adwatch.stream.linking.cluster import Cluster
from adwatch.stream.linking.clusters import Clusters
from adwatch.stream.linking.matcher import Matches
from adwatch.stream.linking.records import StoredAd, StoredLink
from adwatch.stream.linking.summary import Summary

# The bar for adding one ad to a cluster, and for joining two that have several each. The latter rises with their size.
JOIN = 2.1
MERGE = 2.7
MERGE_GROWTH = 0.3
# Each further likely candidate in the same cluster adds up to this, for two at most.
SUPPORT = 0.5
# Style that no second ad, city or site corroborates.
STYLE_ALONE = 0.5
# Style between two sides that each give a contact of their own, as strangers who write alike do.
OWN_CONTACTS = 1.0
# Short ads with words of their own, that share nothing but their close. This lost no lead in the training feeds.
PASTED_NOTICE = 2.0
# Set by judgement: strangers share a site's front page, but seldom a page and a manner too.
FRONT_PAGE = 2.0
# Set by judgement: the further back a candidate lies beyond the model's experience, the more strangers have had the
# chance to look alike.
CROWDING = 0.5
# Set by judgement: wording spreads by copying, so two ads lose half their odds by this gap, and at most three
# quarters, since some feeds give a far date for none.
HALVING_SECONDS = 365 * 24 * 3600

# A candidate below this neither links nor supports.
LEAST_ODDS = 0.0
# The share of the shorter text that is copied, from which the link is a template, and the text a copy.
TEMPLATE_SHARE = 0.25
COPY_SHARE = 0.8
# A repost with a name, a number or a few words changed.
NEAR_COPY_SHARE = 0.85
NEAR_COPY_WORDS = 25
# What two texts must share, in n-grams that nobody else uses: of any family, and for a template of single words.
# Neither changed the training cities' recall or the feeds' share of leads.
LEAST_WEIGHT = 3.0
LEAST_TEMPLATE_WEIGHT = 1.0
# No text is as sure as a shared phone.
MOST_STRENGTH = 0.98


class Candidate(NamedTuple):
    """An earlier text. `proposed` is false where only a shared front page brought it up."""

    text: int
    log_odds: float
    copied_share: float
    proposed: bool

    @property
    def kind(self) -> Literal["template", "style"]:
        return "template" if self.copied_share >= TEMPLATE_SHARE else "style"

    def link(self, ad: int, other: int, page: Identifier | None = None) -> StoredLink:
        strength = round(min(_chance(self.log_odds), MOST_STRENGTH), 3)
        return StoredLink(ad, other, page.type if page else self.kind, strength, False, page.token if page else None)


def rate(judge: Judge, parts: Iterable[Matches]) -> dict[int, list[Candidate]]:
    """Each text's candidates that might count, the likeliest first."""
    rated = defaultdict(list)
    for matches in parts:
        log_odds = judge.log_odds(matches.evidence)
        log_odds -= CROWDING * np.log(np.maximum(np.abs(matches.texts - matches.candidates) / LEARNED_TEXTS, 1))
        log_odds -= np.log1p(np.minimum(matches.seconds_apart / HALVING_SECONDS, 3))
        log_odds -= PASTED_NOTICE * _share_only_a_notice(matches.evidence)
        log_odds[_share_nothing_rare(matches.evidence)] = -np.inf
        np.maximum(log_odds, JOIN, out=log_odds, where=_near_copies(matches.evidence))
        order = np.argsort(-log_odds, kind="stable")
        order = order[log_odds[order] >= LEAST_ODDS]
        columns = (matches.texts, matches.candidates, log_odds, matches.evidence["copied share"], ~matches.asked)
        for text, *candidate in zip(*(column[order].tolist() for column in columns), strict=True):
            rated[text].append(Candidate(*candidate))
    return rated


def follow(
    clusters: Clusters,
    ad: StoredAd,
    cluster: Cluster | None,
    candidates: Sequence[Candidate],
    pages: Mapping[int, Identifier],
) -> tuple[Cluster | None, list[StoredLink]]:
    """Links a new ad to each cluster that clears its bar. `pages` holds the front page that it shares with a text.

    `cluster` is the ad's so far, or None while it is alone. Returns the same afterwards, and the links.
    """
    likely = [
        candidate._replace(log_odds=candidate.log_odds + FRONT_PAGE) if candidate.text in pages else candidate
        for candidate in candidates
        if candidate.proposed or candidate.text in pages
    ]
    likely.sort(key=lambda candidate: -candidate.log_odds)
    if not likely or likely[0].log_odds + 2 * SUPPORT < JOIN:
        return cluster, []
    by_cluster = defaultdict(list)
    for candidate in likely:
        other, number = clusters.store.first_ad(candidate.text)
        by_cluster[number].append((other, candidate))
    links = []
    for (other, best), *rest in by_cluster.values():
        log_odds = best.log_odds + SUPPORT * min(sum(_chance(candidate.log_odds) for _, candidate in rest), 2)
        if log_odds < JOIN:
            continue
        page = pages.get(best.text) if best.kind == "style" else None
        own = (cluster or Cluster.of(ad.number, [ad])).summary
        theirs = clusters.get(clusters.number_of(other)).summary
        # A link within the ad's own cluster is kept too: it holds if the contact turns out to be a hub.
        bar = JOIN if own is theirs else _size_bar(own, theirs)
        if best.kind == "style" and not page:
            bar += _style_doubt(own, theirs, supported=bool(rest))
        if log_odds >= bar:
            links.append(best.link(ad.number, other, page))
            cluster = clusters.attach(ad, cluster, links[-1])
    return cluster, links


def stands_alone(candidate: Candidate, rank: int) -> bool:
    """Whether a candidate links with no cluster to look at. All but a text's likeliest may be joining two."""
    return candidate.log_odds >= (MERGE if rank else JOIN) + OWN_CONTACTS * (candidate.kind == "style")


def _near_copies(evidence: Mapping[str, Floats]) -> NDArray[np.bool_]:
    """These always join. Among hundreds of them the model sees a crowd, where a reader sees one poster."""
    share_of_longer = evidence["copied share"] * np.exp(-np.abs(evidence["length ratio"]))
    return (share_of_longer >= NEAR_COPY_SHARE) & (evidence["shorter"] >= math.log(NEAR_COPY_WORDS))


def _share_nothing_rare(evidence: Mapping[str, Floats]) -> NDArray[np.bool_]:
    """In a very short ad, a greeting, punctuation and placeholders are most of the text, and anybody's."""
    weights = [np.expm1(evidence[f"weight {family}"]) for family in FAMILIES]
    skeleton = (evidence["copied share"] >= TEMPLATE_SHARE) & (weights[WORD] < LEAST_TEMPLATE_WEIGHT)
    return skeleton | (np.sum(weights, axis=0) < LEAST_WEIGHT)


def _share_only_a_notice(evidence: Mapping[str, Floats]) -> NDArray[np.bool_]:
    tail, own, shorter = (np.expm1(evidence[words]) for words in ("tail", "own words", "shorter"))
    return (tail > 6) & (own > 6) & (shorter < 90) & (np.expm1(evidence[f"before tail {PASSAGE}"]) < 1)


def _size_bar(one: Summary, other: Summary) -> float:
    smaller = min(one.texts, other.texts)
    return JOIN if smaller < 2 else MERGE + MERGE_GROWTH * math.log(smaller / 2)


def _style_doubt(one: Summary, other: Summary, supported: bool) -> float:
    alone = not supported and one.cities.keys().isdisjoint(other.cities)
    return STYLE_ALONE * alone + OWN_CONTACTS * (one is not other and one.has_contact and other.has_contact)


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
