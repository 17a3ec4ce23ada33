"""Tells what one vendor uses from what strangers share, such as a site's help line, its logo or its notice."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from adwatch.models.links.grams import PAIR, grams_of, without_words
from adwatch.models.links.judge import JOINING
from adwatch.models.links.sketch import is_contact
from adwatch.models.links.wording import Floats
from adwatch.models.style.encoder import Encoder, comparable
from adwatch.models.words import Words
from adwatch.schemas.enriched import MaskedText
from adwatch.stream.forest import Forest
from adwatch.stream.store.records import Shared, StoredAd
from adwatch.stream.store.store import Store

# An audit reads this many different texts, and looks this many ads back for them, since most ads are reposts.
AUDITED_TEXTS = 120
AUDITED_ADS = 10 * AUDITED_TEXTS
# What this share of the audited texts have is what they were gathered by, and relates none of them.
COMMON_SHARE = 0.6
# Texts this close may be by one hand. In the training feeds, about half of one vendor's pairs are as close, and
# one pair in a hundred of strangers who write in the same genres.
LOOSE_COSINE = 0.4
# By judgement, a text with less than this share of words of its own is a template, and any other has a footer.
OWN_SHARE = 0.4
# Posters are one hand if, apart from what they all share, their median cosine is far enough above the feed's. In the
# training cities, strangers given one help line were up to 0.03 above it, and the most varied large host 0.07. Where
# each gives a contact of their own it takes more, for strangers in one genre.
ONE_HAND_DESPITE_CONTACTS = 0.2
# Where nearly all texts share the thing, the feed's median is unknown. This one is that of strangers in one genre.
USUAL_COSINE = 0.15
FEWEST_OTHERS = 30


class Poster(NamedTuple):
    """`latest` is the position of the poster's latest ad among those audited."""

    latest: int
    has_own_contact: bool


class Crowd(NamedTuple):
    """The posters that it takes to make a hub: of any sort, or those who also have a contact of their own."""

    posters: int
    with_own_contact: int
    one_hand: float = 0.1

    def one_hand_from(self, posters: Sequence[Poster]) -> float | None:
        """The likeness from which these posters are one hand after all, or None if they are too few for a crowd."""
        if sum(poster.has_own_contact for poster in posters) >= self.with_own_contact:
            return ONE_HAND_DESPITE_CONTACTS
        return self.one_hand if len(posters) >= self.posters else None


# One phone with many names is what we look for, so a phone gets the most benefit of the doubt. A link gets the least,
# since strangers share directories and booking pages as a matter of course.
CROWDS = {"phone": Crowd(40, 12, one_hand=0.05), "account": Crowd(40, 20, one_hand=0.05), "url": Crowd(20, 5)}
OTHER_CROWD = Crowd(20, 8)


def find_hubs(store: Store, encoder: Encoder) -> list[int]:
    """Audits what is due for it, and sets the hubs aside. Returns their carriers."""
    hubs = set()
    # Things of one type that the same ads carry, such as an album's pictures, are audited once.
    strangers: dict[tuple[object, ...], int] = {}
    for shared, carriers in store.identifiers.due_for_audit():
        if carriers < CROWDS.get(shared.type, OTHER_CROWD).with_own_contact or shared.type == "edit":
            continue
        audited = (shared.type, *store.identifiers.latest_carriers(shared.token, AUDITED_ADS))
        if audited not in strangers:
            strangers[audited] = _count_strangers(store, encoder, shared)
        if posters := strangers[audited]:
            store.identifiers.set_status(shared.token, "hub", posters)
            hubs.add(shared.token)
    ads = store.identifiers.carriers(hubs) if hubs else []
    store.links.delete(link for link in store.links.made_by(ads) if link.token in hubs)
    return ads


def _count_strangers(store: Store, encoder: Encoder, shared: Shared) -> int:
    """How many unrelated posters share the thing if they make it a hub, or else 0."""
    crowd = CROWDS.get(shared.type, OTHER_CROWD)
    ads = _audited(store, shared)
    related = _linked(store, ads)
    # Most identifiers are one vendor's, which the links alone show.
    if (needed := crowd.one_hand_from(_group(ads, related))) is None:
        return 0
    bodies = _bodies(store, [ad.text for ad in ads])
    own = _without_common_words(bodies)
    cosines = _cosines(encoder, own)
    # Where few give a contact of their own, the words that all have may as well be one vendor's template.
    shares = np.array([len(left) / max(len(body), 1) for left, body in zip(own, bodies, strict=True)])
    copied = (shares < OWN_SHARE) & (needed != ONE_HAND_DESPITE_CONTACTS)
    ones, others = np.nonzero(np.triu((cosines >= LOOSE_COSINE) | np.outer(copied, copied), 1))
    posters = _group(ads, [*related, *zip(ones.tolist(), others.tolist(), strict=True)])
    if (one_hand := crowd.one_hand_from(posters)) is None:
        return 0
    latest = [poster.latest for poster in posters]
    return len(posters) * (_median(cosines[np.ix_(latest, latest)]) - _usual_cosine(store, encoder, ads) < one_hand)


def _audited(store: Store, shared: Shared) -> list[StoredAd]:
    """Its latest carriers of different texts. Those who share a whole text are told apart by their other ads."""
    if shared.type == "template":
        copies = store.ads.by_number(store.identifiers.latest_carriers(shared.token, AUDITED_TEXTS))
        tokens = {one.token for ad in copies for one in ad.findings.identifiers if is_contact(one)}
        others = store.ads.by_number(ad for token in tokens for ad in store.identifiers.latest_carriers(token, 4))
        others += store.ads.all_versions(ad.number for ad in copies) + store.ads.current_with_ids(
            ad.id for ad in copies
        )
        ads = [ad for ad in others if ad.text != copies[0].text]
    else:
        numbers = store.identifiers.latest_carriers(shared.token, AUDITED_ADS)
        ads = store.ads.by_number(store.ads.latest_of_each_text(numbers, AUDITED_TEXTS))
    return list({ad.text: ad for ad in ads}.values())[-AUDITED_TEXTS:]


def _linked(store: Store, ads: Sequence[StoredAd]) -> list[tuple[int, int]]:
    positions = {ad.text: position for position, ad in enumerate(ads)}
    # A text that was not audited may still join two that were.
    return [
        (positions[text], positions.get(other, len(ads) + other))
        for (text, other), link in store.links.by_text(positions).items()
        if link.strength >= JOINING
    ]


def _group(ads: Sequence[StoredAd], related: Iterable[tuple[int, int]]) -> list[Poster]:
    """Groups ads that are `related` (by position) or share an identifier that most of them don't carry. Those with no
    contact of their own are also grouped by name."""
    carriers = defaultdict(list)
    for position, ad in enumerate(ads):
        for identifier in ad.findings.identifiers:
            if not identifier.public:
                carriers[identifier].append(position)
    own = {identifier: held for identifier, held in carriers.items() if len(held) < COMMON_SHARE * len(ads)}
    forest = Forest[int]()
    for one, other in (*related, *((held[0], position) for held in own.values() for position in held)):
        forest.join(one, other)
    reachable = {forest.root(held[0]) for identifier, held in own.items() if is_contact(identifier)}
    first_of: dict[str, int] = {}
    for position, ad in enumerate(ads):
        if ad.findings.advertised and forest.root(position) not in reachable:
            forest.join(first_of.setdefault(ad.findings.advertised[0], position), position)
    latest = {forest.root(position): position for position in range(len(ads))}
    return [Poster(position, root in reachable) for root, position in latest.items()]


def _bodies(store: Store, texts: Sequence[int]) -> list[MaskedText]:
    stored = store.texts.get(texts)
    return [stored[text].body for text in texts if text in stored]


def _without_common_words(bodies: Sequence[MaskedText]) -> list[MaskedText]:
    """Without the pairs of words that most of the texts have, such as a footer or the labels of a form."""
    words = Words(bodies)
    grams = grams_of(words)
    hashes, columns = np.unique(grams[PAIR], return_inverse=True)
    holders = np.bincount(np.unique(columns * len(bodies) + grams.owners) // len(bodies), minlength=len(hashes))
    common = (holders >= COMMON_SHARE * len(bodies)).take(columns)
    return without_words(words, common | np.roll(common, 1))


def _cosines(encoder: Encoder, bodies: Sequence[MaskedText]) -> Floats:
    vectors = encoder.embed(Words(bodies)).astype(float)
    return comparable(vectors @ vectors.T, encoder.scale)


def _usual_cosine(store: Store, encoder: Encoder, ads: Sequence[StoredAd]) -> float:
    """The median among the other texts that came meanwhile."""
    last = max(ad.text for ad in ads)
    others = sorted(set(range(max(last - 2 * AUDITED_TEXTS, 1), last)) - {ad.text for ad in ads})
    bodies = _bodies(store, [text for text in others if text > min(ad.text for ad in ads) or len(ads) < AUDITED_TEXTS])
    if len(bodies) < FEWEST_OTHERS:
        return USUAL_COSINE
    return _median(_cosines(encoder, _without_common_words(bodies[-AUDITED_TEXTS:])))


def _median(cosines: Floats) -> float:
    return float(np.median(cosines[np.triu_indices(len(cosines), 1)]))
