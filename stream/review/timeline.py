"""Lays out who was advertised where and when: a row for each person, and in it a lane for each city."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil, log10
from typing import NamedTuple

from adwatch.stream.desk.case import Case, time_of
from adwatch.stream.store.ads import Post
from adwatch.stream.store.records import DAY_SECONDS

SHOWN_PEOPLE = 8
LANES_OF_A_PERSON = 4
# The style sheet has this many colours for cities. The rest are grey.
COLOURS = 6
# Ads closer than one of these steps share a mark.
STEPS = 60
MOST_TICKS = 7


class Mark(NamedTuple):
    """`x` is a percentage of the width, and `ad` is the first of the mark's `ads`."""

    x: float
    ads: int
    ad: Post

    @property
    def radius(self) -> float:
        return round(min(4.5 + log10(self.ads) * 2, 9), 1)


class Lane(NamedTuple):
    city: str
    colour: int | None
    marks: list[Mark]


class Row(NamedTuple):
    """`place` is the person's among the cluster's people. Without one, `label` says whose ads these are."""

    place: int | None
    label: str
    posts: list[Post]
    lanes: list[Lane]


class Timeline(NamedTuple):
    rows: list[Row]
    ticks: list[tuple[float, float]]
    years: bool
    undated: int


def draw_timeline(case: Case) -> Timeline:
    """An ad with no date stands at its arrival, unless other ads have dates: then it would squeeze them together."""
    everything = [post for copies in case.copies.values() for post in copies]
    dated = [ad for ad in everything if ad.posted_at is not None] or everything
    times = [time_of(ad) for ad in dated]
    start = min(times) // DAY_SECONDS * DAY_SECONDS
    days = int((max(times) - start) // DAY_SECONDS) + 1
    span = days * DAY_SECONDS
    steps = {ad.number: int((time - start) / span * STEPS) for ad, time in zip(dated, times, strict=True)}
    colours = colours_of(case)

    shown = len(case.people) if len(case.people) <= SHOWN_PEOPLE + 1 else SHOWN_PEOPLE
    others, nameless = shown, shown + 1
    held: dict[int, list[Post]] = defaultdict(list)
    for text, copies in case.copies.items():
        for place in {min(place, others) for place in case.offered[text]} or {nameless}:
            held[place] += copies
    labels = {others: f"{len(case.people) - shown:,} more people", nameless: "No name given"}
    rows = [
        Row(place if place < shown else None, labels.get(place, ""), ads, _lanes(ads, steps, colours))
        for place, ads in sorted(held.items())
    ]
    years = days > 365
    apart = ceil(days / MOST_TICKS * (1.5 if years else 1))
    # A tick near the end would have no room for its label.
    ticks = [(round(100 * day / days, 2), start + day * DAY_SECONDS) for day in range(0, days - apart // 2, apart)]
    return Timeline(rows, ticks, years, len(everything) - len(dated) if dated[0].posted_at is not None else len(dated))


def colours_of(case: Case) -> dict[str, int]:
    """For the places with most ads."""
    places = case.cluster.summary.places
    return {where: at for at, where in enumerate(sorted(places, key=lambda where: -places[where].ads)[:COLOURS])}


def _lanes(ads: Sequence[Post], steps: dict[int, int], colours: dict[str, int]) -> list[Lane]:
    cities: dict[str, list[Post]] = defaultdict(list)
    for ad in ads:
        cities[ad.where].append(ad)
    places = sorted(cities, key=lambda place: -len(cities[place]))
    kept = places if len(places) <= LANES_OF_A_PERSON else places[: LANES_OF_A_PERSON - 1]
    lanes = [
        Lane(cities[place][0].city or "No city", colours.get(place), _marks(cities[place], steps))
        for place in sorted(kept, key=lambda place: min(map(time_of, cities[place])))
    ]
    if rest := places[len(kept) :]:
        elsewhere = [ad for place in rest for ad in cities[place]]
        lanes.append(Lane(f"{len(rest)} more cities", None, _marks(elsewhere, steps)))
    return lanes


def _marks(ads: Sequence[Post], steps: dict[int, int]) -> list[Mark]:
    placed = [(steps[ad.number], ad) for ad in ads if ad.number in steps]
    counts, firsts = Counter(step for step, _ in placed), dict(reversed(placed))
    return [Mark(round(100 * (step + 0.5) / STEPS, 2), counts[step], firsts[step]) for step in sorted(counts)]
