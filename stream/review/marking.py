"""Cuts an ad's text into stretches to highlight. They stay plain text, which the template escapes."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from adwatch.models.links.evidence import Span
from adwatch.models.words import fold
from adwatch.schemas.enriched import PLACEHOLDER
from adwatch.stream.store.records import Text


class Stretch(NamedTuple):
    text: str
    classes: str


def mark(
    text: Text, names: Iterable[str], passages: Sequence[Span] = (), words: Iterable[str] = ()
) -> tuple[list[Stretch], list[Stretch]]:
    """The title and the text, marked for names, shared passages, placeholders and the words of a search."""
    body = text.body
    spans = {
        "shared": passages,
        "name": _occurrences(names, body),
        "masked": [found.span() for found in PLACEHOLDER.finditer(body)],
        "hit": _occurrences(words, fold(body)) if words else [],
    }
    start_of_text = len(body) - len(text.text)
    cuts = {0, len(text.title), start_of_text, len(body)}
    opening: dict[int, list[tuple[str, int]]] = {}
    for kind, found in spans.items():
        for start, end in found:
            cuts |= {start, end}
            opening.setdefault(start, []).append((kind, end))
    title: list[Stretch] = []
    rest: list[Stretch] = []
    ends = dict.fromkeys(spans, 0)
    for start, end in pairwise(sorted(cuts)):
        ends.update(opening.get(start, ()))
        stretch = Stretch(body[start:end], " ".join(kind for kind, until in ends.items() if until > start))
        if end <= len(text.title):
            title.append(stretch)
        elif start >= start_of_text:
            rest.append(stretch)
    return title, rest


def _occurrences(words: Iterable[str], text: str) -> list[Span]:
    """Where the words stand on their own. An emoji may stand inside a word."""
    longest_first = sorted(set(filter(None, words)), key=len, reverse=True)
    patterns = [
        rf"(?<![^\W_]){re.escape(word)}(?![^\W_])" if word[0].isalnum() else re.escape(word) for word in longest_first
    ]
    return [found.span() for found in re.finditer("|".join(patterns), text)] if patterns else []
