"""Ordinary words and given names, in every language that has `words.txt` and `given_names.txt`."""

from functools import cache

from adwatch.models.languages import files


@cache
def _read(name: str) -> frozenset[str]:
    return frozenset().union(*(path.read_text("utf-8").split() for path in files(name).values()))


def is_ordinary(word: str) -> bool:
    word, words = word.lower(), _read("words.txt")
    return word in words or word.removesuffix("s") in words or word + "s" in words


def is_given_name(word: str) -> bool:
    return word.lower() in _read("given_names.txt")
