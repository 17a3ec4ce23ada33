"""Closes up what is written l e t t e r by l e t t e r, so that the finders can read it."""

import re
from collections.abc import Iterator
from itertools import combinations

from adwatch.models.masking.mailboxes import MAIL_HOSTS
from adwatch.models.masking.spans import Pattern
from adwatch.models.masking.vocabulary import Clues

# Two spaces may stand between its words.
_SPACED = re.compile(r"(?<![\w'])(?:[\w@./:-] {1,2}){3,}+(?:[\w](?![\w']))?")
_BEFORE_LONE_PAIR = re.compile(" (?=[^ ]  ?[^ ] )")
_BROKEN_HOSTS = Clues(
    " ".join(filter(None, (host[:one], host[one:other], host[other:])))
    for host in MAIL_HOSTS
    for one, other in combinations(range(len(host)), 2)
)
_BROKEN_HOST = Pattern(rf"\b(?:{'|'.join('[ ]?'.join(host) for host in sorted(MAIL_HOSTS))})\b")


def close_up(text: str) -> tuple[str, list[int]]:
    """The text with no spaces inside spaced-out words, and the index that each of its characters had."""
    dropped = set(_spaces(text))
    if not dropped:
        return "", []
    kept = [index for index in range(len(text)) if index not in dropped]
    return "".join([text[index] for index in kept]), kept


def _spaces(text: str) -> Iterator[int]:
    hosts = _BROKEN_HOST.around(text, _BROKEN_HOSTS.find(text), 1, 1)
    for stretch in (*_spaced(text), *hosts):
        if sum(map(str.isalpha, stretch[0])) >= 3:
            spaces = re.finditer(r"(?<=\S) (?=\S)", stretch[0])
            yield from (stretch.start() + space.start() for space in spaces)


def _spaced(text: str) -> Iterator[re.Match[str]]:
    """A stretch starts just before two characters that stand alone, which are far quicker to find."""
    done = 0
    for second in map(re.Match.start, _BEFORE_LONE_PAIR.finditer(text)):
        if second > done and (found := _SPACED.match(text, second - 1 - (second > 1 and text[second - 1] == " "))):
            done = found.end()
            yield found
