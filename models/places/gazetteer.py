"""Turns a city as people write it, or a position, into one town of GeoNames and a country."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from adwatch.models.places.spelling import key_of, plain_words
from adwatch.models.places.towns import KILOMETRES_PER_DEGREE, Town, load_towns
from adwatch.schemas.enriched import Place

_PARTS = re.compile(r"[,/()\[\]|;&>·\n]|\s[-–—]\s")
LONGEST_TEXT = 200
MOST_WORDS_IN_A_NAME = 7
# Two places named together, such as a town and its province's capital, lie no further apart.
NEIGHBOUR_KM = 130
# The region's own town wins over one this many times larger abroad: in the US, Alexandria does and Paris doesn't.
HOME_ADVANTAGE = 35
# A town's other names count for this share of its population.
OTHER_NAME_SHARE = 0.2
# Of several names that say nothing of each other, the first counts this many times its size.
FIRST_NAME_ADVANTAGE = 10
# Abroad, a name must mean one country's town this many times more than any other's.
CLEAR_LEAD = 3
# The least population for a name alone to set another country than the region, and to count among unknown words.
KNOWN_ABROAD = 10_000
WELL_KNOWN = 50_000


class _Name(NamedTuple):
    """Words of the text that name towns or areas.

    `bounds` are those areas that rule out a town elsewhere. `alone` is false where unknown words stand beside the name.
    """

    towns: list[tuple[Town, bool]]
    areas: list[str]
    bounds: list[str]
    alone: bool


class _Reading(NamedTuple):
    """A town that the text may mean. `support` counts what else agrees with it."""

    town: Town
    position: int
    weight: float
    support: int
    is_also_area: bool


def kilometres(a: Place, b: Place) -> float:
    """The distance between two towns, as the crow flies."""
    north, east = math.radians(b.latitude - a.latitude), math.radians(b.longitude - a.longitude)
    width = math.cos(math.radians(a.latitude)) * math.cos(math.radians(b.latitude))
    haversine = math.sin(north / 2) ** 2 + width * math.sin(east / 2) ** 2
    return math.degrees(2 * math.asin(min(math.sqrt(haversine), 1))) * KILOMETRES_PER_DEGREE


def locate(
    city: str | None, country: str | None, latitude: float | None, longitude: float | None, region: str
) -> tuple[Place | None, str]:
    """An ad's town and ISO country. The country is the stated one, else what city or position tell, else `region`."""
    stated = find_country(country) if country else None
    spot = None
    if latitude is not None and longitude is not None and abs(latitude) <= 90 and abs(longitude) <= 180:
        spot = _town_at(round(latitude, 2), round(longitude, 2))
    if spot and stated and spot.country != stated:
        spot = None
    place, told = _read(city[:LONGEST_TEXT], stated, spot, region.upper()) if city else (None, None)
    place = place or spot
    return place, stated or (place.country if place else told) or region.upper()


def find_place(text: str, region: str) -> Place | None:
    """The town that a person means by `text`, if the gazetteer can tell."""
    return locate(text, None, None, None, region)[0]


@lru_cache(maxsize=65_536)
def towns_named(name: str) -> tuple[Place, ...]:
    """Every town whose main name this is."""
    return tuple(town.place for town, is_main in load_towns().named([key_of(name)])[0] if is_main)


@lru_cache(maxsize=1024)
def find_country(text: str) -> str | None:
    """The ISO code of a country, given by code or by name."""
    # "N/A" is not Namibia.
    return None if "/" in text else load_towns().countries.get(key_of(text[:LONGEST_TEXT]))


@lru_cache(maxsize=65_536)
def _town_at(latitude: float, longitude: float) -> Place | None:
    town = load_towns().around(latitude, longitude)
    return town.place if town else None


@lru_cache(maxsize=65_536)
def _read(text: str, stated: str | None, spot: Place | None, region: str) -> tuple[Place | None, str | None]:
    """The town that the text names, or failing that the country."""
    home = stated or (spot.country if spot else region)
    names = [name for part in _PARTS.split(text) for name in _names_in(plain_words(part), home)]
    readings = [
        reading
        for position in range(len(names))
        for reading in _readings(names, position, home)
        if (not stated or reading.town.place.country == stated)
        and (not spot or kilometres(reading.town.place, spot) <= NEIGHBOUR_KM)
    ]
    if town := _choose(readings, home):
        return town.place, town.place.country
    countries = next(({area[:2] for area in name.bounds} for name in reversed(names) if name.bounds), set())
    return None, countries.pop() if len(countries) == 1 else None


def _names_in(words: Sequence[str], home: str) -> list[_Name]:
    """The longest names that the words hold, from left to right."""
    towns = load_towns()
    spans = {
        (start, end): "".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + MOST_WORDS_IN_A_NAME, len(words)) + 1)
    }
    named = dict(zip(spans, towns.named(list(spans.values())), strict=True))
    known = [span for span, key in spans.items() if named[span] or towns.areas(key)]
    taken: list[tuple[int, int]] = []
    for start, end in sorted(known, key=lambda span: (span[0], -span[1])):
        if not taken or start >= taken[-1][1]:
            taken.append((start, end))
    alone = sum(end - start for start, end in taken) == len(words)
    names = []
    for span in taken:
        areas = towns.areas(spans[span])
        # Two letters are too often something else ("Portland SE") to rule a town out, unless they are a state at home.
        bounds = [area for area in areas if alone and (len(spans[span]) > 2 or area.startswith(f"{home}."))]
        names.append(_Name(named[span], areas, bounds, alone))
    return names


def _readings(names: Sequence[_Name], position: int, home: str) -> list[_Reading]:
    name, others = names[position], [*names[:position], *names[position + 1 :]]
    readings = []
    for town, is_main in name.towns:
        weight = town.population * (1 if is_main else OTHER_NAME_SHARE)
        support = sum(2 if town.lies_in(other.areas) else _is_beside(town, other) for other in others)
        if name.bounds and not town.lies_in(name.areas) and (position or not (support or _outweighs(name, town, home))):
            continue
        lies_elsewhere = any(
            later.bounds and not town.lies_in(later.bounds) and not _is_beside(town, later)
            for later in names[position + 1 :]
        )
        is_chance = not support and weight < WELL_KNOWN and (position or not name.alone)
        if not is_chance and (support > 1 or not lies_elsewhere):
            readings.append(_Reading(town, position, weight, support, town.lies_in(name.areas)))
    return readings


def _outweighs(name: _Name, town: Town, home: str) -> bool:
    """Whether the name of an area, by itself, rather means this town. In the US, Holland does and Florida doesn't."""
    at_home = town.place.country == home
    if any(area[:2] == home for area in name.bounds):
        return at_home and town.population >= WELL_KNOWN
    return town.population >= (KNOWN_ABROAD if at_home else WELL_KNOWN)


def _is_beside(town: Town, other: _Name) -> bool:
    return any(
        near.population >= KNOWN_ABROAD and near != town and kilometres(town.place, near.place) <= NEIGHBOUR_KM
        for near, _ in other.towns
    )


def _choose(readings: Sequence[_Reading], home: str) -> Town | None:
    if not readings:
        return None
    support = max(reading.support for reading in readings)
    best = [reading for reading in readings if reading.support == support]
    if support:
        first = min(reading.position for reading in best)
        best = [reading for reading in best if reading.position == first]

    def size(reading: _Reading) -> float:
        return reading.weight * (1 if reading.position else FIRST_NAME_ADVANTAGE)

    chosen = max(
        best, key=lambda reading: size(reading) * (HOME_ADVANTAGE if reading.town.place.country == home else 1)
    )
    if chosen.town.place.country != home:
        chosen, *rivals = sorted(best, key=lambda reading: -size(reading) * reading.town.renown)
        rival = next((other for other in rivals if other.town.place.country != chosen.town.place.country), None)
        if rival and size(chosen) * chosen.town.renown < CLEAR_LEAD * size(rival) * rival.town.renown:
            return None
        if not support and chosen.town.population < KNOWN_ABROAD:
            return None
    # A district that is named with its city is the city.
    cities = [
        other.town
        for other in readings
        if other.position != chosen.position
        and not other.is_also_area
        and other.town.population > CLEAR_LEAD * chosen.town.population
        and kilometres(other.town.place, chosen.town.place) <= other.town.radius
    ]
    return max(cities, key=lambda town: town.population, default=chosen.town)
