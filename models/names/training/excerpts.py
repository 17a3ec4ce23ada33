"""Chooses what the teachers read. They manage a few ads a second, so they get the parts of a feed that teach most."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.units import Features, Units
from adwatch.models.words import Words
from adwatch.schemas.enriched import MaskedText

# A text is cut into excerpts of at most this many characters, at a sentence's end where it has one. Most ads fit whole.
EXCERPT_LENGTH = 320
# Of a larger feed, a random sample of so many texts is kept, which bounds memory.
MOST_TEXTS = 50_000
# This share of the excerpts is drawn by chance, to find what the student overlooks.
RANDOM_SHARE = 0.25
# A word is the reason for choosing an excerpt at most so many times.
EXCERPTS_PER_WORD = 2

_SHORTEST, _LONGEST = EXCERPT_LENGTH // 4 + 1, EXCERPT_LENGTH - 1
_EXCERPT = re.compile(
    rf"""\S (?: .{{0,{_LONGEST}}} \Z
              | .{{{_SHORTEST},{_LONGEST}}} (?<=\n)
              | .{{{_SHORTEST},{_LONGEST}}} (?<=[.!?]) (?=\s)
              | .{{0,{_LONGEST}}} (?=\s)
              | .{{{_LONGEST}}} )""",
    re.DOTALL | re.VERBOSE,
)


def sample_texts(texts: Iterable[MaskedText], most: int = MOST_TEXTS) -> list[MaskedText]:
    """A uniform sample in one pass, without exact copies."""
    rng, kept = random.Random(0), []
    for seen, text in enumerate(texts):
        if seen < most:
            kept.append(text)
        elif (place := rng.randrange(seen + 1)) < most:
            kept[place] = text
    return list(dict.fromkeys(kept))


def split_excerpts(text: MaskedText) -> list[MaskedText]:
    return [MaskedText(excerpt.rstrip()) for excerpt in _EXCERPT.findall(text)]


def _suspects(excerpts: Sequence[MaskedText], student: NameTagger) -> Iterator[tuple[float, int, int]]:
    """For each word that may be a name: the student's log-odds, the word's hash, and its excerpt."""
    for start in range(0, len(excerpts), 1000):
        units = Units(Words(excerpts[start : start + 1000]))
        candidates, odds = student.judge(Features(units, student.lexicon))
        columns = (odds[:, 0], units.hashes[candidates], units.owners[candidates] + start)
        yield from zip(*(np.asarray(column).tolist() for column in columns), strict=True)


def choose_excerpts(texts: Sequence[MaskedText], count: int, student: NameTagger) -> list[MaskedText]:
    """Mostly those where the student comes nearest to finding a name, each for another word."""
    excerpts = list(dict.fromkeys(excerpt for text in texts for excerpt in split_excerpts(text)))
    if len(excerpts) <= count:
        return excerpts
    chosen: set[int] = set()
    uses: dict[int, int] = {}
    for _, word, excerpt in sorted(_suspects(excerpts, student), reverse=True):
        if len(chosen) < count * (1 - RANDOM_SHARE) and uses.get(word, 0) < EXCERPTS_PER_WORD:
            uses[word] = uses.get(word, 0) + 1
            chosen.add(excerpt)
    others = [at for at in range(len(excerpts)) if at not in chosen]
    chosen.update(random.Random(0).sample(others, count - len(chosen)))
    return [excerpts[at] for at in sorted(chosen)]
