"""What a cluster looks like, and how soon it deserves review."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from adwatch.models.places.gazetteer import kilometres
from adwatch.schemas.alert import ClusterKind
from adwatch.stream.clusters.people import Counted
from adwatch.stream.clusters.summary import Period, Summary, Visited

# Towns this near each other are one place of work: about an hour's drive.
SAME_AREA_KILOMETRES = 50
# And this near, somebody can work in both on one day.
SAME_REGION_KILOMETRES = 200
# No one works in five regions on one day. Beyond sixteen it is spam however many names it rotates.
SPAM_REGIONS = 5
SURE_SPAM_REGIONS = 16
ONE_PLACE_SHARE = 0.8
MOST_NAMES_IN_TURN = 3
# It takes this many days of ads to tell staff who stay from people who are rotated.
TELLING_DAYS = 3

# Set by judgement, for want of confirmed cases. Numbers count for less than the signs that people are controlled: that
# they are moved, rotated or spoken for. So an agency with a steady staff ranks low, and lone posters and spam go last.
CROWD_WEIGHT = 0.3
MOVED_SIGN = 0.7
ROTATED_SIGN = 0.5
KIND_WEIGHTS: dict[ClusterKind, float] = {"renamed": 0.5, "touring": 0.5, "single": 0.5, "spam": 0.15}
URGENT_FLOOR = 0.9


class Assessment(NamedTuple):
    kind: ClusterKind
    reason: str
    priority: float


def assess(summary: Summary, people: Sequence[Counted], confidence: float) -> Assessment:
    """Priority runs from 0 to 1. Each person counts with their highest-scoring ad, so more ads for them add nothing."""
    areas = _areas(summary, SAME_AREA_KILOMETRES)
    visits = [{areas[where] for where in _places_of(person, summary) if where in areas} for person in people]
    stays = [_stay(person, summary) for person in people]
    kind, reason = _describe(summary, areas, visits, stays)
    scores = [max(summary.names[name].score for name in person.spellings) for person in people] or [summary.score]
    calm = 1 - sum(sorted(scores)) / len(scores)
    crowd = 1 - 0.6 ** max(len(people) - 1, 0)
    if len(people) > 1:
        moved = 1.0 if kind == "moved" else sum(len(own) > 1 for own in visits) / len(people) / 2
        calm *= (1 - MOVED_SIGN * moved * crowd) * (1 - ROTATED_SIGN * _share_rotated(stays) * crowd)
    priority = (CROWD_WEIGHT * crowd + (1 - CROWD_WEIGHT) * (1 - calm)) * confidence * KIND_WEIGHTS.get(kind, 1)
    if summary.minors:
        priority = URGENT_FLOOR + (1 - URGENT_FLOOR) * priority
    return Assessment(kind, reason, round(priority, 4))


def _describe(
    summary: Summary, areas: dict[str, str], visits: Sequence[set[str]], stays: Sequence[Period]
) -> tuple[ClusterKind, str]:
    people, places, burst = len(visits), summary.places, _widest_burst(summary)
    if burst >= SURE_SPAM_REGIONS or burst >= max(SPAM_REGIONS, 2 * people + 1):
        return "spam", f"the same text was posted in {burst} distant regions within a day"
    ads = Counter[str]()
    for where, area in areas.items():
        ads[area] += places[where].ads
    if people < 2:
        who = "one person" if people else "no named person"
        return ("touring", f"{who}, in {len(places)} cities") if len(ads) > 1 else ("single", f"{who}, not moving")
    if people <= MOST_NAMES_IN_TURN and _take_turns(stays):
        return "renamed", f"{people} names, each dropped before the next began, and never offered together"
    visitors = Counter(area for own in visits for area in own)
    shared = sorted(places[area].name for area, count in visitors.items() if count > 1)
    if len(shared) > 1:
        return "moved", f"several people appear in the same {len(shared)} cities: {'; '.join(shared[:4])}"
    if ads and (main := ads.most_common(1)[0])[1] >= ONE_PLACE_SHARE * ads.total():
        around = "in and around" if list(areas.values()).count(main[0]) > 1 else "at one place,"
        return "shop", f"{people} people {around} {places[main[0]].name}"
    where = f"in {len(places)} cities, with no shared route" if places else "with no city given"
    return "unclear", f"{people} people {where}"


def _areas(summary: Summary, within: float) -> dict[str, str]:
    """For each place, the oldest one that is near it."""
    places, centres, areas = summary.places, list[str](), {}
    for where in sorted(places, key=lambda where: places[where].first_ad):
        areas[where] = next((centre for centre in centres if _are_near(places[centre], places[where], within)), where)
        if areas[where] == where:
            centres.append(where)
    return areas


def _are_near(one: Visited, other: Visited, within: float) -> bool:
    """Where the gazetteer lacks a town, the state after its comma stands for a region."""
    if one.place and other.place:
        return kilometres(one.place, other.place) <= within
    states = {visited.name.rpartition(",")[2].strip().casefold() for visited in (one, other)}
    return within >= SAME_REGION_KILOMETRES and len(states) == 1


def _widest_burst(summary: Summary) -> int:
    """The most regions in which texts were copied within about a day."""
    if len(summary.places) < SPAM_REGIONS or not summary.copies:
        return 0
    regions = _areas(summary, SAME_REGION_KILOMETRES)
    return max(
        len({regions[where] for half_day in range(first, first + 3) for where in summary.copies.get(half_day, ())})
        for first in summary.copies
    )


def _places_of(person: Counted, summary: Summary) -> set[str]:
    return {where for name in person.spellings for where in summary.names[name].places}


def _stay(person: Counted, summary: Summary) -> Period:
    stay = Period()
    for name in person.spellings:
        stay.cover(summary.names[name].days)
    return stay


def _take_turns(stays: Sequence[Period]) -> bool:
    """One day for a name shows no period of use."""
    periods = sorted((stay.first, stay.last) for stay in stays if stay.first and stay.last and stay.first < stay.last)
    return len(periods) == len(stays) and all(earlier[1] < later[0] for earlier, later in pairwise(periods))


def _share_rotated(stays: Sequence[Period]) -> float:
    """The share of the people who were advertised for under half of the cluster's time."""
    periods = [(stay.first, stay.last) for stay in stays if stay.first and stay.last]
    days = max(last for _, last in periods) - min(first for first, _ in periods) if periods else 0
    return sum(last - first < days / 2 for first, last in periods) / len(stays) if days >= TELLING_DAYS else 0.0
