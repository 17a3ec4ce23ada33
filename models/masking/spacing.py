"""Closes up what is written l e t t e r by l e t t e r, so that the finders can read it."""

import re
from collections.abc import Iterator

from adwatch.models.masking.mailboxes import MAIL_HOSTS
from adwatch.models.masking.spans import Pattern

# Two spaces may stand between its words.
_SPACED = re.compile(r"(?<![\w'])(?:[\w@./:-] {1,2}){3,}+(?:[\w](?![\w']))?")
_LONE_PAIR = re.compile(r" \S {1,2}\S ")
_HOST = re.compile("|".join(sorted(MAIL_HOSTS)))
_BROKEN_HOST = Pattern(rf"\b(?:{'|'.join('[ ]?'.join(host) for host in sorted(MAIL_HOSTS))})\b")


def close_up(text: str) -> tuple[str, list[int]]:
    """The text with no spaces inside spaced-out words, and the index that each of its characters had."""
    dropped = set(_spaces(text))
    kept = [index for index in range(len(text)) if index not in dropped] if dropped else []
    return "".join([text[index] for index in kept]), kept


def _spaces(text: str) -> Iterator[int]:
    hosts = _BROKEN_HOST.re.finditer(text) if _HOST.search(text.replace(" ", "").lower()) else ()
    spaced = _SPACED.finditer(text) if _LONE_PAIR.search(text) else ()
    for stretch in (*spaced, *hosts):
        if sum(map(str.isalpha, stretch[0])) >= 3:
            spaces = re.finditer(r"(?<=\S) (?=\S)", stretch[0])
            yield from (stretch.start() + space.start() for space in spaces)
