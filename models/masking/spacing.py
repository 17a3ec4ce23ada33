"""Closes up what is written l e t t e r by l e t t e r, so that the finders can read it."""

import re
from collections.abc import Iterator

from ahocorasick_rs import BytesAhoCorasick

from adwatch.models.masking.mailboxes import MAIL_HOSTS
from adwatch.models.masking.spans import Pattern
from adwatch.models.masking.vocabulary import letters_of

# Two spaces may stand between its words.
_SPACED = re.compile(r"(?<![\w'])(?:[\w@./:-] {1,2}){3,}+(?:[\w](?![\w']))?")
_INK = bytes(byte if byte == ord(" ") else ord("x") for byte in range(256))
_HOSTS = BytesAhoCorasick([host.encode() for host in MAIL_HOSTS])
_BROKEN_HOST = Pattern(rf"\b(?:{'|'.join('[ ]?'.join(host) for host in sorted(MAIL_HOSTS))})\b")


def close_up(text: str) -> tuple[str, list[int]]:
    """The text with no spaces inside spaced-out words, and the index that each of its characters had."""
    dropped = set(_spaces(text))
    if not dropped:
        return "", []
    kept = [index for index in range(len(text)) if index not in dropped]
    return "".join([text[index] for index in kept]), kept


def _spaces(text: str) -> Iterator[int]:
    has_host = _HOSTS.find_matches_as_indexes(letters_of(text).translate(None, b" "))
    hosts = _BROKEN_HOST.re.finditer(text) if has_host else ()
    ink = text.encode("ascii", "replace").translate(_INK)
    spaced = _SPACED.finditer(text) if b" x x " in ink or b" x  x " in ink else ()
    for stretch in (*spaced, *hosts):
        if sum(map(str.isalpha, stretch[0])) >= 3:
            spaces = re.finditer(r"(?<=\S) (?=\S)", stretch[0])
            yield from (stretch.start() + space.start() for space in spaces)
