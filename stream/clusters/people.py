"""Counts the people whom a cluster advertises, and says how sure that count is."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import msgspec

from adwatch.models.links.judge import Judge, chance_by, log_odds
from adwatch.models.names.aliases import group_aliases
from adwatch.stream.clusters.summary import ALBUM, UNNAMED, NameUse, Summary
from adwatch.stream.forest import Forest

# From this chance up, a name is listed as a person. Below it, it is shown as in doubt.
LIKELY = 0.5
# The tagger's errors repeat in one poster's texts, so each doubling of a name's texts adds only this to its log-odds.
REPEATED = 0.5
# A name loses half its odds for being in one text where the commonest name is in this many: among so many, the tagger
# has had its chances to err. Where names rotate, none is common and none loses.
STEADY_TEXTS = 40
# Where under half of the texts have any name, as with a dealer's goods, its odds fall by this power of that share.
NAMELESS = 1.5
# Set by judgement: an age that no named person has, in an ad with no name. Posters also round and change their age.
UNNAMED_CHANCE = 0.6
# Also by judgement. One person has many photos, so it takes this many sets with no picture in common to suggest
# several people, and each is then barely likely.
FEWEST_ALBUMS = 3
ALBUM_CHANCE = 0.5
# No more are counted, so that pictures alone give a notice and never a lead.
MOST_ALBUMS = 4
# Nobody works under more names than this.
MOST_WORKING_NAMES = 5
# People are reached apart where so many of them, and this share, have contacts that the others lack.
FEWEST_APART = 3
SHARE_APART = 0.6
# The chance of three people is told well enough by the likeliest so many.
_WEIGHED_PEOPLE = 8

Signs = dict[str, float]


class Corrections(NamedTuple):
    """What analysts have said of names, and the photos and contacts that strangers share."""

    no_names: Collection[str]
    same: Iterable[tuple[str, str]]
    hubs: set[str]


class Counted(msgspec.Struct, array_like=True, gc=False):
    """One person. `tagged` says that the tagger took them for one, whatever the cluster's other ads say.
    `distinct` is the chance that they are none of the others under another name."""

    spellings: list[str]
    chance: float
    tagged: bool = True
    distinct: float = 1.0

    @property
    def named(self) -> bool:
        return not self.spellings[0].startswith(UNNAMED)


class Headcount(msgspec.Struct, array_like=True, gc=False):
    """`of_two` and `of_three` are the chances that one vendor advertises at least so many."""

    people: list[Counted] = []
    of_two: float = 0.0
    of_three: float = 0.0


def count_people(summary: Summary, corrections: Corrections, judge: Judge) -> Headcount:
    people = named_people(summary, corrections)
    if 1 < len(people) <= MOST_WORKING_NAMES:
        people = _fold_working_names(people, summary, corrections.hubs, judge)
    people += _unnamed_people(people, summary)
    people = people or _people_by_albums(summary, corrections.hubs)
    if len(people) < 2:
        return Headcount(people)
    claims = signs_of_count(people, summary, corrections.hubs)
    of_two, of_three = (round(chance_by(judge.confidence, signs), 3) if signs else 0.0 for signs in claims)
    return Headcount(people, max(of_two, of_three), of_three)


def named_people(summary: Summary, corrections: Corrections) -> list[Counted]:
    """By their spellings, the most advertised first."""
    uses = {n: use for n, use in summary.names.items() if n not in corrections.no_names and not n.startswith(UNNAMED)}
    counts = {name: _rounded(use.texts) for name, use in uses.items()}
    groups = list(map(list, _spellings(tuple(counts.items()), frozenset(summary.together))))
    for pair in corrections.same:
        joined = [name for group in groups if not set(pair).isdisjoint(group) for name in group]
        groups = [group for group in groups if group[0] not in joined] + [sorted(joined)] * bool(joined)
    groups.sort(key=lambda group: (-sum(counts[name] for name in group), min(group)))
    steady = max(counts.values(), default=0)
    named_share = sum(counts.values()) / _rounded(summary.texts)
    people = []
    for group in groups:
        readings = sorted(chance for name in group for _, chance in uses[name].readings)
        texts = sum(counts[name] for name in group)
        odds = sum(map(log_odds, readings)) / len(readings) + REPEATED * math.log2(texts)
        odds -= math.log1p((steady - min(texts, steady)) / texts / STEADY_TEXTS)
        odds += NAMELESS * math.log(min(2 * named_share, 1))
        people.append(Counted(group, round(1 / (1 + math.exp(-odds)), 3), readings[-1] >= LIKELY))
    return people


def _rounded(texts: int) -> int:
    """Down to a power of two, so that few ads call for a new count."""
    return 1 << max(texts.bit_length() - 1, 0)


@lru_cache(256)
def _spellings(counts: tuple[tuple[str, int], ...], together: frozenset[str]) -> list[list[str]]:
    """Most counts of a cluster find its names as they were."""
    if len(counts) < 2:
        return [[name] for name, _ in counts]
    return group_aliases(dict(counts), {frozenset(pair.split("\n")) for pair in together})


def _fold_working_names(people: Sequence[Counted], summary: Summary, hubs: set[str], judge: Judge) -> list[Counted]:
    """A name that is likely another's, photos and all, joins that person. Any other only counts for less, since a group
    may well give all its people one age."""
    kept: list[Counted] = []
    for person in people:
        chances = [
            (chance_by(judge.one_person, signs), bool(signs["same photos"]), at)
            for at, other in enumerate(kept)
            if other.chance >= LIKELY and (signs := signs_of_one_person(person, other, people, summary, hubs))
        ]
        chance, same_photos, at = max(chances, default=(0.0, False, 0))
        if same_photos and min(chance, person.chance) >= LIKELY:
            kept[at].spellings = kept[at].spellings + person.spellings
        else:
            kept.append(Counted(person.spellings, person.chance, person.tagged, round(1 - chance, 3)))
    return kept


def signs_of_one_person(
    one: Counted, other: Counted, people: Sequence[Counted], summary: Summary, hubs: set[str]
) -> Signs | None:
    """None where an ad offers the two side by side."""
    if any("\n".join(sorted((a, b))) in summary.together for a in one.spellings for b in other.spellings):
        return None
    uses, others = ([summary.names[name] for name in person.spellings] for person in (one, other))
    ages, other_ages = ({age for use in side for age in use.ages} for side in (uses, others))
    ignored = hubs | _banners(people, summary)
    photos, other_photos = ({photo for use in side for photo in use.photos} - ignored for side in (uses, others))
    days, other_days = _days(uses), _days(others)
    dated = bool(days and other_days)
    gap = max(min(days) - max(other_days), min(other_days) - max(days)) if dated else 0
    all_ages = {age for person in people for name in person.spellings for age in summary.names[name].ages}
    return {
        "same age": bool(ages & other_ages),
        "other age": bool(ages and other_ages and not ages & other_ages),
        "several ages": len(all_ages) > 1,
        "same photos": len(photos & other_photos) / max(min(len(photos), len(other_photos)), 1),
        "other photos": bool(photos and other_photos and not photos & other_photos),
        "in turn": (gap > 0) * ((max(days) > min(days)) + (max(other_days) > min(other_days))) if dated else 0,
        "weeks between": math.log1p(min(max(gap, 0), 70) / 7),
        "many names": sum(person.chance >= LIKELY for person in people) > 3,
        "some together": bool(summary.together),
    }


def _banners(people: Sequence[Counted], summary: Summary) -> set[str]:
    """The pictures that go with every name, where each name also has pictures that no other has."""
    albums = [{photo for name in person.spellings for photo in summary.names[name].photos} for person in people]
    holders = Counter(photo for album in albums for photo in album)
    if len(albums) < FEWEST_APART or not all(any(holders[photo] == 1 for photo in album) for album in albums):
        return set()
    return set.intersection(*albums)


def _days(uses: Iterable[NameUse]) -> list[float]:
    return [day for use in uses for day in (use.days.first, use.days.last) if day is not None]


def _unnamed_people(named: Sequence[Counted], summary: Summary) -> list[Counted]:
    """One for each age that is stated with no name, less those that may be a named person's."""
    unnamed = sorted(name for name in summary.names if name.startswith(UNNAMED) and not name.startswith(ALBUM))
    if not unnamed:
        return []
    ages = [{age for name in person.spellings for age in summary.names[name].ages} for person in named]
    known = {UNNAMED + age for own in ages for age in own}
    ageless = sum(not own and person.chance >= LIKELY / 2 for own, person in zip(ages, named, strict=True))
    unnamed = sorted(set(unnamed) - known, key=lambda name: summary.names[name].first_ad)
    return [Counted([name], UNNAMED_CHANCE, tagged=False) for name in unnamed[ageless:]]


def _people_by_albums(summary: Summary, hubs: set[str]) -> list[Counted]:
    """One for each set of pictures that shares none with another, where ads state neither name nor age."""
    albums = {
        name: own for name, use in summary.names.items() if name.startswith(ALBUM) and (own := {*use.photos} - hubs)
    }
    forest, apart = Forest[str](), dict[str, list[str]]()
    for name, photos in albums.items():
        for photo in photos:
            forest.join(name, photo)
    for name in sorted(albums, key=lambda name: summary.names[name].first_ad):
        apart.setdefault(forest.root(name), []).append(name)
    people = [Counted(names, ALBUM_CHANCE, tagged=False) for names in apart.values()]
    return people[:MOST_ALBUMS] if len(people) >= FEWEST_ALBUMS else []


def signs_of_count(people: Sequence[Counted], summary: Summary, hubs: set[str]) -> tuple[Signs | None, Signs | None]:
    """What speaks for two people or more, and for three.

    Links are taken to fail from the weakest up. For each strength, the people whom the links that hold still connect
    give the chance of so many.
    """
    forest = Forest[str]()
    for person in people:
        for name in person.spellings[1:]:
            forest.join(person.spellings[0], name)
    chances, last = [0.0, 0.0], [0.0, 0.0]
    for strength, ties in groupby(summary.strongest_ties(), lambda item: item[1].strength):
        for pair, _ in ties:
            forest.join(*pair.split("\n"))
        groups: dict[str, list[float]] = {}
        for person in people:
            groups.setdefault(forest.root(person.spellings[0]), []).append(person.chance * person.distinct)
        best = [max(column) for column in zip(*map(_chances_of_several, groups.values()), strict=True)]
        chances = [total + strength * (now - before) for total, now, before in zip(chances, best, last, strict=True)]
        last = best
    two, three = (round(chance, 6) for chance in chances)
    shared = {"two": 0.0, "three": 0.0, "of three": 0.0, "reached apart": _reached_apart(people, summary, hubs)}
    # Doubts about three names or links mostly stand or fall together, so their product says too little: the claim of
    # three is fitted on its logarithm, where the claim of two is fitted on its odds.
    return (
        shared | {"two": log_odds(two)} if two > 0.01 else None,
        shared | {"three": math.log(three), "of three": 1.0} if three > 0.01 else None,
    )


def _reached_apart(people: Sequence[Counted], summary: Summary, hubs: set[str]) -> bool:
    """Whether most of those who give one contact each have their own too, as strangers do under a site's help line."""
    contacts = [
        {token for name in person.spellings for token in summary.names[name].contacts} - hubs
        for person in people
        if person.chance >= LIKELY
    ]
    holders = Counter(token for held in contacts for token in held)
    common = {token for token, count in holders.items() if count >= FEWEST_APART}
    own = [frozenset(held - common) for held in contacts if held & common]
    return len(set(own) - {frozenset()}) >= max(FEWEST_APART, SHARE_APART * len(contacts))


def _chances_of_several(chances: Sequence[float]) -> tuple[float, float]:
    """That two or more of these people are real, and that three or more are."""
    if len(chances) < 2:
        return 0.0, 0.0
    none, one, two = 1.0, 0.0, 0.0
    for chance in sorted(chances)[-_WEIGHED_PEOPLE:]:
        none, one, two = none * (1 - chance), one * (1 - chance) + none * chance, two * (1 - chance) + one * chance
    return 1 - none - one, 1 - none - one - two
