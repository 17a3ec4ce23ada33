"""Links that need no model: two ads share a contact, an image, a text or a first version."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from adwatch.stream.store.records import DAY_SECONDS, Carrier, Joint, Shared, Sharing, StoredAd, StoredLink
from adwatch.stream.store.store import Store

# Set by judgement, for want of confirmed cases: photos are stolen and pages are shared more often than phones are.
STRENGTHS: dict[Joint, float] = {
    "edit": 1.0,
    "template": 0.99,
    "account": 0.99,
    "phone": 0.99,
    "email": 0.99,
    "handle": 0.97,
    "url": 0.95,
    "image": 0.9,
}
# Also by judgement. After so many days of silence a contact may be somebody else's, and its strength then halves in the
# days given. Carriers give a number out again within months; mailboxes and handles pass on far more seldom.
SILENT_DAYS = 180
HALVING_DAYS: dict[Joint, int] = {"phone": 365, "email": 1800, "handle": 1800, "url": 1800}


class Joins(NamedTuple):
    """An arrival's links, and the earlier ads whose own links it has changed."""

    links: list[StoredLink]
    disturbed: list[int]


def _text_of(ad: StoredAd) -> Shared:
    return Shared(f"text {ad.text}", "template")


def first_reposted(store: Store, ads: Iterable[StoredAd]) -> list[int]:
    """The texts of which these ads are the first reposts."""
    texts = {_text_of(ad).token: ad.text for ad in ads if not ad.original}
    return [texts[token] for token in texts.keys() - store.identifiers.sharing(texts).keys()] if texts else []


def _origin_of(ad: StoredAd) -> Shared:
    return Shared(f"ad {ad.origin}", "edit")


def _stated_by(ad: StoredAd) -> list[Shared]:
    """Urgent ads of one text go together however short it is, so that no repost alerts."""
    stated = [Shared(one.token, one.type, one.public) for one in ad.findings.identifiers]
    return [*stated, Shared(f"urgent {ad.text}", "template")] if ad.under_18 else stated


def shared_by(ad: StoredAd) -> list[Shared]:
    return [_origin_of(ad), _text_of(ad), *_stated_by(ad)]


def links_by(shared: Shared, sharing: Sharing) -> bool:
    """A hub links nobody, and neither does a site's front page or help line, unless an analyst has restored it."""
    return sharing.status == "restored" or (sharing.status == "linking" and not shared.public)


def link_between(one: StoredAd, other: StoredAd | Carrier, shared: Shared, undated: bool) -> StoredLink:
    """For two carriers that follow each other by date. Where any carrier has no date, no silence is known."""
    strength = STRENGTHS[shared.type]
    silent = abs(one.time - other.time) / DAY_SECONDS - SILENT_DAYS
    if silent > 0 and not undated and shared.type in HALVING_DAYS:
        strength = round(strength * 0.5 ** (silent / HALVING_DAYS[shared.type]), 2)
    earlier, later = sorted((one.number, other.number))
    return StoredLink(later, earlier, shared.type, strength, shared.token)


def register(store: Store, ad: StoredAd, replaces: StoredAd | None, distinctive: Container[int]) -> Joins:
    """Records what an ad shares with the ads before it. A text or a first version is recorded from its second ad on."""
    identifiers, carried = store.identifiers, _stated_by(ad)
    if replaces:
        carried.append(origin := _origin_of(ad))
        if not identifiers.get(origin.token):
            identifiers.add(origin, replaces)
    if not ad.original:
        carried.append(text := _text_of(ad))
        if not identifiers.get(text.token):
            [original] = store.ads.by_number(store.ads.originals([ad.text]).values())
            identifiers.add(text, original, "linking" if ad.text in distinctive else "short")
    joins = Joins([], [])
    for shared in carried:
        before = identifiers.add(shared, ad)
        undated = before.undated or not ad.time
        if undated and not before.undated and before.ads > 1 and shared.type in HALVING_DAYS:
            joins.disturbed.extend(identifiers.carriers([shared.token]))
        if before.ads and links_by(shared, before):
            beside = identifiers.beside(shared.token, ad, public_too=before.status == "restored")
            joins.links.extend(link_between(ad, other, shared, undated) for other in beside)
    return joins
