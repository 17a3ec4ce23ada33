"""Gives the copies of one picture one token, by which they link and are audited as any identifier is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from adwatch.models.photos.hashes import LAYOUTS, Hashes, as_rows, with_mirrors
from adwatch.schemas.enriched import EnrichedAd, HashKind, Identifier, Photo
from adwatch.stream.matching.photos_index import EXACT_HASHES, PhotoIndex
from adwatch.stream.store.photos import Showing
from adwatch.stream.store.records import Shared, StoredAd
from adwatch.stream.store.store import Store

# A copy this like a stored one, uncropped, would find nothing that the stored one doesn't.
SAME_LIKENESS = 0.97
# So many different copies of a picture are stored. A stock photo would otherwise slow each search for it.
MOST_COPIES = 16
MOST_EXPLAINED = 5


class PhotoMatch(NamedTuple):
    """`likeness` is the share of bits that agree in the closest view, and `view` is 0 for the uncropped one."""

    photo: int
    token: str
    likeness: float
    view: int


class PhotoLinker:
    """Its indexes are read from the store at their first use. They may hold removed hashes, which match nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._indexes: dict[HashKind, PhotoIndex] = {}

    def identify(self, ad: EnrichedAd, stored: StoredAd) -> EnrichedAd:
        """Stores an ad's pictures. The stored ad, and the one returned, get the tokens of the pictures they match."""
        photos = ad.photos or []
        showings = [showing for photo in photos for showing in self._showings(stored.number, photo)]
        self._store.photos.show(showings)
        # A supplied hash keeps its own token too, by which it is looked up and equals one of no stated kind.
        replaced = {photo.token for photo in photos if photo.kind == "views"}
        kept = [one for one in ad.identifiers if one.token not in replaced]
        stored.findings.identifiers = list(dict.fromkeys(kept + [Identifier("image", one.token) for one in showings]))
        self._store.ads.replace([stored], [stored])
        return replace(ad, identifiers=stored.findings.identifiers)

    def catch_up(self, ads: Sequence[EnrichedAd]) -> list[int]:
        """Gives pictures to the ads that were first stored without them, and returns those."""
        store, by_version = self._store, {ad.version: ad for ad in ads if ad.photos}
        numbers = set(store.ads.versions(by_version).values())
        late = store.ads.by_number(numbers - {showing.ad for showing in store.photos.shown_in(numbers)})
        for stored in late:
            before = stored.findings.identifiers
            for one in self.identify(replace(by_version[stored.version], identifiers=before), stored).identifiers:
                if one not in before:
                    store.identifiers.add(Shared(one.token, one.type), stored)
        return [stored.number for stored in late]

    def _showings(self, ad: int, photo: Photo) -> Iterator[Showing]:
        store, index = self._store, self._index(photo.kind)
        views = with_mirrors(photo.kind, as_rows(photo.kind, photo.hashes))
        matches = _matches(store, photo.kind, views, index.search(views))
        best = matches[0] if matches else None
        if not best or not (
            (best.view == 0 and best.likeness >= SAME_LIKENESS) or store.photos.count_with(best.token) >= MOST_COPIES
        ):
            token = best.token if best else photo.token
            index.add([number := store.photos.add(photo.kind, token, views[0].tobytes())], views[:1])
            matches[:1] = [PhotoMatch(number, token, best.likeness if best else 1.0, 0)]
        # Two crops may each match the whole picture and not each other, so one picture may have several tokens.
        return (Showing(ad, photo.token, one.token, photo.position, one.photo, one.likeness) for one in matches)

    def _index(self, kind: HashKind) -> PhotoIndex:
        exact = self._store.photos.ever_added() <= EXACT_HASHES
        if kind not in self._indexes or self._indexes[kind].exact != exact:
            self._indexes[kind] = index = PhotoIndex(kind, exact)
            for numbers, hashes in self._store.photos.hashes(kind):
                index.add(numbers, as_rows(kind, hashes))
        return self._indexes[kind]


def find_copies(store: Store, photo: Photo) -> list[PhotoMatch]:
    """Compares one picture with every stored hash."""
    views, near = with_mirrors(photo.kind, as_rows(photo.kind, photo.hashes)), set()
    for numbers, hashes in store.photos.hashes(photo.kind):
        (index := PhotoIndex(photo.kind, exact=True)).add(numbers, as_rows(photo.kind, hashes))
        near |= index.search(views)
    return _matches(store, photo.kind, views, near)


def likenesses(kind: HashKind, views: Hashes, hashes: Hashes) -> np.ndarray:
    """For each hash and each view, the share of the searched bits that agree, or 0 where the two don't match."""
    layout, differing = LAYOUTS[kind], np.bitwise_count(hashes[:, None] ^ views)
    searched, checked = differing[..., : layout.searched].sum(axis=2), differing[..., layout.searched :].sum(axis=2)
    return (1 - searched / (8 * layout.searched)) * ((searched <= layout.radius) & (checked <= layout.check_radius))


def _matches(store: Store, kind: HashKind, views: Hashes, near: Iterable[int]) -> list[PhotoMatch]:
    """The closest stored copy under each token, the closest first."""
    stored = store.photos.get(near)
    table = likenesses(kind, views, as_rows(kind, b"".join(one.hash for one in stored)))
    found = [
        PhotoMatch(one.number, one.token, float(row.max()), int(row.argmax()))
        for one, row in zip(stored, table, strict=True)
        if row.any()
    ]
    closest: dict[str, PhotoMatch] = {}
    for match in sorted(found, key=lambda match: (-match.likeness, match.photo)):
        closest.setdefault(match.token, match)
    return list(closest.values())


def tokens_as_given(store: Store, ad: StoredAd) -> list[str]:
    """The tokens that a stored ad had before its pictures were matched."""
    showings = store.photos.shown_in([ad.number])
    tokens = {one.token for one in ad.findings.identifiers} - {one.token for one in showings}
    return list(tokens | {one.own_token for one in showings})


def explain_photos(store: Store, earlier: StoredAd, later: StoredAd) -> list[str]:
    """Which pictures of two ads match, and how closely. Hubs are left out."""
    own, others = store.photos.shown_in([earlier.number]), defaultdict(list)
    for showing in store.photos.shown_in([later.number]):
        others[showing.token].append(showing)
    sharing = store.identifiers.sharing(others)
    pairs = {
        (one.position, other.position): 1.0 if one.own_token == other.own_token else min(one.likeness, other.likeness)
        for one in own
        for other in others.get(one.token, [])[:1]
        if sharing[one.token].status != "hub"
    }
    return [
        f"picture {one} of the first ad is picture {other} of the second, {likeness:.0%} alike"
        for (one, other), likeness in list(pairs.items())[:MOST_EXPLAINED]
    ]
