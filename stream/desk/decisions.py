"""What an analyst decides about clusters. Each decision is one transaction that adds one fact, and undo deletes it."""

import re
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b

from adwatch.models.masking.finder import find_contacts
from adwatch.schemas.alert import Verdict
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.clusters.cluster import CONTACT, PLACE, Cluster
from adwatch.stream.clusters.components import Part, components, facts_on
from adwatch.stream.clusters.listing import kept_apart
from adwatch.stream.clusters.reconcile import Reconciler
from adwatch.stream.desk.notes import mask_note
from adwatch.stream.forest import Forest
from adwatch.stream.store.audit import Action, AuditLog
from adwatch.stream.store.records import MUTED, Decision, DecisionKind, StoredAd
from adwatch.stream.store.store import Store

MAX_NOTE_CHARACTERS = 2000
_NAME = re.compile(r"[^\W\d_](?:[^\W\d_]|[ .'’-]){0,39}")


class Refused(AdwatchError):
    """A decision that can't be made as asked. Nothing has changed."""


class Overtaken(Refused):
    """The cluster is no longer as the analyst saw it."""


def stamp_of(cluster: Cluster) -> str:
    """Changes with a cluster's id, level, people, minors, watched ads or decisions, and not with other ads."""
    facts = sorted(fact for fact in cluster.facts() if not fact.startswith((PLACE, CONTACT)))
    decisions = [one.number for one in cluster.decisions]
    shown = (cluster.id, cluster.level, len(cluster.counted), facts, cluster.summary.watched, decisions)
    return blake2b(repr(shown).encode(), digest_size=8).hexdigest()


def masked_note(note: str, store: Store, region: str) -> str:
    if len(note) > MAX_NOTE_CHARACTERS:
        raise Refused(f"A note may have {MAX_NOTE_CHARACTERS:,} characters at most.")
    return mask_note(note.strip(), store, region)


class Analyst:
    """Makes decisions in one analyst's name. Ads are given by number, and stand for their clusters."""

    def __init__(self, name: str, store: Store, audit: AuditLog, region: str = "US") -> None:
        self.name, self.store, self.audit, self.region = name, store, audit, region

    def give_verdict(self, ad: int, verdict: Verdict, note: str = "", stamp: str | None = None) -> int:
        """`stamp` is the cluster's when the analyst opened it."""
        return self._judge(ad, self._new("verdict", verdict), note, stamp)

    def mute(self, ad: int, note: str = "", stamp: str | None = None) -> int:
        """Marks a known business: not of interest, whatever names it comes to advertise."""
        return self._judge(ad, self._new("verdict", "not_of_interest", MUTED), note, stamp)

    def _judge(self, ad: int, decision: Decision, note: str, stamp: str | None) -> int:
        note = masked_note(note, self.store, self.region)
        with self._deciding(ad) as cluster:
            if stamp not in (None, stamp_of(cluster)):
                raise Overtaken("The cluster changed while you read it, so your verdict is not saved yet.")
            seen = cluster.seen()
            seen.level = cluster.level
            seen.muted_as = cluster.id_to_be if decision.mutes else None
            seen.merges = {one.number for one in cluster.decisions if one.kind == "merge"}
            seen.verdicts = {n for one in cluster.decisions if one.seen for n in (one.number, *one.seen.verdicts)}
            decision.note, decision.seen = note, seen
            return self._decide(decision, cluster, [self.store.ads.numbers_in(cluster.number)])

    def edit_note(self, number: int, note: str, before: str) -> None:
        """Replaces the note of one's own verdict, if it still reads as `before`."""
        note = masked_note(note, self.store, self.region)
        with self.store.transaction():
            decision = next((one for one in self.store.decisions.get([number]) if one.seen), None)
            if decision is None:
                raise Refused("That verdict has been undone, so the note is not saved.")
            if decision.analyst != self.name:
                raise Refused(f"That note is {decision.analyst}’s. Give a verdict to add one of your own.")
            if decision.note != before:
                raise Overtaken("That note was changed while you edited it, so your text is not saved yet.")
            decision.note = note
            self.store.decisions.put(decision)
            self.audit.record(self.name, "decide", "note", decision=number)

    def remove_ad(self, ad: int) -> int:
        """Takes an ad out of its cluster, with its reposts and edits. The cluster's id stays with the largest part."""
        with self._deciding(ad) as cluster:
            ads = self.store.ads.in_clusters([cluster.number])
            leaving = _same_as(ad, ads)
            if not (rest := [one for one in ads if one.number not in leaving]):
                raise Refused("This cluster holds only that ad and its reposts.")
            self._leave_id_with_largest(cluster, self._parts(rest))
            return self._decide(self._new("remove"), cluster, [leaving, [one.number for one in rest]], [ad])

    def cut_link(self, ad: int, other: int) -> int:
        """Keeps two ads apart for good, in one cluster or in two. Every other ad stays on the side that it has the
        stronger links to."""
        with self._deciding(ad) as cluster:
            ends = self.store.ads.by_number([ad, other])
            if len(ends) < 2:
                raise Refused("That ad has left the store.")
            if ends[0].origin == ends[1].origin:
                raise Refused("Those are two versions of one ad.")
            if {end.cluster for end in ends} & kept_apart(self.store, cluster):
                raise Refused("Those ads are already kept apart.")
            ads = self.store.ads.in_clusters({end.cluster for end in ends})
            number = self.store.decisions.put(decision := self._new("cut"))
            decision.number = number
            self.store.decisions.cover(number, [[ad], [other]], [ad, other])
            split = self._parts(ads)
            if ends[0].cluster == ends[1].cluster and len(self.store.clusters.ids_on(one.number for one in ads)) == 1:
                self._leave_id_with_largest(cluster, split)
            parts = [{one.number for one in part.ads} for part in split]
            return self._decide(decision, cluster, [next(part for part in parts if end in part) for end in (ad, other)])

    def merge(self, ad: int, target: str | int) -> int:
        """Joins an ad's cluster with another, given by its id, or by the id or number of one of its ads."""
        with self._deciding(ad) as cluster:
            number = (
                self.store.ads.cluster_of(target) if isinstance(target, int) else cluster_called(self.store, target)
            )
            if number is None:
                raise Refused("No cluster or ad has that id.")
            if number == cluster.number:
                raise Refused("That is already part of this cluster.")
            if number in kept_apart(self.store, cluster):
                raise Refused("An earlier decision keeps those two clusters apart. Undo it first.")
            return self._decide(
                self._new("merge"), cluster, list(map(self.store.ads.numbers_in, (cluster.number, number)))
            )

    def same_person(self, ad: int, name: str, same_as: str) -> int:
        with self._deciding(ad) as cluster:
            if sum(name in person.spellings or same_as in person.spellings for person in cluster.headcount.people) < 2:
                raise Refused("Choose two different people of this cluster.")
            return self._decide(
                self._new("same_person", name, same_as), cluster, [self.store.ads.numbers_in(cluster.number)]
            )

    def no_name(self, ad: int, word: str) -> int:
        """Marks a word that this ad's cluster has for a name as no name, in every cluster."""
        with self._deciding(ad) as cluster:
            if word not in cluster.summary.names:
                raise Refused("This cluster has no such name.")
            if any(decision.subject == word for decision in self.store.decisions.of_kind("no_name")):
                raise Refused("That word is already marked as no name.")
            return self._decide(self._new("no_name", word), cluster)

    def add_name(self, ad: int, name: str) -> int:
        """Says that an ad advertises someone whom the tagger missed."""
        name = " ".join(name.lower().split())
        if not _NAME.fullmatch(name) or find_contacts(name, self.region):
            raise Refused("A name has up to 40 letters, and no digits or contact.")
        with self._deciding(ad) as cluster:
            if any(decision.subject == name for decision in self.store.decisions.of_kind("no_name")):
                raise Refused("That word is marked as no name. Undo that first.")
            if any((one.kind, one.subject, one.other) == ("name", name, str(ad)) for one in cluster.decisions):
                raise Refused("That ad has been given that name already.")
            return self._decide(self._new("name", name, str(ad)), cluster, [[ad]], [ad])

    def restore_hub(self, token: str) -> int:
        """Lets a contact that was set aside as a hub link its ads again."""
        with self.store.transaction():
            if token not in self.store.identifiers.hubs():
                raise Refused("That contact is not set aside.")
            self.store.identifiers.set_status(token, "restored")
            return self._decide(self._new("restore", token), None)

    def undo(self, number: int) -> None:
        store = self.store
        with store.transaction():
            if not (found := store.decisions.get([number])):
                raise Refused("That decision is already undone.")
            [decision], clusters = found, Reconciler(store)
            cluster = next(map(clusters.of_ad, store.decisions.ends(number)[-1:]), None)
            disturbed = self._touched_by(decision)
            store.decisions.delete(number)
            if decision.kind == "restore":
                store.identifiers.set_status(decision.subject or "", "hub")
            self._finish("undo", decision, cluster, disturbed)

    @contextmanager
    def _deciding(self, ad: int) -> Iterator[Cluster]:
        with self.store.transaction():
            if (cluster := Reconciler(self.store).of_ad(ad)) is None:
                raise Refused("That ad has left the store.")
            yield cluster

    def _leave_id_with_largest(self, cluster: Cluster, parts: Sequence[Part]) -> None:
        own = cluster.ids[0]
        largest = max(parts, key=lambda part: (len(part.ads), any(one.number == own.ad for one in part.ads))).ads
        if all(one.number != own.ad for one in largest):
            self.store.clusters.move_id(own, largest[0].number)

    def _new(self, kind: DecisionKind, subject: str | None = None, other: str | None = None) -> Decision:
        return Decision(0, kind, self.name, time.time(), "", subject, other)

    def _decide(
        self,
        decision: Decision,
        cluster: Cluster | None,
        sides: Sequence[Iterable[int]] = (),
        chosen: Collection[int] = (),
    ) -> int:
        decision.number = self.store.decisions.put(decision)
        self.store.decisions.cover(decision.number, sides, chosen)
        self._finish("decide", decision, cluster, self._touched_by(decision))
        return decision.number

    def _touched_by(self, decision: Decision) -> set[int]:
        store, subject = self.store, decision.subject or ""
        if decision.kind == "no_name":
            return store.ads.clusters_of(store.ads.named(subject) + store.lists.given_the_name(subject))
        if decision.kind == "restore":
            return store.ads.clusters_of(store.identifiers.carriers([subject]))
        return store.decisions.clusters_under([decision.number])

    def _finish(self, action: Action, decision: Decision, cluster: Cluster | None, disturbed: set[int]) -> None:
        clusters = Reconciler(self.store)
        clusters.reconcile(disturbed)
        clusters.save()
        # Before the commit, so that no decision goes unrecorded.
        tokens = [decision.subject or ""] * (decision.kind == "restore")
        cluster_id = cluster.id_to_be if cluster else None
        self.audit.record(
            self.name, action, decision.kind, cluster_id=cluster_id, decision=decision.number, tokens=tokens
        )

    def _parts(self, ads: list[StoredAd]) -> list[Part]:
        return components(facts_on(self.store, ads)).parts


def cluster_called(store: Store, id: str) -> int | None:
    """By its id, or by that of one of its ads."""
    if number := store.clusters.resolve(id):
        return number
    if len(numbers := {ad.cluster for ad in store.ads.current_with_ids([id])}) > 1:
        raise Refused("Ads in several clusters have that id. Give the cluster's.")
    return next(iter(numbers), None)


def _same_as(chosen: int, ads: Sequence[StoredAd]) -> set[int]:
    """The ads that versions and reposts connect to one."""
    forest, firsts = Forest[int](), dict[tuple[str, int], int]()
    for ad in ads:
        for key in (("origin", ad.origin), ("text", ad.text)):
            forest.join(ad.number, firsts.setdefault(key, ad.number))
    return {ad.number for ad in ads if forest.root(ad.number) == forest.root(chosen)}
