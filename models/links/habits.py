"""A writer's habits: how a text's words divide among kinds, and what stands between them."""

import numpy as np
from numpy.typing import NDArray

from adwatch.models.words import DIGIT, SYMBOL, UPPER, Words
from adwatch.schemas.enriched import MaskedText

# Each habit in plain words, with the share of a text's words from which it is worth pointing out.
HABITS = {
    "lower case throughout": 0.88,
    "a capital on most words": 0.45,
    "words in capitals": 0.25,
    "many figures": 0.12,
    "many full stops": 0.15,
    "many commas": 0.11,
    "many exclamation marks": 0.06,
    "many dashes": 0.06,
    "many keyboard symbols": 0.2,
    "many emoji": 0.08,
    "writing as “I”": 0.09,
    "writing as “we”": 0.04,
    "words run together with symbols": 0.6,
    "single spaces only": 1.0,
    "extra spaces": 0.08,
    "many short lines": 0.15,
}
LOWER_CASE, CAPITALISED, CAPITALS, FIGURE, STOP, COMMA, EXCLAMATION, DASH, KEYBOARD, EMOJI, SINGULAR, PLURAL, GAP = (
    range(13)
)

_SYMBOLS = np.full(129, KEYBOARD, np.uint8)
_SYMBOLS[[*map(ord, ".,!-"), 128]] = STOP, COMMA, EXCLAMATION, DASH, EMOJI
_PRONOUNS = {SINGULAR: Words([MaskedText("i my me im")]).folded, PLURAL: Words([MaskedText("we our us")]).folded}


def measure_habits(words: Words, gaps: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """For each text and habit, the square root of its share of the words, from 0 to 255."""
    first, last = words.kinds.take(words.starts), words.kinds.take(words.ends - 1)
    kinds = (first == UPPER).astype(np.uint8)
    kinds += kinds & (last == UPPER)
    kinds[first == DIGIT] = FIGURE
    symbols = np.flatnonzero(first == SYMBOL)
    kinds[symbols] = _SYMBOLS.take(words.folded_chars.take(words.starts.take(symbols)), mode="clip")
    for habit, pronouns in _PRONOUNS.items():
        kinds[np.isin(words.folded, pronouns)] = habit
    rows = words.owners * len(HABITS)
    counts = np.bincount(np.concatenate([rows + kinds, rows + GAP + gaps]), minlength=len(words) * len(HABITS))
    shares = counts.reshape(-1, len(HABITS)) / np.maximum(np.diff(words.offsets), 1)[:, None]
    return (255 * np.sqrt(shares)).astype(np.uint8)


def marked_habits(habits: NDArray[np.uint8]) -> list[str]:
    """The habits that stand out in every one of these texts."""
    least = (habits.min(axis=0) / 255) ** 2
    return [habit for (habit, notable), share in zip(HABITS.items(), least, strict=True) if share >= notable]
