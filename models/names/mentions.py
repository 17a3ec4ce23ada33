"""Joins tagged units into names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.names.aliases import group_aliases
from adwatch.models.names.places import is_listed_place
from adwatch.models.names.spelling import unstyled
from adwatch.models.names.units import Units
from adwatch.models.words import Positions

# What may stand between the parts of one name: Ava Sinclair, Mary-Jane, D'Angelo, J. Cole.
_JOINT = re.compile(r" {1,3}|[-'’]|\. ?")
# The tagger knows no word of another script, so there it would take any greeting for a name.
_LATIN = re.compile("[a-zà-ɏ]")
# What may stand between two people of one list: "Mia (24) and her friend Mila", "Mia 24 | Mila 25".
_FILLER = r"(?:\[age\]|[\W\d_]){0,16}"
_SEPARATOR = re.compile(_FILLER)
_CONJUNCTION = re.compile(rf"{_FILLER}(?:[&+]|\b(?:and|n|y|x|with|plus)\b(?: [a-z]{{1,12}}\b){{0,3}}){_FILLER}")


class Names(NamedTuple):
    """Each mention of a person's name as written, and the people whom the ad offers, in plain lower case."""

    mentions: list[str]
    advertised: list[str]


class Tags(NamedTuple):
    """The units that are part of a name, in order; whether each begins one; whether each is advertised."""

    units: Positions
    begins: NDArray[np.bool_]
    advertised: NDArray[np.bool_]


class Part(NamedTuple):
    unit: int
    start: int
    end: int
    begins: bool
    advertised: bool


class _Offer(NamedTuple):
    name: str
    start: int
    end: int


def joined_parts(units: Units, tags: Tags) -> Iterator[list[Part]]:
    columns = (tags.units, units.starts[tags.units], units.ends[tags.units], tags.begins, tags.advertised)
    name: list[Part] = []
    for part in map(Part, *(column.tolist() for column in columns)):
        if name and (part.begins or not _JOINT.fullmatch(units.words.joined, name[-1].end, part.start)):
            yield name
            name = []
        name.append(part)
    if name:
        yield name


def _plain_name(text: str, name: list[Part], plain: Mapping[int, str]) -> str:
    spelled = [plain.get(part.unit) or unstyled(text[part.start : part.end]) for part in name]
    joints = [{"-": "-", "'": "'", "’": "'"}.get(text[part.end], " ") for part in name[:-1]]
    return "".join(word + joint for word, joint in zip(spelled, [*joints, ""], strict=True))


def _side_by_side(text: str, offers: list[_Offer]) -> Iterator[frozenset[str]]:
    """The names of each list: "Kayla & Kaila", "Sam, Samantha, Mia". A bare "Jessica, Jess to friends" is none."""
    listed, joined = {offers[0].name}, False
    for before, offer in pairwise(offers):
        gap = text[before.end : offer.start].lower()
        if (conjunction := _CONJUNCTION.fullmatch(gap)) or _SEPARATOR.fullmatch(gap):
            listed.add(offer.name)
            joined |= bool(conjunction)
            continue
        if joined or len(listed) > 2:
            yield frozenset(listed)
        listed, joined = {offer.name}, False
    if joined or len(listed) > 2:
        yield frozenset(listed)


def _people(text: str, offers: list[_Offer]) -> list[str]:
    """Each person once, in their fullest spelling. With Britney in its title and Britt below, an ad offers one."""
    if len(offers) > 1:
        places = {offer.name for offer in offers if is_listed_place(text, offer.start)}
        offers = [offer for offer in offers if offer.name not in places] or offers
    counts = Counter(offer.name for offer in offers)
    if len(counts) == 1:
        return list(counts)
    lists = list(_side_by_side(text, offers))
    surnames = {part for name in counts for part in name.split()[1:]}.difference(*lists)
    given = {name: count for name, count in counts.items() if name not in surnames}
    fullest = {max(person, key=len) for person in group_aliases(given, lists)}
    return [name for name in counts if name in fullest]


def collect_names(units: Units, tags: Tags, plain: Mapping[int, str]) -> list[Names]:
    """Each text's names. `plain` has the plain spelling of distorted units."""
    text = units.words.joined
    found = [Names([], []) for _ in range(len(units.words))]
    offers = defaultdict(list)
    for name in joined_parts(units, tags):
        owner, start, end = units.owners.item(name[0].unit), name[0].start, name[-1].end
        found[owner].mentions.append(text[start:end])
        if name[0].advertised and len(spelled := _plain_name(text, name, plain)) > 1 and _LATIN.search(spelled):
            offers[owner].append(_Offer(spelled, start, end))
    for owner, offered in offers.items():
        found[owner].advertised.extend(_people(text, offered))
    return found
