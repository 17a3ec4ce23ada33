"""All that linking reads of a text: its style vector, its coded words, and the traits of its first ad."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.grams import GAP_MASK, Codes, Grams, encode, gaps_before, split
from adwatch.models.links.habits import HABITS, measure_habits
from adwatch.models.style.encoder import Encoder, unpack_vectors
from adwatch.models.words import Words
from adwatch.schemas.enriched import EnrichedAd, Identifier, MaskedText

# Of a longer text, the two ends are kept: openings and sign-offs are what posters repeat.
MAX_WORDS = 600
KEPT_CONTACTS = 3
KEPT_NAMES = 2
_NAME = np.uint32(1 << 31)

# A string stands as its hash, and 0 for none. `page` is a site's front page that the ad links.
# The matcher fills in the last two: the cosines of the text's nearest, sixth and last neighbour, and the number of
# earlier texts that have one of its contacts.
TRAITS = np.dtype(
    [
        ("posted_at", "<f8"),
        ("position", "<f4", 2),
        ("city", "<u4"),
        ("source", "<u4"),
        ("page", "<u4"),
        ("age", "<u4"),
        ("contacts", "<u4", KEPT_CONTACTS),
        ("names", "<u4", KEPT_NAMES),
        ("title_words", "<u2"),
        ("habits", "u1", len(HABITS)),
        ("density", "<f2", 3),
        ("earlier", "u1"),
    ]
)
Traits = NDArray[np.void]


class Sketches(NamedTuple):
    vectors: NDArray[np.int8]
    words: list[bytes]
    traits: Traits


def sketch(ads: Sequence[EnrichedAd], encoder: Encoder) -> Sketches:
    words = Words([ad.body for ad in ads])
    gaps = gaps_before(words)
    coded = split(_without_names(encode(words, gaps), words, ads), words.offsets)
    half = 2 * MAX_WORDS
    coded = [text if len(text) <= 2 * half else text[:half] + text[-half:] for text in coded]
    traits = _traits(ads)
    title_ends = words.char_offsets[:-1] + [len(ad.title) for ad in ads]
    traits["title_words"] = np.searchsorted(words.starts, title_ends) - words.offsets[:-1]
    traits["habits"] = measure_habits(words, gaps)
    return Sketches(_vectors(ads, encoder), coded, traits)


def sketched_grams(ads: Sequence[EnrichedAd]) -> Grams:
    """The n-grams that the ads' sketches would have."""
    words = Words([ad.body for ad in ads])
    return Grams(split(_without_names(encode(words, gaps_before(words)), words, ads), words.offsets))


def is_contact(identifier: Identifier) -> bool:
    """Whether it is a way to reach one poster."""
    return not identifier.public and identifier.type != "image"


def hash_of(value: str | None) -> int:
    return crc32(value.encode()) if value else 0


def _vectors(ads: Sequence[EnrichedAd], encoder: Encoder) -> NDArray[np.int8]:
    """An ad's own vector is used if `encoder` made it."""
    vectors = np.empty((len(ads), encoder.dimensions), np.float32)
    given = {
        row: ad.vector
        for row, ad in enumerate(ads)
        if isinstance(ad.vector, bytes) and ad.style_fingerprint == encoder.fingerprint
        if len(ad.vector) == 2 * encoder.dimensions
    }
    vectors[list(given)] = unpack_vectors(list(given.values()), encoder.dimensions)
    if missing := [row for row in range(len(ads)) if row not in given]:
        # Rounded as it is on Kafka, so that it doesn't matter where a text was embedded.
        vectors[missing] = encoder.embed(Words([ads[row].body for row in missing])).astype(np.float16)
    vectors *= 127 / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    return np.rint(vectors).astype(np.int8)


def _traits(ads: Sequence[EnrichedAd]) -> Traits:
    traits = np.zeros(len(ads), TRAITS)
    traits["posted_at"] = [ad.posted_at.timestamp() if ad.posted_at else np.nan for ad in ads]
    traits["position"] = [(ad.place.latitude, ad.place.longitude) if ad.place else (np.nan, np.nan) for ad in ads]
    traits["city"] = [ad.place.id if ad.place else hash_of(ad.city and ad.city.casefold()) for ad in ads]
    traits["source"] = [hash_of(ad.source) for ad in ads]
    traits["age"] = [hash_of(ad.ages[0]) if ad.ages else 0 for ad in ads]
    traits["names"] = [_hashes(ad.advertised, KEPT_NAMES) for ad in ads]
    traits["contacts"] = [_hashes((i.token for i in ad.identifiers if is_contact(i)), KEPT_CONTACTS) for ad in ads]
    traits["page"] = [_hashes((i.token for i in ad.identifiers if i.public and i.type == "url"), 1)[0] for ad in ads]
    return traits


def _hashes(values: Iterable[str], count: int) -> list[int]:
    return [*map(hash_of, values), *[0] * count][:count]


def _without_names(codes: Codes, words: Words, ads: Sequence[EnrichedAd]) -> Codes:
    """Gives every advertised name one code. Strangers share names, and a template is the same with any name."""
    names = Words([MaskedText(" ".join(ad.advertised)) for ad in ads])
    named = np.isin(words.folded + words.owners.astype(np.uint64), names.folded + names.owners.astype(np.uint64))
    return np.where(named, _NAME | codes & GAP_MASK, codes)
