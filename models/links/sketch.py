"""All that linking reads of a text: its style vector, its coded words and its traits, with boilerplate left out."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.grams import GAP_MASK, PASSAGE, Codes, Grams, among, covered, encode, gaps_before, runs, split
from adwatch.models.links.habits import HABITS, measure_habits
from adwatch.models.style.encoder import Encoder, unpack_vectors
from adwatch.models.words import Words
from adwatch.schemas.enriched import EnrichedAd, Identifier, MaskedText

# Of a longer text, the two ends are kept: openings and sign-offs are what posters repeat.
MAX_WORDS = 600
# Three n-grams in a row are six words. A shorter match with boilerplate is ordinary language.
BOILERPLATE_GRAMS = 3
_NAME = np.uint32(1 << 31)

# `city` is a hash, zero where there is none. The facts are those of the first ad that had the text.
# `density` is filled in by the search: the cosines of the text's nearest, sixth and last neighbour.
TRAITS = np.dtype(
    [
        ("posted_at", "<f8"),
        ("city", "<u4"),
        ("density", "<f2", 3),
        ("title_words", "<u2"),
        ("has_contact", "u1"),
        ("habits", "u1", len(HABITS)),
    ]
)


class Sketches(NamedTuple):
    vectors: NDArray[np.int8]
    words: list[bytes]
    traits: NDArray[np.void]


def sketch(ads: Sequence[EnrichedAd], encoder: Encoder, boilerplate: Codes) -> Sketches:
    """Sketches each ad's text. The ad's own vector is used if `encoder` made it and nothing was left out."""
    bodies = [ad.body for ad in ads]
    words, gaps, codes = _read(bodies)
    title_ends = words.char_offsets[:-1] + [len(ad.title) for ad in ads]
    title_words = np.searchsorted(words.starts, title_ends) - words.offsets[:-1]
    stripped = _strip(words, codes, boilerplate) if len(boilerplate) else {}
    if stripped:
        bodies = [stripped.get(row, body) for row, body in enumerate(bodies)]
        words, gaps, codes = _read(bodies)

    vectors = np.empty((len(ads), encoder.dimensions), np.float32)
    given = {
        row: ad.vector
        for row, ad in enumerate(ads)
        if isinstance(ad.vector, bytes) and ad.style_fingerprint == encoder.fingerprint and row not in stripped
        if len(ad.vector) == 2 * encoder.dimensions
    }
    vectors[list(given)] = unpack_vectors(list(given.values()), encoder.dimensions)
    if missing := [row for row in range(len(ads)) if row not in given]:
        # Rounded as it is on Kafka, so that it doesn't matter where a text was embedded.
        vectors[missing] = encoder.embed(Words([bodies[row] for row in missing])).astype(np.float16)
    vectors *= 127 / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)

    traits = np.zeros(len(ads), TRAITS)
    traits["posted_at"] = [ad.posted_at.timestamp() if ad.posted_at else np.nan for ad in ads]
    traits["city"] = [crc32(ad.city.casefold().encode()) if ad.city else 0 for ad in ads]
    traits["title_words"] = title_words
    traits["has_contact"] = [has_contact(ad.identifiers) for ad in ads]
    traits["habits"] = measure_habits(words, gaps)
    coded = split(_without_names(codes, words, ads), words.offsets)
    half = 2 * MAX_WORDS
    coded = [text if len(text) <= 2 * half else text[:half] + text[-half:] for text in coded]
    return Sketches(np.rint(vectors).astype(np.int8), coded, traits)


def sketched_grams(ads: Sequence[EnrichedAd]) -> Grams:
    """The n-grams that the ads' sketches would have."""
    words, _, codes = _read([ad.body for ad in ads])
    return Grams(split(_without_names(codes, words, ads), words.offsets))


def has_contact(identifiers: Sequence[Identifier]) -> bool:
    return any(not identifier.public and identifier.type != "image" for identifier in identifiers)


def _read(bodies: Sequence[MaskedText]) -> tuple[Words, NDArray[np.uint8], Codes]:
    words = Words(bodies)
    gaps = gaps_before(words)
    return words, gaps, encode(words, gaps)


def _without_names(codes: Codes, words: Words, ads: Sequence[EnrichedAd]) -> Codes:
    """Gives every advertised name one code. Strangers share names, and a template is the same with any name."""
    names = Words([MaskedText(" ".join(ad.advertised)) for ad in ads])
    named = np.isin(words.folded + words.owners.astype(np.uint64), names.folded + names.owners.astype(np.uint64))
    return np.where(named, _NAME | codes & GAP_MASK, codes)


def boilerplate_words(grams: Grams, boilerplate: Codes) -> NDArray[np.bool_]:
    """Which words lie in boilerplate, given the sorted hashes of its passage n-grams."""
    return covered(grams, among(grams[PASSAGE], boilerplate), BOILERPLATE_GRAMS)


def without_boilerplate(texts: Sequence[MaskedText], boilerplate: Codes) -> list[MaskedText]:
    if not texts or not len(boilerplate):
        return list(texts)
    words, _, codes = _read(texts)
    stripped = _strip(words, codes, boilerplate)
    return [stripped.get(row, text) for row, text in enumerate(texts)]


def _strip(words: Words, codes: Codes, boilerplate: Codes) -> dict[int, MaskedText]:
    """The texts that hold boilerplate, without it."""
    stripped: dict[int, MaskedText] = {}
    grams = Grams(split(codes, words.offsets))
    starts, ends = runs(boilerplate_words(grams, boilerplate), grams.owners)
    for start, end in zip(starts[::-1].tolist(), ends[::-1].tolist(), strict=True):
        row = int(grams.owners[start])
        text, origin = stripped.get(row, words.texts[row]), words.char_offsets[row]
        stripped[row] = MaskedText(text[: words.starts[start] - origin].rstrip() + text[words.ends[end - 1] - origin :])
    return stripped
