"""Counts the otherwise unrelated posters who share one thing, to tell a vendor's own from what strangers share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, repeat
from typing import NamedTuple

import numpy as np

from adwatch.models.links.grams import Codes
from adwatch.models.links.overlap import COMMON_SHARE, Overlap
from adwatch.models.links.sketch import has_contact, sketch
from adwatch.schemas.enriched import Identifier
from adwatch.stream.linking.forest import Forest
from adwatch.stream.linking.memory import TextMemory
from adwatch.stream.linking.records import StoredAd
from adwatch.stream.linking.store import IN_LIST, Store, listed

# An identifier or a passage is looked into each time its uses have grown by half.
AUDIT_USES = list(accumulate(repeat(0, 50), lambda uses, _: uses * 3 // 2, initial=8))
# The latest texts that an audit reads.
AUDITED_TEXTS = 120

# Posters are one hand if, apart from what they all share, their median cosine is far enough above the feed's. In the
# training cities, strangers given one help line were up to 0.03 above it, strangers who share a passage up to 0.06, and
# the most varied large host 0.07. Where each gives a contact of their own it takes more, for strangers in one genre.
ONE_HAND_DESPITE_CONTACTS = 0.2
# Where nearly all texts share the thing, the feed's median is unknown. This one is that of strangers in one genre.
USUAL_COSINE = 0.15
FEWEST_OTHERS = 30
# Texts this close may be by one hand. In the training feeds, about half of one vendor's pairs are as close, and
# one pair in a hundred of strangers who write in the same genres.
LOOSE_COSINE = 0.4


class Poster(NamedTuple):
    """`text` is the poster's latest."""

    text: int
    positions: list[int]
    has_own_contact: bool


class Crowd(NamedTuple):
    """The posters that it takes to make a thing common: of any sort, or those who also have a contact of their own."""

    posters: int
    with_own_contact: int
    one_hand: float = 0.1

    def one_hand_from(self, posters: Sequence[Poster]) -> float | None:
        """The likeness from which these posters are one hand after all, or None if they are too few for a crowd."""
        if sum(poster.has_own_contact for poster in posters) >= self.with_own_contact:
            return ONE_HAND_DESPITE_CONTACTS
        return self.one_hand if len(posters) >= self.posters else None


def count_strangers(store: Store, memory: TextMemory, numbers: Sequence[int], crowd: Crowd) -> int:
    """How many unrelated posters wrote these ads, each of a different text, if they are a crowd, or else 0."""
    if len(numbers) < crowd.with_own_contact:
        return 0
    ads = store.stored_ads(f"number {IN_LIST} ORDER BY number", listed(numbers))
    memory.recall(np.array([carrier.text for carrier in ads]))
    ads = [carrier for carrier in ads if carrier.text in memory.words]
    texts = np.array([carrier.text for carrier in ads], np.intp)
    ones, others = np.nonzero(np.triu(memory.all_cosines(texts) >= LOOSE_COSINE, 1))
    related = list(zip(ones.tolist(), others.tolist(), strict=True))
    # Most identifiers are one vendor's, which the vectors alone show.
    if crowd.one_hand_from(group_posters(ads, related)) is None:
        return 0
    overlap = Overlap(memory.grams(texts))
    posters = group_posters(ads, [*related, *overlap.related(memory.rarity)])
    return len(posters) * are_strangers(store, memory, posters, crowd, overlap.common_passages())


def group_posters(ads: Sequence[StoredAd], related: Iterable[tuple[int, int]]) -> list[Poster]:
    """Groups ads that are `related` (by position) or share an identifier that most of them don't carry."""
    carriers: dict[Identifier, list[int]] = defaultdict(list)
    for position, ad in enumerate(ads):
        for identifier in ad.findings.identifiers:
            if not identifier.public:
                carriers[identifier].append(position)
    own = {identifier: held for identifier, held in carriers.items() if len(held) < COMMON_SHARE * len(ads)}
    forest = Forest()
    for one, other in (*related, *((held[0], position) for held in own.values() for position in held)):
        forest.join(one, other)
    members = defaultdict(list)
    for position in range(len(ads)):
        members[forest.root(position)].append(position)
    reachable = {forest.root(held[0]) for identifier, held in own.items() if has_contact([identifier])}
    return [Poster(ads[positions[-1]].text, positions, root in reachable) for root, positions in members.items()]


def are_strangers(store: Store, memory: TextMemory, posters: Sequence[Poster], crowd: Crowd, shared: Codes) -> bool:
    """Whether the posters are a crowd, and write no more alike than others do, the `shared` n-grams aside."""
    if (one_hand := crowd.one_hand_from(posters)) is None:
        return False
    texts = sorted(poster.text for poster in posters)
    left_out = np.union1d(store.boilerplate(), shared)
    own = memory.cosines_among(sketch(store.originals(texts), memory.encoder, left_out).vectors)
    return _median(own) - _usual_cosine(memory, texts, shared) < one_hand


def _usual_cosine(memory: TextMemory, texts: Sequence[int], shared: Codes) -> float:
    """The median among the texts that came meanwhile and lack the shared n-grams."""
    others = np.setdiff1d(np.arange(max(texts[-1] - 4 * AUDITED_TEXTS, 1), texts[-1]), texts)
    others = memory.without_passages(others, shared)[-AUDITED_TEXTS:]
    return _median(memory.all_cosines(others)) if len(others) >= FEWEST_OTHERS else USUAL_COSINE


def _median(cosines: np.ndarray) -> float:
    return float(np.median(cosines[np.triu_indices(len(cosines), 1)]))
