"""Says what two texts have in common, in a form that a person can check."""

import re
from functools import lru_cache

import numpy as np

from adwatch.models.links.grams import PAIR, PASSAGE, WORD, GramSets, Mask, covered, gaps_before, grams_of, runs
from adwatch.models.links.habits import marked_habits, measure_habits
from adwatch.models.links.language import Language
from adwatch.models.words import Words
from adwatch.schemas.enriched import PLACEHOLDER, MaskedText

Span = tuple[int, int]

PASSAGE_GRAMS = 3
MAX_QUOTES = 3
MAX_QUOTE_CHARACTERS = 120
MAX_PHRASES = 6
MAX_HABITS = 3
# Wording is worth quoting from the weight of one n-gram that about one poster in 200 uses.
QUOTED_WEIGHT = 0.35

_STUMPS = re.compile(r"^[A-Z_]*]|\[[A-Z_]*$")
_SAYS_SOMETHING = re.compile(r"\w|[^\x00-\x7f]|(\S)\1")


class _Comparison:
    def __init__(self, one: MaskedText, other: MaskedText) -> None:
        self.words = Words([one, other])
        self.grams = grams_of(self.words)

    def shared(self, family: int) -> Mask:
        if family == PASSAGE:
            first, second = np.split(self.grams[family], self.grams.offsets[1:2])
            return np.concatenate([np.isin(first, second), np.isin(second, first)])
        return GramSets(self.grams, family).holds(1 - self.grams.owners, self.grams)

    def passages(self) -> Mask:
        return covered(self.grams, self.shared(PASSAGE), PASSAGE_GRAMS)

    def spans(self, words: Mask) -> tuple[list[Span], list[Span]]:
        found: tuple[list[Span], list[Span]] = ([], [])
        for start, end in zip(*runs(words, self.grams.owners), strict=True):
            text = self.grams.owners[start]
            origin = self.words.char_offsets[text]
            found[text].append((int(self.words.starts[start] - origin), int(self.words.ends[end - 1] - origin)))
        return found

    def quotes(self, words: Mask, weights: np.ndarray, most: int) -> list[str]:
        """The weightiest stretches of these words in the first text."""
        starts, ends = runs(words & (self.grams.owners == 0), self.grams.owners)
        sums = np.append(0, weights.cumsum())
        weighed = zip(sums[ends] - sums[starts], self.words.starts[starts], self.words.ends[ends - 1], strict=True)
        quotes = dict.fromkeys(
            " ".join(self.words.joined[start:end].split())
            for weight, start, end in sorted(weighed, reverse=True)
            if weight >= QUOTED_WEIGHT
        )
        readable = dict.fromkeys(filter(None, map(_readable, quotes)))
        return [f"“{quote}”" for quote in readable][:most]


def _readable(quote: str) -> str:
    """Without the stump of a placeholder at either end. Nothing, if only placeholders and punctuation are left."""
    quote = _STUMPS.sub("", quote).strip(" ,.;:")
    if not _SAYS_SOMETHING.search(PLACEHOLDER.sub("", quote)):
        return ""
    return quote[:MAX_QUOTE_CHARACTERS] + "…" * (len(quote) > MAX_QUOTE_CHARACTERS)


def shared_passages(one: MaskedText, other: MaskedText) -> tuple[list[Span], list[Span]]:
    """Where each text has six words or more in a row that the other has too."""
    comparison = _Comparison(one, other)
    return comparison.spans(comparison.passages())


# A cluster's next alert cites most of the same links.
@lru_cache(2048)
def explain(one: MaskedText, other: MaskedText, language: Language) -> tuple[str, ...]:
    """Shared passages, then shorter wording, each the rarest first, and then habits."""
    comparison = _Comparison(one, other)
    passages, pairs = comparison.passages(), comparison.shared(PAIR)
    word_weights = comparison.shared(WORD) * language.weights(comparison.grams[WORD])
    weights = word_weights + pairs * language.weights(comparison.grams[PAIR])
    wording = (pairs | np.append(False, pairs[:-1]) | (word_weights >= QUOTED_WEIGHT)) & ~passages
    evidence = [f"passage: {quote}" for quote in comparison.quotes(passages, weights, MAX_QUOTES)]
    if quotes := comparison.quotes(wording, weights, MAX_PHRASES):
        evidence.append(f"wording: {', '.join(quotes)}")
    written = Words([MaskedText(PLACEHOLDER.sub("x", text)) for text in (one, other)])
    if habits := marked_habits(measure_habits(written, gaps_before(written))):
        evidence.append(f"habits: {', '.join(habits[:MAX_HABITS])}")
    return tuple(evidence)
