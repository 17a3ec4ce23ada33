"""The phrase lists: those of the indicators, which a user can replace, and the words that state an origin."""

import json
import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from adwatch.models import languages
from adwatch.schemas.errors import AdwatchError

# Every trained model reads this list, so a change to it would change their scores. New words go in a language's folder.
_SHARED_ORIGINS = Path(__file__).with_name("origins.txt")
_FLAG_LETTERS = [chr(point) for point in range(0x1F1E6, 0x1F200)]
_CHOICES = re.compile(r"\{(.*?)}")
# A user's file adds to these lists, and replaces any other.
_ALWAYS_KEPT = ("before_origin", "between_origins", "more_origins", "not_origins")
# Room for a name, or for an origin that no list has.
_LONGEST_GAP = 1


class Phrases(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """languages/en/priority.toml explains the lists. A phrase may pass over `longest_gap` unknown words in a row."""

    third_person: list[str] = []
    first_person_plural: list[str] = []
    words_of_interest: list[str] = []
    countries_of_interest: list[str] = []
    several_people: list[str] = []
    website: list[str] = []
    spa: list[str] = []
    assurances: list[str] = []
    spoken_for: list[str] = []
    transported: list[str] = []
    moved: list[str] = []
    short_stay: list[str] = []
    rotation: list[str] = []
    always_available: list[str] = []
    no_refusal: list[str] = []
    new_arrival: list[str] = []
    steady_business: list[str] = []
    own_boss: list[str] = []
    goods: list[str] = []
    stop_words: list[str] = []
    never_weighed: list[str] = []
    before_origin: list[str] = msgspec.field(default_factory=lambda: ["a", "an", "the", "from", "part"])
    between_origins: list[str] = msgspec.field(default_factory=lambda: ["and", "n", "or", "of", "part"])
    more_origins: list[str] = []
    not_origins: list[str] = []
    longest_gap: int | None = None

    def origins(self) -> list[str]:
        """Every phrase that states a nationality or an ethnicity, plurals included."""
        listed = expand([*_entries(_SHARED_ORIGINS), *self.countries_of_interest, *self.more_origins])
        listed += [f"{phrase}s" for phrase in listed if phrase[-3:].isalpha() and len(phrase) > 3]
        ordinary = set(self.not_origins)
        return [phrase for phrase in dict.fromkeys(listed) if phrase not in ordinary] + _FLAG_LETTERS

    def as_toml(self) -> bytes:
        fields = {name: value for name, value in msgspec.structs.asdict(self).items() if value is not None}
        return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items()).encode()


def expand(phrases: Iterable[str]) -> list[str]:
    """Spells out each choice in braces: "new girl{,s}" gives "new girl" and "new girls"."""
    expanded: list[str] = []
    for phrase in phrases:
        if "{" in phrase:
            parts = [part.split(",") if at % 2 else [part] for at, part in enumerate(_CHOICES.split(phrase))]
            expanded += map("".join, product(*parts))
        else:
            expanded.append(phrase)
    return expanded


def read_phrases(own: Path | None = None) -> Phrases:
    """The lists to train with: those of every language together, and in their place any that a user's file has."""
    lists: dict[str, Any] = {name: [] for name in _ALWAYS_KEPT} | {"longest_gap": _LONGEST_GAP}
    for path in languages.files("priority.toml").values():
        for name, listed in _read_table(path).items():
            lists[name] = lists.get(name, []) + listed
    lists["more_origins"] += [entry for path in languages.files("origins.txt").values() for entry in _entries(path)]
    for name, listed in (_read_table(own) if own else {}).items():
        lists[name] = lists[name] + listed if name in _ALWAYS_KEPT else listed
    return Phrases(**lists)


def _read_table(path: Path) -> dict[str, Any]:
    try:
        table = msgspec.toml.decode(path.read_text("utf-8-sig"))
        msgspec.convert(table, Phrases)
    except (msgspec.DecodeError, UnicodeError) as error:
        example = languages.FOLDER / "en" / "priority.toml"
        raise AdwatchError(f"{path} is not a phrase file: {error}. Start from a copy of {example}") from None
    return table


def _entries(path: Path) -> list[str]:
    lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
    return [entry.replace("_", " ") for line in lines for entry in line.split()]
