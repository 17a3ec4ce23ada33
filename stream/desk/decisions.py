"""What an analyst decides about clusters. Each decision is one transaction, and can be undone."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from adwatch.models.masking.finder import find_contacts
from adwatch.models.masking.text import replace_spans, without_surrogates
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.desk import verdicts
from adwatch.stream.desk.anchors import rehang
from adwatch.stream.desk.audit import AuditLog
from adwatch.stream.linking.cluster import Cluster, decode_cluster, resolve_cluster
from adwatch.stream.linking.clusters import ID_CHARACTERS, Clusters
from adwatch.stream.linking.forest import Forest
from adwatch.stream.linking.records import StoredLink
from adwatch.stream.linking.regroup import regroup
from adwatch.stream.linking.store import IN_LIST, Store, listed

Kind = Literal["verdict", "remove", "cut", "merge", "same_person", "no_name", "restore"]
MAX_NOTE_CHARACTERS = 2000


class Refused(AdwatchError):
    """A decision that can't be made as asked. Nothing has changed."""


class Analyst:
    """Makes decisions in one analyst's name. Ads are given by number, and stand for their clusters."""

    def __init__(self, name: str, store: Store, audit: AuditLog, region: str = "US") -> None:
        self.name, self.store, self.audit, self.region = name, store, audit, region

    def give_verdict(self, ad: int, verdict: verdicts.Verdict, note: str = "", raised_by: str | None = None) -> int:
        """`raised_by` is the cluster's when the analyst opened it. An alert since then keeps it in the queue."""
        if len(note) > MAX_NOTE_CHARACTERS:
            raise Refused(f"A note may have {MAX_NOTE_CHARACTERS:,} characters at most.")
        note = without_surrogates(note.strip())
        note = replace_spans(note, find_contacts(note, self.region))
        with self._deciding("verdict", ad, note=note) as (decision, clusters):
            cluster = self._cluster(clusters, ad)
            seen = cluster.raised_by if raised_by is None else raised_by
            verdicts.record(self.store, decision, cluster, verdict, seen)
        return decision

    def remove_ad(self, ad: int) -> int:
        """Takes an ad out of its cluster, with its reposts and edits."""
        with self._deciding("remove", ad) as (decision, clusters):
            number = self._cluster(clusters, ad).number
            members = self.store.db.execute("SELECT number, id, text FROM ads WHERE cluster = ?", (number,)).fetchall()
            same = _same_ads(members)
            leaving = {member for member, _, _ in members if same.root(member) == same.root(ad)}
            if len(leaving) == len(members):
                raise Refused("This cluster holds only that ad and its reposts.")
            rehang(self.store, leaving)
            others = _parts_without(self.store, [member for member, _, _ in members], leaving)
            # A short text does not tie its reposts together, so each needs a separation of its own.
            heads = _parts_without(self.store, sorted(leaving), set(), "(kind = 'edit' OR kind = 'template' AND exact)")
            self._separate(clusters, [(decision, head, other, True) for head in heads for other in others])
        return decision

    def cut_link(self, ad: int, other: int) -> int:
        """Keeps two ads apart for good. Every other ad stays on the side that it has the stronger links to."""
        with self._deciding("cut", ad) as (decision, clusters):
            if ad == other or self._cluster(clusters, ad) is not self._cluster(clusters, other):
                raise Refused("Those ads are no longer linked.")
            if len(self.store.values("SELECT DISTINCT id FROM ads WHERE number IN (?, ?)", ad, other)) == 1:
                raise Refused("Those are two versions of one ad.")
            self._separate(clusters, [(decision, ad, other, False)])
        return decision

    def merge(self, ad: int, target: str) -> int:
        """Joins an ad's cluster with another, given by its id or by that of one of its ads."""
        with self._deciding("merge", ad) as (decision, clusters):
            own = self._cluster(clusters, ad)
            number = resolve_cluster(self.store, target)
            number = number or self.store.value("SELECT cluster FROM ads WHERE id = ? AND current", target)
            if number is None:
                raise Refused("No cluster or ad has that id.")
            if number == own.number:
                raise Refused("That is already part of this cluster.")
            if clusters.separated(own.number, number):
                raise Refused("An earlier decision keeps those two clusters apart. Undo it first.")
            earlier, later = sorted((own.summary.oldest, clusters.get(number).summary.oldest))
            self.store.add_links([StoredLink(later, earlier, "analyst", 1.0, token=str(decision))])
            regroup(clusters, [earlier, later])
        return decision

    def same_person(self, ad: int, name: str, same_as: str) -> int:
        with self._deciding("same_person", ad) as (decision, clusters):
            cluster = self._cluster(clusters, ad)
            if len([person for person in cluster.people if name in person or same_as in person]) < 2:
                raise Refused("Choose two different people of this cluster.")
            row = (decision, name, same_as, cluster.summary.names[name].first_ad)
            self.store.db.execute("INSERT INTO name_rules VALUES (?, ?, ?, ?)", row)
            _recount(clusters, name)
        return decision

    def no_name(self, ad: int, word: str) -> int:
        """Marks a word that this ad's cluster has for a name as no name, in every cluster."""
        with self._deciding("no_name", ad) as (decision, clusters):
            if word not in self._cluster(clusters, ad).summary.names:
                raise Refused("This cluster has no such name.")
            if self.store.value("SELECT 1 FROM name_rules WHERE name = ? AND same_as IS NULL", word):
                raise Refused("That word is already marked as no name.")
            self.store.db.execute("INSERT INTO name_rules VALUES (?, ?, NULL, NULL)", (decision, word))
            _recount(clusters, word)
        return decision

    def restore_hub(self, token: str) -> int:
        """Lets a contact that was set aside as a hub link its ads again."""
        with self._deciding("restore", None, token=token) as (decision, clusters):
            if self.store.value("SELECT status FROM identifiers WHERE token = ?", token) != "hub":
                raise Refused("That contact is not set aside.")
            _set_status(clusters, token, "restored")
        return decision

    def undo(self, decision: int) -> None:
        store = self.store
        with store.transaction():
            found = store.db.execute("DELETE FROM decisions WHERE number = ? RETURNING kind, token", (decision,))
            [(kind, token)] = found.fetchall() or [(None, None)]
            if kind is None:
                raise Refused("That decision is already undone.")
            clusters = Clusters(store)
            ads = store.values("SELECT DISTINCT ad FROM decided_ads WHERE decision = ?", decision)
            cluster_id = audit_id(self._cluster(clusters, ads[0])) if ads else None
            if kind == "verdict":
                verdicts.withdraw(store, decision)
            elif kind == "restore":
                _set_status(clusters, token, "hub")
            elif kind in ("same_person", "no_name"):
                for name in store.values("DELETE FROM name_rules WHERE decision = ? RETURNING name", decision):
                    _recount(clusters, name)
            else:
                store.db.execute("DELETE FROM separations WHERE decision = ?", (decision,))
                store.db.execute("DELETE FROM links WHERE kind = 'analyst' AND token = ?", (str(decision),))
                regroup(clusters, ads)
            clusters.save()
            tokens = [token] if token else []
            self.audit.record(self.name, "undo", kind, cluster_id=cluster_id, decision=decision, tokens=tokens)

    @contextmanager
    def _deciding(
        self, kind: Kind, ad: int | None, note: str = "", token: str | None = None
    ) -> Iterator[tuple[int, Clusters]]:
        with self.store.transaction():
            row = (kind, self.name, time.time(), note, token)
            decision = self.store.db.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            assert decision is not None
            clusters = Clusters(self.store)
            cluster_id = None if ad is None else audit_id(self._cluster(clusters, ad))
            yield decision, clusters
            clusters.save()
            # Before the commit, so that no decision goes unrecorded.
            tokens = [token] if token else []
            self.audit.record(self.name, "decide", kind, cluster_id=cluster_id, decision=decision, tokens=tokens)

    def _cluster(self, clusters: Clusters, ad: int) -> Cluster:
        if (number := clusters.number_of(ad)) is None:
            raise Refused("That ad has left the store.")
        return clusters.counted(number)

    def _separate(self, clusters: Clusters, separations: Sequence[tuple[int, int, int, bool]]) -> None:
        """Splits a cluster. Its verdict goes to the largest part that was not removed."""
        _, ad, _, removed = separations[0]
        number = clusters.number_of(ad)
        lifted = verdicts.lift(self.store, [number]).get(number, [])
        self.store.db.executemany("INSERT INTO separations VALUES (?, ?, ?, ?)", separations)
        parts = regroup(clusters, [ad])
        gone = {clusters.number_of(ad) for _, ad, _, _ in separations} if removed else set()
        main = max(parts, key=lambda part: (part.number not in gone, part.summary.texts, part.summary.ads))
        verdicts.hand_on(self.store, lifted, [main])


def audit_id(cluster: Cluster) -> str:
    """The cluster's id, or for a lone ad the one that it would get."""
    return cluster.id or cluster.summary.oldest_version[:ID_CHARACTERS]


def _same_ads(members: Sequence[tuple[int, str, int]]) -> Forest:
    """Joins the ads that have the same id or the same text."""
    forest = Forest()
    firsts: dict[str | int, int] = {}
    for number, id, text in members:
        for key in (id, text):
            forest.join(number, firsts.setdefault(key, number))
    return forest


def _parts_without(store: Store, members: Sequence[int], leaving: set[int], kinds: str = "1") -> list[int]:
    """An ad from each part that `members` would fall into without `leaving`, by links of these kinds."""
    staying, forest = set(members) - leaving, Forest()
    carriers: dict[str, int] = {}
    for link in store.stored_links(f"ad {IN_LIST} AND {kinds}", listed(members)):
        ends = [end for end in (link.ad, link.other) if end in staying]
        if ends and link.exact and link.token:
            ends.append(carriers.setdefault(link.token, ends[0]))
        for end in ends[1:]:
            forest.join(ends[0], end)
    return sorted({forest.root(member) for member in staying})


def _recount(clusters: Clusters, name: str) -> None:
    """Counts the people again wherever this name is used."""
    for state in clusters.store.values("SELECT state FROM clusters WHERE instr(state, ?)", name.encode()):
        if name in (cluster := decode_cluster(state)).summary.names:
            clusters.settle(clusters.put(cluster))


def _set_status(clusters: Clusters, token: str, status: str) -> None:
    clusters.store.db.execute("UPDATE identifiers SET status = ? WHERE token = ?", (status, token))
    regroup(clusters, clusters.store.values("SELECT ad FROM carriers WHERE token = ?", token))
