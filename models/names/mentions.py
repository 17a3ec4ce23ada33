"""Joins tagged units into names."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.names.aliases import group_aliases
from adwatch.models.names.evidence import SUREST_ODDS, Evidence, Offer, gather_evidence
from adwatch.models.names.spelling import unstyled
from adwatch.models.names.units import Units
from adwatch.models.words import Positions
from adwatch.schemas.enriched import Place

# From these chances on a name is reported as doubtful, and as advertised.
DOUBTFUL, ADVERTISED = 0.15, 0.5
# No evidence lifts a word from below these log-odds to doubtful.
FAINTEST_ODDS = -3.5

# What may stand between the parts of one name: Ava Sinclair, Mary-Jane, D'Angelo, J. Cole.
_JOINT = re.compile(r" {1,3}|[-'’]|\. ?")
_PLAIN_JOINTS = {"-": "-", "'": "'", "’": "'"}
# The tagger knows no word of another script, so there it would take any greeting for a name.
_LATIN = re.compile("[a-zà-ɏ]")
# What may stand between two people of one list: "Mia (24) and her friend Mila", "Mia 24 | Mila 25".
_FILLER = r"(?:\[age\]|[\W\d_]){0,16}"
_SEPARATOR = re.compile(_FILLER)
_CONJUNCTION = re.compile(
    rf"{_FILLER}(?:[&+]|\b(?:and|n|y|e|et|und|x|with|plus)\b(?: [a-z]{{1,12}}\b){{0,3}}){_FILLER}"
)


class Names(NamedTuple):
    """Each mention of a person's name as written, and the people whom the ad offers, in plain lower case.

    `chances` has the chance that each of those is advertised, and that of each doubtful name too.
    """

    mentions: list[str]
    advertised: list[str]
    chances: Mapping[str, float] = MappingProxyType({})


class Tags(NamedTuple):
    """The units that may be part of a name, in order.

    For each: whether it surely is, whether it begins one, and the log-odds that it is an advertised person's name.
    """

    units: Positions
    sure: NDArray[np.bool_]
    begins: NDArray[np.bool_]
    advertised: NDArray[np.floating]


class Part(NamedTuple):
    unit: int
    start: int
    end: int
    sure: bool
    begins: bool
    advertised: float


def decided_tags(units: Positions, begins: NDArray[np.bool_], advertised: NDArray[np.bool_]) -> Tags:
    """The tags of a system that gives no odds."""
    return Tags(units, np.ones(len(units), bool), begins, np.where(advertised, SUREST_ODDS, -SUREST_ODDS))


def joined_parts(units: Units, tags: Tags) -> Iterator[list[Part]]:
    columns = (tags.units, units.starts[tags.units], units.ends[tags.units], *tags[1:])
    name: list[Part] = []
    for part in map(Part, *(column.tolist() for column in columns)):
        goes_on = bool(name) and not part.begins and _JOINT.fullmatch(units.words.joined, name[-1].end, part.start)
        if name and not (goes_on and part.sure == name[-1].sure):
            yield name
            name = []
        # A doubtful word that would only go on with a sure name is neither part of it nor a name of its own.
        if name or part.sure or not goes_on:
            name.append(part)
    if name:
        yield name


def _plain_name(text: str, name: list[Part], plain: Mapping[int, str]) -> str:
    spelled = []
    for part in name:
        word = plain.get(part.unit) or unstyled(text[part.start : part.end])
        spelled += [word, _PLAIN_JOINTS.get(text[part.end], " ")]
    return "".join(spelled[:-1])


def _side_by_side(text: str, offers: list[Offer]) -> Iterator[frozenset[str]]:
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


def _people(text: str, offers: list[Offer], chances: dict[str, float]) -> dict[str, float]:
    """Each person once, in their fullest spelling. With Britney in its title and Britt below, an ad offers one."""
    if len(chances) < 2:
        return chances
    likely = {name for name, chance in chances.items() if chance >= ADVERTISED}
    lists = list(_side_by_side(text, [offer for offer in offers if offer.name in chances]))
    surnames = {part for name in likely for part in name.split()[1:]}.difference(*lists)
    given = Counter(offer.name for offer in offers if offer.name in chances and offer.name not in surnames)
    fullest = {
        max(person, key=lambda name: (name in likely, len(name))): max(chances[name] for name in person)
        for person in group_aliases(given, lists)
    }
    return {name: fullest[name] for name in chances if name in fullest}


def collect_offers(units: Units, tags: Tags, plain: Mapping[int, str]) -> dict[int, list[tuple[Offer, bool]]]:
    """By text, each mention and whether it is surely a name. `plain` has the plain spelling of distorted units."""
    text, found = units.words.joined, defaultdict(list)
    for name in joined_parts(units, tags):
        owner = units.owners.item(name[0].unit)
        offset, spelled = units.words.char_offsets.item(owner), _plain_name(text, name, plain)
        odds = name[0].advertised if len(spelled) > 1 and _LATIN.search(spelled) else -math.inf
        found[owner].append((Offer(spelled, name[0].start - offset, name[-1].end - offset, odds), name[0].sure))
    return found


def possible(found: list[tuple[Offer, bool]]) -> list[Offer]:
    return [offer for offer, _ in found if offer.odds > FAINTEST_ODDS]


def settle_names(text: str, found: list[tuple[Offer, bool]], place: Place | None, weights: Evidence) -> Names:
    offers = possible(found)
    weighed = {name: round(seen.chance(weights), 3) for name, seen in gather_evidence(text, offers, place).items()}
    chances = _people(text, offers, {name: chance for name, chance in weighed.items() if chance >= DOUBTFUL})
    return Names(
        [text[offer.start : offer.end] for offer, sure in found if sure or weighed.get(offer.name, 0) >= ADVERTISED],
        [name for name, chance in chances.items() if chance >= ADVERTISED],
        chances,
    )


def collect_names(
    units: Units, tags: Tags, plain: Mapping[int, str], places: Sequence[Place | None] | None, weights: Evidence
) -> list[Names]:
    found = collect_offers(units, tags, plain)
    return [
        settle_names(text, found[owner], places[owner] if places else None, weights)
        if owner in found
        else Names([], [], {})
        for owner, text in enumerate(units.words.texts)
    ]
