"""Ordinary words and given names, counted in ads.

`python -m adwatch.models.masking.wordlists [ADS.jsonl...]` writes both lists again, from the project's corpus. The
files add ordinary words.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
# A word is ordinary if this many posters have it in lower case. With one, handles and typing slips would come in.
_MIN_POSTERS = 2
# In a large outside feed, even rare handles and slips occur twice.
_MIN_OUTSIDE_POSTERS = 3
_WORD = re.compile(r"(?<!\S)[a-z]{2,}(?=[,.!?]?(?:\s|$))")


@cache
def _read(name: str) -> frozenset[str]:
    return frozenset((_FOLDER / name).read_text("utf-8").split())


def is_ordinary(word: str) -> bool:
    word, words = word.lower(), _read("words.txt")
    return word in words or word.removesuffix("s") in words or word + "s" in words


def is_given_name(word: str) -> bool:
    return word.lower() in _read("names.txt")


def _read_ads(paths: Iterable[Path]) -> list[dict[str, Any]]:
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def _names_in(ad: dict[str, Any]) -> set[str]:
    return {ad[name["field"]][name["start"] : name["end"]].lower() for name in ad.get("mentions", [])}


def _count_posters(ads: list[dict[str, Any]]) -> Counter[str]:
    """How many posters use each word. Counted by ads, one vendor's handle would look ordinary."""
    uses = {
        (word, ad.get("vendor") or ad["id"]) for ad in ads for word in set(_WORD.findall(ad["text"])) - _names_in(ad)
    }
    return Counter(word for word, _ in uses)


def _write_lists(outside: list[Path]) -> None:
    corpus = _read_ads((_FOLDER.parent / "corpus").glob("*.jsonl"))
    names = Counter(name for ad in corpus for name in _names_in(ad) if re.fullmatch("[a-z]{3,}", name))
    ordinary = {word for word, posters in _count_posters(corpus).items() if posters >= max(_MIN_POSTERS, names[word])}
    given = names.keys() - ordinary
    more = _count_posters(_read_ads(outside))
    ordinary |= {word for word, posters in more.items() if posters >= _MIN_OUTSIDE_POSTERS} - given
    for name, listed in (("words.txt", ordinary), ("names.txt", given)):
        (_FOLDER / name).write_text("".join(f"{word}\n" for word in sorted(listed)), "utf-8")


if __name__ == "__main__":
    _write_lists(list(map(Path, sys.argv[1:])))
