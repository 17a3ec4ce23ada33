"""Cuts an ad's text into stretches to highlight. They stay plain text, which the template escapes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from adwatch.models.links.evidence import Span
from adwatch.models.words import fold
from adwatch.schemas.enriched import PLACEHOLDER
from adwatch.stream.store.records import Text

# A sample has so many characters before its first match, and so many in all.
LEAD_IN = 100
SAMPLE = 260
# As the search index cuts words: a flag, a run of letters and digits, or a single emoji or ideograph.
_WORD = re.compile(r"[\U0001f1e6-\U0001f1ff]{2}|[^\W_\u3400-\u9fff]+|[^\x00-\x7f\s\ufe00-\ufe0f\u200b-\u200d’‘]")


class Stretch(NamedTuple):
    text: str
    classes: str


def mark(
    text: Text, names: Iterable[str], passages: Sequence[Span] = (), terms: Sequence[str] = ()
) -> tuple[list[Stretch], list[Stretch]]:
    """The title and the text, marked for names, shared passages, placeholders and the terms of a search. A term is
    plain words in a row, or a placeholder."""
    body = text.body
    placeholders = list(PLACEHOLDER.finditer(body))
    spans = {
        "shared": passages,
        "name": _occurrences(names, body),
        "masked": [found.span() for found in placeholders],
        "hit": _matches(terms, body) + [found.span() for found in placeholders if found[0] in terms] if terms else [],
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
        ends.update((kind, max(until, ends[kind])) for kind, until in opening.get(start, ()))
        stretch = Stretch(body[start:end], " ".join(kind for kind, until in ends.items() if until > start))
        if end <= len(text.title):
            title.append(stretch)
        elif start >= start_of_text:
            rest.append(stretch)
    return title, rest


def sample(text: Text, names: Iterable[str], terms: Sequence[str]) -> list[Stretch]:
    """A few marked lines of an ad, from just before its first match."""
    title, rest = mark(text, names, (), terms)
    stretches = [*title, *[Stretch(" · ", "")] * bool(title and rest), *rest]
    first = next((at for at, stretch in enumerate(stretches) if "hit" in stretch.classes), 0)
    shown = stretches[:first]
    if len(before := "".join(stretch.text for stretch in shown)) > LEAD_IN:
        shown = [Stretch("… " + before[-LEAD_IN:].split(" ", 1)[-1], "")]
    room = SAMPLE - sum(len(stretch.text) for stretch in shown)
    for stretch in stretches[first:]:
        if len(stretch.text) > room:
            return [*shown, stretch._replace(text=stretch.text[:room].rsplit(" ", 1)[0]), Stretch(" …", "")]
        shown.append(stretch)
        room -= len(stretch.text)
    return shown


def _occurrences(names: Iterable[str], text: str) -> list[Span]:
    """Where they stand on their own."""
    longest_first = map(re.escape, sorted(set(filter(None, names)), key=len, reverse=True))
    pattern = "|".join(longest_first)
    return [found.span() for found in re.finditer(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", text)] if pattern else []


def _matches(terms: Sequence[str], text: str) -> list[Span]:
    """Matches that overlap are one."""
    wanted, sizes = _as_words(tuple(terms))
    found = list(_WORD.finditer(fold(PLACEHOLDER.sub(lambda found: " " * len(found[0]), text))))
    words, spans = tuple(word[0] for word in found), list[Span]()
    for at in range(len(words)):
        for size in sizes:
            if at + size <= len(words) and words[at : at + size] in wanted:
                start, end = found[at].start(), found[at + size - 1].end()
                if spans and start < spans[-1][1]:
                    start, end = spans[-1][0], max(spans.pop()[1], end)
                spans.append((start, end))
    return spans


@lru_cache(4)
def _as_words(terms: tuple[str, ...]) -> tuple[set[tuple[str, ...]], set[int]]:
    wanted = {tuple(_WORD.findall(term)) for term in terms if not PLACEHOLDER.fullmatch(term)} - {()}
    return wanted, set(map(len, wanted))
