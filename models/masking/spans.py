"""What a finder reports, and the patterns that finders are made of."""

import re
from collections.abc import Iterator
from functools import cached_property
from re import Match
from typing import Literal, NamedTuple

Kind = Literal["phone", "email", "url", "handle", "age", "date", "post_id"]
Regex = re.Pattern[str]
CONTACT_KINDS = frozenset({"phone", "email", "url", "handle"})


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

    def around(self, text: str, clue: Regex, reach: int = 100) -> Iterator[Match[str]]:
        """The matches, for a pattern that holds a clue and has under `reach` characters. A clue is quicker to find."""
        clues = [found.start() for found in clue.finditer(text)]
        return self.re.finditer(text, max(0, clues[0] - reach), clues[-1] + reach) if clues else iter(())

    def at(self, text: str, position: int) -> bool:
        return self.re.match(text, position) is not None
