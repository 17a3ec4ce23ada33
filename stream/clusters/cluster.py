"""A cluster: what its ads add up to, what was last alerted of it, and whether its verdict still holds."""

from typing import NamedTuple, cast

import msgspec

from adwatch.schemas.alert import Level, Person, Verdict
from adwatch.schemas.enriched import Identifier
from adwatch.stream.clusters.kinds import Assessment, assess
from adwatch.stream.clusters.people import LIKELY, Counted, Headcount
from adwatch.stream.clusters.summary import Summary
from adwatch.stream.store.records import ClusterId, ClusterRow, Decision, Seen

RANKS: dict[Level | None, int] = {None: 0, "notice": 1, "lead": 2, "urgent": 3}
# The confidence that a lead needs. On feeds that the models were not trained on, most leads just under it were false.
# Three people with less are a notice.
LEAD_CONFIDENCE = 0.75
ID_CHARACTERS = 12
# How each kind of fact is marked in `Seen.facts`.
NAME, MINOR, PLACE, TOO_MANY_NAMES = "name ", "minor ", "place ", "too many names"
CONTACT = "contact "


class Standing(NamedTuple):
    """A cluster's verdict, which `holds` while the cluster shows nothing beyond what the analyst saw."""

    decision: Decision
    holds: bool

    @property
    def verdict(self) -> Verdict:
        return cast(Verdict, self.decision.subject)

    @property
    def seen(self) -> Seen:
        return self.decision.seen or Seen()

    @property
    def muted(self) -> bool:
        return self.decision.mutes


class News(NamedTuple):
    """What a cluster shows beyond what was seen of it. People and places are by name, and `watches` by number."""

    minor: bool
    watches: list[int]
    merged: bool
    people: list[str]
    contacts: list[Identifier]
    places: list[str]


class Cluster(msgspec.Struct, omit_defaults=True):
    """`ids` has its own first, and then any other under which new ads raised an alert. A lone ad has none unless it
    is urgent. `alerted` is what its latest alert showed. `decisions` are those on its ads, less replaced verdicts.
    `news_at` is when it last alerted, or new ads brought it back to the queue. `queued` says that it awaits review."""

    number: int
    summary: Summary
    headcount: Headcount = msgspec.field(default_factory=Headcount)
    ids: list[ClusterId] = []
    alerted: Seen = msgspec.field(default_factory=Seen)
    decisions: list[Decision] = []
    removed: bool = False
    news_at: float | None = None
    queued: bool = False

    @property
    def id(self) -> str:
        return self.ids[0].id if self.ids else ""

    @property
    def revision(self) -> int:
        return self.ids[0].revision if self.ids else 0

    @property
    def id_to_be(self) -> str:
        """Its id, or for a lone ad the one that it would get: the same feed gives the same ids."""
        return self.id or self.summary.oldest_version[:ID_CHARACTERS]

    @property
    def level(self) -> Level | None:
        return self.alerted.level

    def due_level(self) -> Level | None:
        """The level that its ads now call for. What is watched or has returned by following is at least a notice."""
        if self.summary.minors:
            return "urgent"
        return self._level_by_people() or ("notice" if self.summary.watches or self._has_returned() else None)

    def _has_returned(self) -> bool:
        """It stays so through later verdicts, or each of them would withdraw the alert."""
        return any(
            one.seen.returned or (one.subject == "of_interest" and self._has_spread(one.seen))
            for one in self.decisions
            if one.seen
        )

    def _level_by_people(self) -> Level | None:
        if self.summary.ads < 2 or (people := len(self.counted)) < 2:
            return None
        return "lead" if people > 2 and self.headcount.of_three >= LEAD_CONFIDENCE else "notice"

    @property
    def confidence(self) -> float:
        """The chance that one vendor advertises three people for a lead, and otherwise its people up to two."""
        if len(counted := self.counted) < 2:
            return counted[0].chance if counted else 1.0
        return self.headcount.of_three if self.looks_like_a_lead else self.headcount.of_two

    @property
    def looks_like_a_lead(self) -> bool:
        return self._level_by_people() == "lead"

    @property
    def counted(self) -> list[Counted]:
        """The people who are likely real, named or not."""
        return [person for person in self.headcount.people if person.chance >= LIKELY]

    @property
    def unnamed_people(self) -> int:
        return sum(not person.named for person in self.counted)

    def people(self, in_doubt: bool = False) -> list[Person]:
        """The named people, or the names in doubt, the most advertised first."""
        uses, people = self.summary.names, []
        for person in self.headcount.people:
            if person.named and (person.chance < LIKELY) == in_doubt:
                first, *others = names = sorted(person.spellings, key=lambda name: (-uses[name].texts, name))
                people.append(Person(first, others, max(sum(uses[name].texts for name in names), 1), person.chance))
        return sorted(people, key=lambda person: (-person.ads, person.name))

    def cities(self) -> list[str]:
        places = sorted(self.summary.places.values(), key=lambda visited: (-visited.ads, visited.first_ad))
        return [visited.name for visited in places]

    def assess(self) -> Assessment:
        return assess(self.summary, self.counted, self.confidence)

    def facts(self) -> set[str]:
        summary = self.summary
        shown = (person for person in self.headcount.people if person.tagged or person.chance >= LIKELY)
        return {
            *(NAME + name for person in shown if person.named for name in person.spellings),
            *(MINOR + minor for minor in summary.minors),
            *(PLACE + where for where in summary.places),
            *(CONTACT + token for token in summary.contacts),
            *[TOO_MANY_NAMES] * summary.has_too_many_names,
        }

    def seen(self) -> Seen:
        shown = (self.due_level(), self.summary.ads, len(self.counted), self.facts(), self._raised())
        return Seen(*shown, watched=self.summary.watched, returned=self._has_returned())

    def news(self, seen: Seen) -> News:
        summary = self.summary
        return News(
            minor=self.has_new_minor(seen),
            watches=sorted(watch for watch, ad in summary.watches.items() if ad > seen.watched),
            merged=self.has_taken_over(seen),
            people=[person.spellings[0] for person in self.new_people(seen, in_doubt_too=True)],
            contacts=[
                Identifier(type, token) for token, type in summary.contacts.items() if CONTACT + token not in seen.facts
            ],
            places=[visited.name for where, visited in summary.places.items() if PLACE + where not in seen.facts],
        )

    def _has_spread(self, seen: Seen) -> bool:
        news = self.news(seen)
        return bool(news.people or news.contacts or news.places)

    def _raised(self) -> set[str]:
        return {id.id for id in self.ids if id.raised}

    def new_people(self, seen: Seen, in_doubt_too: bool) -> list[Counted]:
        return [
            person
            for person in self.headcount.people
            if person.named and (person.chance >= LIKELY or (in_doubt_too and person.tagged))
            if not any(NAME + name in seen.facts for name in person.spellings)
        ]

    def has_new_minor(self, seen: Seen) -> bool:
        return any(MINOR + minor not in seen.facts for minor in self.summary.minors)

    def has_taken_over(self, seen: Seen) -> bool:
        """Whether it has since been merged with another alerted cluster."""
        raised = self._raised()
        return len(raised.union(filter(None, [seen.muted_as]))) > 1 and not raised <= seen.raised

    def is_muted(self) -> bool:
        """A muted cluster that has merged with another alerted one is no longer the business that was known."""
        standing = self.standing()
        return bool(standing and standing.muted and not self.has_taken_over(standing.seen))

    def standing(self) -> Standing | None:
        """Of verdicts that a merge has brought together, interest prevails, then one that holds, then the latest."""
        standings = [Standing(one, self._holds(one, one.seen)) for one in self.decisions if one.seen is not None]
        return max(
            standings, key=lambda one: (one.verdict == "of_interest", one.holds, one.decision.number), default=None
        )

    def _holds(self, verdict: Decision, seen: Seen) -> bool:
        news = self.news(seen)
        if news.minor or news.watches or news.merged:
            return False
        return verdict.mutes or not (
            RANKS[self.level] > RANKS[seen.level]
            or len(self.counted) > seen.people
            or news.people
            or (verdict.subject == "of_interest" and (news.contacts or news.places))
        )

    def row(self) -> ClusterRow:
        (kind, _, priority), standing, summary = self.assess(), self.standing(), self.summary
        spellings = (
            name for one in summary.places.values() for name in (one.name, one.place.name if one.place else "")
        )
        return ClusterRow(
            *(
                self.number,
                self.id or None,
                self.level,
                priority,
                kind,
                summary.ads,
                summary.seen.first,
                summary.seen.last,
            ),
            verdict=standing.verdict if standing else None,
            decision=standing.decision.number if standing else None,
            settled=bool(standing and standing.holds),
            muted=bool(standing and standing.muted),
            watched=summary.watched > (standing.seen.watched if standing else 0),
            news_at=self.news_at,
            cities="\n".join(filter(None, spellings)).casefold(),
            state=_encode(self),
        )


_encode = msgspec.msgpack.Encoder().encode
decode_cluster = msgspec.msgpack.Decoder(Cluster).decode
