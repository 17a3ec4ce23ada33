"""What a cluster looks like, and how soon it deserves review."""

from collections import Counter
from itertools import pairwise

from adwatch.schemas.alert import ClusterKind
from adwatch.stream.linking.people import Spellings
from adwatch.stream.linking.summary import Summary

# No one works in five regions on one day. The first text is no copy, so four regions with copies make five.
SPAM_REGIONS = 4
# Beyond this many regions at once it is spam however many names it rotates.
SURE_SPAM_REGIONS = 15
ONE_PLACE_SHARE = 0.8
MOST_WORKING_NAMES = 3

# Set by judgement, for want of confirmed cases: several people outweigh any wording, and lone posters and spam go last.
PEOPLE_WEIGHT = 0.6
KIND_WEIGHTS: dict[ClusterKind, float] = {
    "moved": 1.0,
    "shop": 0.9,
    "unclear": 0.9,
    "renamed": 0.5,
    "touring": 0.5,
    "single": 0.5,
    "spam": 0.15,
}
URGENT_FLOOR = 0.9


def describe(summary: Summary, people: list[Spellings]) -> tuple[ClusterKind, str]:
    """The kind of cluster, with the reason in plain words."""
    burst, cities = summary.widest_burst, summary.cities
    if burst >= SURE_SPAM_REGIONS or burst >= max(SPAM_REGIONS, 2 * len(people)):
        return "spam", f"the same text was posted in {burst} regions or more within a day"
    if len(people) < 2:
        who = "one person" if people else "no named person"
        return ("touring", f"{who}, in {len(cities)} cities") if len(cities) > 1 else ("single", f"{who}, not moving")
    if _names_take_turns(summary, people):
        return "renamed", f"{len(people)} names, each dropped before the next began, and never offered together"
    visits = Counter(
        city for person in people for city in {city for name in person for city in summary.names[name].cities}
    )
    shared = [cities[city].name for city, visitors in sorted(visits.items()) if visitors > 1 and city in cities]
    if len(shared) > 1:
        return "moved", f"several people appear in the same {len(shared)} cities: {'; '.join(shared[:4])}"
    main = max(cities.values(), key=lambda city: city.ads, default=None)
    if main and main.ads >= ONE_PLACE_SHARE * sum(city.ads for city in cities.values()):
        return "shop", f"{len(people)} people at one place, {main.name}"
    where = f"in {len(cities)} cities, with no shared route" if cities else "with no city given"
    return "unclear", f"{len(people)} people {where}"


def _names_take_turns(summary: Summary, people: list[Spellings]) -> bool:
    if len(people) > MOST_WORKING_NAMES:
        return False
    periods = []
    for person in people:
        uses = [summary.names[name] for name in person]
        times = [time for use in uses for time in (use.posted.first, use.posted.last) if time is not None]
        # One ad for each name shows no period of use.
        if len(set(times)) < 2:
            return False
        periods.append((min(times), max(times)))
    return all(earlier[1] < later[0] for earlier, later in pairwise(sorted(periods)))


def priority_of(summary: Summary, people: list[Spellings], kind: ClusterKind, weakest_link: float) -> float:
    """From 0 to 1. Each person counts with their highest-scoring ad, so more ads for them add nothing."""
    scores = [max(summary.names[name].score for name in person) for person in people] or [summary.score]
    crowd = 1 - 0.6 ** max(len(people) - 1, 0)
    priority = PEOPLE_WEIGHT * crowd + (1 - PEOPLE_WEIGHT) * sum(scores) / len(scores)
    priority *= weakest_link * KIND_WEIGHTS[kind]
    if summary.under_18_ad is not None:
        priority = URGENT_FLOOR + (1 - URGENT_FLOOR) * priority
    return round(priority, 4)
