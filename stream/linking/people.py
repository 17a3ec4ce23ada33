"""Counts the people whom a cluster advertises, and the alert level that follows."""

import math
from collections.abc import Collection, Iterable

from adwatch.models.names.aliases import group_aliases
from adwatch.schemas.alert import Level
from adwatch.stream.linking.summary import Summary

# A person needs one more different ad for each of these sizes that the cluster passes. The tagger finds a false name
# in a few ads of a hundred, and seldom the same one twice.
SIZES_NEEDING_MORE = (12, 120, 1200)
MOST_ADS_NEEDED = len(SIZES_NEEDING_MORE) + 1
# Where this share of a cluster's ads offer a seldom-seen name, names rotate: no tagger errs that often.
ROTATING_SHARE = 0.2
# A person in this many different ads is the poster, if every other name turns up once and beside theirs. Those names
# are mostly of places, pets and relatives: none of the 136 groups in the fictional feeds has that shape.
POSTER_ADS = 2

Spellings = list[str]


def count_people(
    summary: Summary, alerted: Collection[str], no_names: Collection[str], same: Iterable[tuple[str, str]]
) -> list[Spellings]:
    """The people, most advertised first. Those already alerted stay counted as the cluster grows.

    `no_names` and `same` are an analyst's corrections.
    """
    counts = {name: use.ads for name, use in summary.names.items() if name not in no_names}
    if len(counts) > 1:
        people = group_aliases(counts, {frozenset(pair.split("\n")) for pair in summary.together})
    else:
        people = [[name] for name in counts]
    for pair in same:
        joined = [name for person in people if not set(pair).isdisjoint(person) for name in person]
        if joined:
            people = [person for person in people if person[0] not in joined]
            people.append(sorted(joined, key=lambda name: (-counts[name], name)))

    ads = {person[0]: sum(counts[name] for name in person) for person in people}
    needed = _ads_needed(summary)
    if not _names_rotate(summary, ads.values()):
        people = [person for person in people if ads[person[0]] >= needed or any(name in alerted for name in person)]
    people.sort(key=lambda person: (-ads[person[0]], person[0]))
    if len(people) > 2 and ads[people[0][0]] >= POSTER_ADS and ads[people[1][0]] == 1:
        pairs = (("\n".join(sorted((name, guest[0]))) for name in people[0]) for guest in people[1:])
        if all(not summary.together.keys().isdisjoint(spellings) for spellings in pairs):
            return [people[0], min(people[1:], key=lambda guest: summary.names[guest[0]].first_ad)]
    return people


def may_change_people(summary: Summary, names: Iterable[str], new_pair: bool) -> bool:
    """Whether the ad just added, with these names, calls for a new count. A large cluster's stray names don't."""
    counts = [summary.names[name].ads for name in names if name in summary.names]
    if not new_pair and min(counts, default=math.inf) > MOST_ADS_NEEDED:
        return False
    if summary.texts <= SIZES_NEEDING_MORE[1]:
        return True
    needed = _ads_needed(summary)
    return (
        needed in counts
        or (new_pair and sum(count >= needed for count in counts) > 1)
        or _names_rotate(summary, (use.ads for use in summary.names.values()))
    )


def _ads_needed(summary: Summary) -> int:
    return 1 + sum(summary.texts > size for size in SIZES_NEEDING_MORE)


def _names_rotate(summary: Summary, counts: Iterable[int]) -> bool:
    needed = _ads_needed(summary)
    return sum(count for count in counts if count < needed) >= ROTATING_SHARE * summary.texts


def level_of(summary: Summary, people: int) -> Level | None:
    if summary.under_18_ad is not None:
        return "urgent"
    if summary.ads < 2 or summary.texts < 2 or people < 2:
        return None
    return "notice" if people == 2 else "lead"
