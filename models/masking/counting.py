"""Writes a language's lists of ordinary words and given names. It needs the `train` extra.

python -m adwatch.models.masking.counting es es_ES es_MX   # from wordfreq, and from Faker's names for these locales
python -m adwatch.models.masking.counting en [ADS.jsonl...]   # from the project's corpus; the files add words
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from adwatch.models.languages import FOLDER
from adwatch.models.masking.reading import read

# A word is ordinary if this many posters have it in lower case. With one, handles and typing slips would come in.
_MIN_POSTERS = 2
# In a large outside feed, even rare handles and slips occur twice.
_MIN_OUTSIDE_POSTERS = 3
# Further down a language's words, surnames and nicknames outnumber the ordinary ones.
_MOST_FREQUENT = 12_000
_WORD = re.compile(r"(?<!\S)[a-z]{2,}(?=[,.!?]?(?:\s|$))")
_NAME = re.compile("[a-z]{3,}")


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


def _count_english(outside: list[str]) -> tuple[set[str], set[str]]:
    ads = _read_ads((FOLDER.parent / "corpus").glob("*.jsonl"))
    corpus = [ad for ad in ads if ad.get("lang", "en") == "en"]
    names = Counter(name for ad in corpus for name in _names_in(ad) if _NAME.fullmatch(name))
    ordinary = {word for word, posters in _count_posters(corpus).items() if posters >= max(_MIN_POSTERS, names[word])}
    given = names.keys() - ordinary
    more = _count_posters(_read_ads(map(Path, outside)))
    return ordinary | {word for word, posters in more.items() if posters >= _MIN_OUTSIDE_POSTERS} - given, given


def _look_up(language: str, locales: list[str]) -> tuple[set[str], set[str]]:
    import wordfreq

    ordinary_english, given_english = (
        (FOLDER / "en" / name).read_text().split() for name in ("words.txt", "given_names.txt")
    )
    providers = [import_module(f"faker.providers.person.{locale}").Provider for locale in locales]
    names = {read(name).lower() for one in providers for name in (*one.first_names_female, *one.first_names_male)}
    # A name among a language's commonest words, such as "dia", is mostly the word.
    commonest = {read(word) for word in wordfreq.top_n_list(language, 500)}
    given = set(filter(_NAME.fullmatch, names)) - commonest - set(ordinary_english)
    words = {read(word) for word in wordfreq.top_n_list(language, _MOST_FREQUENT)}
    ordinary = set(filter(_NAME.fullmatch, words)) - given - (set(given_english) - commonest)
    return ordinary - set(ordinary_english), given - set(given_english)


if __name__ == "__main__":
    _, code, *sources = sys.argv
    lists = _count_english(sources) if code == "en" else _look_up(code, sources)
    for file, entries in zip(("words.txt", "given_names.txt"), lists, strict=True):
        (FOLDER / code / file).write_text("".join(f"{word}\n" for word in sorted(entries)), "utf-8")
