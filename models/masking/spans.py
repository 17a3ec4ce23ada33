"""What a finder reports, and the patterns that finders are made of."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from re import Match
from typing import Literal, NamedTuple

Kind = Literal["phone", "email", "url", "handle", "age", "date", "post_id"]
Regex = re.Pattern[str]
CONTACT_KINDS = frozenset({"phone", "email", "url", "handle"})
# Where a word or a sign starts and ends that a finder starts from.
Clue = tuple[int, int]


class Span(NamedTuple):
    """A stretch of text to mask.

    `value` is a contact's canonical form, and empty where it should link nothing. `years` is an age that the text
    states of a person.
    """

    start: int
    end: int
    kind: Kind
    value: str = ""
    disguised: bool = False
    public: bool = False
    under_18: bool = False
    years: int = 0

    def moved(self, distance: int) -> "Span":
        return self._replace(start=self.start + distance, end=self.end + distance)

    def __repr__(self) -> str:
        # Keeps raw contacts out of logs and tracebacks.
        return f"Span({self.start}, {self.end}, {self.kind})"


def places_of(part: str, whole: str) -> Iterator[int]:
    at = whole.find(part)
    while at >= 0:
        yield at
        at = whole.find(part, at + 1)


def signs_in(text: str, *signs: str) -> list[Clue]:
    return [(at, at + len(sign)) for sign in signs if sign in text for at in places_of(sign, text)]


def passages(text: str, clues: Iterable[Clue], before: int, after: int) -> list[Clue]:
    """The stretches of whole words around the clues, in order and apart. Most of a text is in none."""
    found: list[Clue] = []
    for first, last in sorted(clues):
        if found and last + after <= found[-1][1]:
            continue
        end = text.find(" ", last + after) + 1 or len(text)
        start = text.rfind(" ", found[-1][1] if found else 0, max(0, first - before)) + 1
        if found and start <= found[-1][1]:
            start = found.pop()[0]
        found.append((start, end))
    return found


class Pattern:
    """A verbose, case-blind regular expression that is compiled at first use: most feeds never need most of them."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def re(self) -> Regex:
        return re.compile(self._source, re.IGNORECASE | re.VERBOSE)

    def before(self, text: str, position: int, reach: int = 40) -> bool:
        """Whether the pattern occurs in the `reach` characters before the position, where `\\Z` stands."""
        return self.re.search(text, max(0, position - reach), position) is not None

    def around(self, text: str, clues: list[Clue], before: int, after: int) -> list[Match[str]]:
        """The matches that reach no further than this from a clue."""
        stretches = passages(text, clues, before, after) if clues else ()
        return [found for start, end in stretches for found in self.re.finditer(text, start, end)]

    def at(self, text: str, position: int) -> bool:
        return self.re.match(text, position) is not None
