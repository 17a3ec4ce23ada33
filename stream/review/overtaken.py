"""Tells an analyst whose verdict came too late what happened to the cluster meanwhile."""

import msgspec

from adwatch.schemas.alert import Level
from adwatch.stream.desk.case import Case
from adwatch.stream.review.wording import LEVELS, minute, some


class Opened(msgspec.Struct, array_like=True):
    """A cluster as its page showed it. The verdict's form carries it."""

    id: str
    level: Level | None
    people: list[str]
    minors: int
    watched: int
    ads: int
    decisions: list[int]

    @classmethod
    def of(cls, case: Case) -> "Opened":
        cluster, people = case.cluster, [person.name for person in case.people]
        decisions = [one.number for one in case.decisions]
        summary = cluster.summary
        return cls(cluster.id, cluster.level, people, len(summary.minors), summary.watched, summary.ads, decisions)


def as_opened(case: Case) -> str:
    return msgspec.json.encode(Opened.of(case)).decode()


def changes_since(opened: str, case: Case) -> list[str]:
    try:
        then, now = msgspec.json.decode(opened, type=Opened), Opened.of(case)
    except msgspec.DecodeError:
        return []
    changes = [
        f"{one.analyst}, {minute(one.made_at)}: {one.words}{f' (“{one.note}”)' * bool(one.note)}"
        for one in reversed(case.decisions)
        if one.number not in then.decisions
    ]
    if set(then.decisions) - set(now.decisions):
        changes.append("An earlier decision on it was undone")
    return changes + _changes_of_content(then, now)


def _changes_of_content(then: Opened, now: Opened) -> list[str]:
    came, went = ([name.title() for name in a.people if name not in b.people] for a, b in ((now, then), (then, now)))
    changes = {
        f"It is now part of the cluster {now.id}": then.id and then.id != now.id,
        f"Its level went from {LEVELS[then.level].lower()} to {LEVELS[now.level].lower()}": then.level != now.level,
        "Another ad states an age under 18": now.minors > then.minors,
        "A new ad matches a watch": now.watched > then.watched,
        f"New in it: {some(came, 5)}": came,
        f"No longer in it: {some(went, 5)}": went,
        f"It went from {then.ads:,} to {now.ads:,} ads": then.ads != now.ads,
    }
    return [words for words, happened in changes.items() if happened]
