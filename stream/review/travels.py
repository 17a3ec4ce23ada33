"""Lays out the map: the towns of a cluster's ads, each person's stays, and the moves between them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from adwatch.stream.clusters.summary import Period
from adwatch.stream.desk.case import Case, time_of
from adwatch.stream.review.outlines import HEIGHT, WIDTH, Frame, outlines_in
from adwatch.stream.review.timeline import Row, colours_of

SHOWN_MOVES = 24
SHOWN_STAYS = 4
# In pixels: the size of a letter of a town's name, and the gap between a dot and an arrow.
LETTER_WIDTH, LINE_HEIGHT, GAP = 7.8, 14, 3


class Dot(NamedTuple):
    """`label` is where its name starts, if there is room for it. `rows` are those of the people advertised there."""

    name: str
    x: float
    y: float
    radius: float
    colour: int | None
    ads: int
    rows: list[int]
    label: tuple[float, float] | None


class Move(NamedTuple):
    path: str
    words: str
    rows: list[int]


class Stay(NamedTuple):
    town: str
    colour: int | None
    days: Period


class Traveller(NamedTuple):
    """The timeline's row of that `number`, with its towns in order of first ad. `more` counts those left out."""

    number: int
    row: Row
    stays: list[Stay]
    more: int


class Travels(NamedTuple):
    """`unplaced` counts the ads with no known town."""

    width: int
    height: int
    outlines: dict[str, str]
    dots: list[Dot]
    moves: list[Move]
    travellers: list[Traveller]
    unplaced: int


def draw_travels(case: Case, rows: Sequence[Row]) -> Travels | None:
    """None where no ad names a known town."""
    visited = sorted(case.cluster.summary.places.values(), key=lambda one: -one.ads)
    towns = {one.place.id: (one.place, one.ads) for one in visited if one.place}
    if not towns:
        return None
    colours, travellers = colours_of(case), []
    present: dict[int, list[int]] = defaultdict(list)
    moved: dict[tuple[int, int], list[int]] = defaultdict(list)
    for at, row in enumerate(rows):
        posts = [post for post in row.posts if post.place in towns]
        dated = [post for post in posts if post.posted_at is not None]
        days: dict[int, Period] = {}
        for time, town in (order := sorted((time_of(post), post.place or 0) for post in dated)):
            days.setdefault(town, Period(time)).last = time
        days |= {post.place or 0: Period() for post in posts if post.place not in days}
        for town in days:
            present[town].append(at)
        # The rows that gather several people, or none, show no one's route.
        for move in {
            (one, other) for (_, one), (_, other) in pairwise(order) if one != other and row.place is not None
        }:
            moved[move].append(at)
        stays = [Stay(towns[town][0].name, colours.get(str(town)), period) for town, period in days.items()]
        travellers += [Traveller(at, row, stays[:SHOWN_STAYS], len(stays[SHOWN_STAYS:]))] * bool(stays)

    frame = Frame.around([place for place, _ in towns.values()])
    spots = frame.project(np.array([(place.longitude, place.latitude) for place, _ in towns.values()])).round(1)
    dots: dict[int, Dot] = {}
    for (place, ads), (x, y) in zip(towns.values(), spots.tolist(), strict=True):
        radius = round(min(4.5 + 2 * math.log10(ads), 9), 1)
        label = _free_spot(place.name, x, y, radius, list(dots.values()), spots)
        dots[place.id] = Dot(place.name, x, y, radius, colours.get(str(place.id)), ads, present[place.id], label)
    commonest = Counter({move: len(movers) for move, movers in sorted(moved.items())}).most_common(SHOWN_MOVES)
    moves = [_arrow(dots[one], dots[other], moved[one, other]) for (one, other), _ in commonest]
    unplaced = case.cluster.summary.versions - sum(dot.ads for dot in dots.values())
    return Travels(WIDTH, HEIGHT, outlines_in(frame), [*dots.values()], [*filter(None, moves)], travellers, unplaced)


def _free_spot(
    name: str, x: float, y: float, radius: float, named: Sequence[Dot], spots: np.ndarray
) -> tuple[float, float] | None:
    """On the dot's outer side, away from the arrows, or else wherever the name covers no other name or dot."""
    wide, away = len(name) * LETTER_WIDTH, radius + GAP
    beside = [(x + away, y + 4), (x - away - wide, y + 4), (x - wide / 2, y - away - 1), (x - wide / 2, y + away + 10)]
    for left, base in [beside[1], *beside] if x < WIDTH / 2 else beside:
        covers_a_dot = ((spots > (left, base - LINE_HEIGHT)) & (spots < (left + wide, base + GAP))).all(1).any()
        covers_a_name = any(
            abs(dot.label[1] - base) < LINE_HEIGHT and -len(dot.name) * LETTER_WIDTH < dot.label[0] - left < wide
            for dot in named
            if dot.label
        )
        if 0 <= left <= WIDTH - wide and not (covers_a_dot or covers_a_name):
            return round(left, 1), round(base, 1)
    return None


def _arrow(start: Dot, end: Dot, rows: list[int]) -> Move | None:
    """It bends to its left, so that the way back shows beside it. Dots that nearly touch have none."""
    one, other = complex(start.x, start.y), complex(end.x, end.y)
    if abs(other - one) < start.radius + end.radius + 5 * GAP:
        return None
    bend = (one + other) / 2 - (other - one) * 0.15j
    one += (bend - one) / abs(bend - one) * (start.radius + GAP)
    other += (bend - other) / abs(bend - other) * (end.radius + GAP)
    tail, middle, head = (f"{point.real:.1f} {point.imag:.1f}" for point in (one, bend, other))
    return Move(f"M{tail}Q{middle} {head}", f"{start.name} to {end.name}", rows)
