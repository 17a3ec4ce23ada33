"""Plays a labelled stream through the matcher, and keeps each pair that the link model would be asked about."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np

from adwatch.models.links.language import Language
from adwatch.models.links.sketch import hash_of, sketch
from adwatch.models.links.training import Examples
from adwatch.models.style.encoder import Encoder
from adwatch.stream.matching.index import TextIndex
from adwatch.stream.matching.matcher import Matcher, Matches
from adwatch.stream.matching.memory import TextMemory
from adwatch.stream.matching.schedule import due_texts, next_review
from adwatch.stream.matching.window import Window
from adwatch.stream.training.streams import Labelled

# A contact that this many vendors give stands for a hub that has been found.
HUB_VENDORS = 5
# Without a model, it is chance that picks the links to judge again.
LINKS_OF_A_TEXT = 2
# Real strangers share names far more often than invented ones do. So a stream has only so many.
NAME_POOLS = (6, 12, 25, 50, 100)


def play(stream: Labelled, encoder: Encoder, language: Language, rng: random.Random) -> Iterator[Examples]:
    firsts = {ad.body: (ad, vendor) for ad, vendor in reversed(stream)}
    ads, vendors = zip(*map(firsts.get, dict.fromkeys(ad.body for ad, _ in stream)), strict=True)
    numbered: dict[Hashable, int] = {}
    vendor_of = np.array([-1, *(numbered.setdefault(vendor, len(numbered)) for vendor in vendors)])
    memory = TextMemory(encoder.dimensions, encoder.scale, lambda _: ())
    matcher = Matcher(memory, TextIndex(), Window(memory, language))
    matcher.window.hubs = _hubs(stream)
    candidates = defaultdict(list)
    done, pool = 0, rng.choice(NAME_POOLS)
    while done < len(ads):
        last = min(next_review(done), len(ads))
        sketches = sketch(ads[done:last], encoder)
        names = sketches.traits["names"]
        names[:] = (names % pool + 1) * (names != 0)
        new = matcher.match_new(np.arange(done + 1, last + 1), sketches)
        yield _examples(new, vendor_of)
        for text, candidate in zip(new.texts.tolist(), new.candidates.tolist(), strict=True):
            candidates[text].append(candidate)
        matcher.window.advance(last)
        due = due_texts(done, last)
        due = sorted(rng.sample(due, min(len(due), last - done)))
        linked = [(text, other) for text in due for other in _some(candidates[text], rng)]
        yield _examples(matcher.match_again(np.array(due), linked, last), vendor_of)
        done = last


def _some(candidates: list[int], rng: random.Random) -> list[int]:
    return rng.sample(candidates, min(len(candidates), LINKS_OF_A_TEXT))


def _hubs(stream: Labelled) -> set[int]:
    users = defaultdict(set)
    for ad, vendor in stream:
        for identifier in ad.identifiers:
            users[identifier.token].add(vendor)
    return {hash_of(token) for token, vendors in users.items() if len(vendors) >= HUB_VENDORS}


def _examples(matches: Matches, vendor_of: np.ndarray) -> Examples:
    """Two texts with one contact need no model, and would teach it that contacts are missing for a reason."""
    kept = ~matches.one_poster
    texts, candidates = matches.texts[kept], matches.candidates[kept]
    same_vendor = vendor_of[texts] == vendor_of[candidates]
    _, groups = np.unique(texts, return_inverse=True)
    evidence = np.array(list(matches.evidence.values()), np.float16).T[kept]
    return Examples(list(matches.evidence), evidence, same_vendor, np.bincount(groups, same_vendor).take(groups))
