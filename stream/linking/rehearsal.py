"""Plays labelled ads through the matcher as streams of many sizes, to give the link model pairs to learn from."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from adwatch.models.links.features import Floats
from adwatch.models.links.language import Language
from adwatch.models.style.encoder import Encoder, pack_vectors
from adwatch.models.words import Positions, Words
from adwatch.schemas.enriched import EnrichedAd, MaskedText
from adwatch.stream.linking.intake import take_in
from adwatch.stream.linking.memory import CHECKPOINT_TEXTS
from adwatch.stream.linking.store import Store
from adwatch.stream.linking.texts import Texts

Labelled = Sequence[tuple[EnrichedAd, Hashable]]

SMALL_STORES = (8, 8, 8, 16, 16, 32, 60, 60, 150, 150, 400, 1200)
# A file of at most this many ads is also played among this many of each larger file's.
GUESTS = 400
HOSTS = 1500
# A pasted notice misleads where it is much of the ad.
NOTICES = 2
SHORT_CHARACTERS = 200


class Rehearsal(NamedTuple):
    """`vendors[n - 1]` is the vendor of text n."""

    texts: Positions
    candidates: Positions
    evidence: dict[str, Floats]
    vendors: list[Hashable]

    @property
    def same_vendor(self) -> np.ndarray:
        pairs = zip(self.texts.tolist(), self.candidates.tolist(), strict=True)
        return np.array([self.vendors[text - 1] == self.vendors[candidate - 1] for text, candidate in pairs])


def embedded(file: Labelled, encoder: Encoder) -> Labelled:
    """The ads with this encoder's vectors, so that no stream has to embed them again."""
    vectors = []
    for start in range(0, len(file), CHECKPOINT_TEXTS):
        vectors += pack_vectors(encoder.embed(Words([ad.body for ad, _ in file[start : start + CHECKPOINT_TEXTS]])))
    return [
        (replace(ad, vector=vector, style_fingerprint=encoder.fingerprint, key_fingerprint=UNSET), vendor)
        for (ad, vendor), vector in zip(file, vectors, strict=True)
    ]


def streams(files: Sequence[Labelled], rng: random.Random) -> Iterator[Labelled]:
    """Each file whole, in small stores, and as a newcomer among other writing, both spread out and in one burst."""
    for file in files:
        yield file
        for size in SMALL_STORES:
            if size < len(file):
                yield _disguised(_some_vendors(file, size, rng), rng)
    for guests, hosts in permutations(files, 2):
        if len(guests) <= GUESTS < len(hosts):
            mixed = [*_some_vendors(hosts, HOSTS, rng), *guests]
            yield _disguised(rng.sample(mixed, len(mixed)), rng)
            yield _disguised([*_some_vendors(hosts, HOSTS, rng), *rng.sample(guests, len(guests))], rng)


def _some_vendors(file: Labelled, size: int, rng: random.Random) -> Labelled:
    ads_of = defaultdict(list)
    for labelled in file:
        ads_of[labelled[1]].append(labelled)
    chosen = [labelled for ads in rng.sample(list(ads_of.values()), len(ads_of)) for labelled in ads[: 3 + size // 8]]
    return rng.sample(chosen[:size], min(size, len(chosen)))


def _disguised(stream: Labelled, rng: random.Random) -> Labelled:
    """Now and then with no cities or with one, so that having a city tells the model nothing about the kind of feed."""
    stream = _with_notices(stream, rng)
    draw = rng.random()
    if draw < 0.5:
        return [(replace(ad, city=None if draw < 0.25 else ad.city or "here"), vendor) for ad, vendor in stream]
    return stream


def _with_notices(stream: Labelled, rng: random.Random) -> Labelled:
    """Has a few sets of strangers paste one notice each, too seldom for it to be known as boilerplate."""
    stream = list(stream)
    short = [at for at, (ad, _) in enumerate(stream) if len(ad.text) < SHORT_CHARACTERS]
    for _ in range(min(len(short) // 50, NOTICES)):
        lender, *pasters = rng.sample(short, rng.randrange(4, 12))
        words = stream[lender][0].text.split()
        notice, on_top = " ".join(rng.sample(words, len(words))), rng.random() < 0.2
        for at in pasters:
            ad, vendor = stream[at]
            text = rng.choice("\n ").join((notice, ad.text) if on_top else (ad.text, notice))
            stream[at] = replace(ad, text=MaskedText(text), vector=UNSET), vendor
    return stream


def rehearse(stream: Labelled, encoder: Encoder, language: Language) -> Rehearsal:
    vendor_of = {ad.version: vendor for ad, vendor in stream}
    parts, vendors = [], list[Hashable]()
    with Store.open(None, None) as store, store.transaction():
        texts = Texts(store, encoder, language)
        for run in take_in(store, [ad for ad, _ in stream]):
            if originals := [new.ad for new in run if new.is_original]:
                parts.append(texts.add(len(vendors) + 1, originals))
                vendors += [vendor_of[ad.version] for ad in originals]
            texts.pass_checkpoint()
    return Rehearsal(
        np.concatenate([part.texts for part in parts]),
        np.concatenate([part.candidates for part in parts]),
        {name: np.concatenate([part.evidence[name] for part in parts]) for name in parts[0].evidence},
        vendors,
    )
