"""Brings clusters and alerts in line with the facts. Every change to a cluster comes through here."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count

from msgspec.structs import replace

from adwatch.models.links.judge import DOUBTFUL, JOINING, Judge
from adwatch.schemas.alert import Alert, Change
from adwatch.stream.clusters.alerts import build_alert
from adwatch.stream.clusters.cluster import RANKS, TOO_MANY_NAMES, Cluster
from adwatch.stream.clusters.components import Part, components, facts_on, reach
from adwatch.stream.clusters.reading import Clusters, LargeClusters
from adwatch.stream.clusters.summary import Summary, with_added_names
from adwatch.stream.forest import Forest
from adwatch.stream.store.records import ClusterId, Seen, StoredAd, StoredLink
from adwatch.stream.store.store import Store
from adwatch.stream.store.watches import WatchHit


class Reconciler(Clusters):
    """For one transaction. Ads move in the store at once, and `save` writes the clusters' own rows.

    `by_arrivals` says that it is new ads that change the facts, and no analyst or removal.
    """

    def __init__(
        self, store: Store, judge: Judge | None = None, by_arrivals: bool = False, large: LargeClusters | None = None
    ) -> None:
        super().__init__(store, judge, large)
        self.alerts: list[Alert] = []
        self._by_arrivals = by_arrivals
        self._changed: set[int] = set()
        self._hits: Sequence[WatchHit] = ()

    def reconcile(
        self,
        disturbed: Collection[int] = (),
        gained: Sequence[StoredLink] = (),
        arrived: StoredAd | None = None,
        hits: Sequence[WatchHit] = (),
    ) -> None:
        """Call it once the facts are stored. For the clusters `disturbed` they may have changed in any way. Elsewhere
        links have only been `gained`, or made stronger, and one ad may have `arrived`, with its `hits` on watches."""
        self._hits = hits
        joining = [link for link in gained if link.strength >= JOINING]
        # Which clusters a silent contact relates depends on all its carriers.
        silent = any(link.token and link.strength < JOINING for link in gained)
        if not (disturbed or joining or silent or hits or (arrived and arrived.under_18)):
            return
        if disturbed or silent or not self._grow(joining, arrived):
            ends = [end for link in joining for end in link[:2]] + ([arrived.number] if arrived else [])
            self._rebuild({*disturbed, *self.store.ads.clusters_of(ends)})

    def keep(self, cluster: Cluster) -> None:
        """Has `save` write a cluster that was changed by hand."""
        self.loaded[cluster.number] = cluster
        self._changed.add(cluster.number)

    def save(self) -> None:
        rows = [self.loaded[number].row() for number in self._changed]
        self.store.clusters.put(rows)
        for row in rows:
            self._large.keep(row.state, self.loaded.pop(row.number))
        self._changed.clear()

    def build(self, number: int, part: Part) -> Cluster:
        """The cluster that these facts add up to, as yet with no id and no alert."""
        verdicts = [decision.seen for decision in part.decisions if decision.seen]
        # A verdict that was given on a merge replaces no other once that merge is undone.
        replaced = {
            one
            for seen in verdicts
            if len(self.store.decisions.get(seen.merges)) == len(seen.merges)
            for one in seen.verdicts
        }
        decisions = [replace(decision, note="") for decision in part.decisions if decision.number not in replaced]
        summary = Summary.of_all((with_added_names(ad, decisions) for ad in part.ads), part.links)
        summary.add_hits(self.store.watches.hits_on(ad.number for ad in part.ads))
        self.loaded[number] = self.count(Cluster(number, summary, decisions=decisions, removed=part.removed))
        return self.loaded[number]

    def _rebuild(self, numbers: Collection[int]) -> None:
        store = self.store
        self.forget_corrections()
        reached, ads = reach(store, numbers)
        before = [
            self.get(number) for number in sorted(reached) if number in self.loaded or store.clusters.state(number)
        ]
        for cluster in before:
            self._drop(cluster)
        parts, silences = components(facts_on(store, ads))
        members = [ad.number for ad in ads]
        store.links.delete(link for link in store.links.made_by(members) if link.token and link.strength < JOINING)
        store.links.put(link for link in silences if link.strength >= DOUBTFUL)

        part_of = {ad.number: at for at, part in enumerate(parts) for ad in part.ads}
        ids, sources = defaultdict(list), defaultdict(list)
        by_id = {cluster.id: cluster for cluster in before if cluster.id}
        for id in store.clusters.ids_on(members):
            ids[part_of[id.ad]].append(id)
            if id.id in by_id:
                sources[part_of[id.ad]].append(by_id.pop(id.id))
        for at, part in enumerate(parts):
            store.ads.move(part.ads, number := _number_of(part))
            self._settle(self.build(number, part), ids[at], sources[at])
        for emptied in by_id.values():
            if emptied.level:
                self._alert(Cluster(0, Summary(), ids=emptied.ids), "withdrawn", [])

    def _grow(self, links: Sequence[StoredLink], arrived: StoredAd | None) -> bool:
        """The one shortcut: adds smaller clusters to the largest without reading their ads. It gives what `_rebuild`
        would, and declines where an analyst's decision could make a difference."""
        ads = {arrived.number: arrived} if arrived else {}
        ads |= {
            ad.number: ad for ad in self.store.ads.by_number({end for link in links for end in link[:2]} - ads.keys())
        }
        if arrived:
            self.loaded[arrived.number] = Cluster(arrived.number, Summary.of(arrived))
            self.loaded[arrived.number].summary.add_hits(self._hits)
        forest, groups, links_of = Forest[int](), defaultdict(list), defaultdict(list)
        for link in links:
            forest.join(ads[link.ad].cluster, ads[link.other].cluster)
        for number in {ad.cluster for ad in ads.values()}:
            groups[forest.root(number)].append(self.get(number))
        for group in groups.values():
            group.sort(key=lambda cluster: (not cluster.decisions, -cluster.summary.versions, cluster.number))
            if group[0].removed or any(other.decisions for other in group[1:]):
                return False
        for link in links:
            links_of[forest.root(ads[link.ad].cluster)].append((link, ads[link.ad], ads[link.other]))
        for root in sorted(groups):
            self._add_up(groups[root], links_of[root], arrived.number if arrived else 0)
        return True

    def _add_up(
        self, group: Sequence[Cluster], links: Iterable[tuple[StoredLink, StoredAd, StoredAd]], newest: int
    ) -> None:
        largest, *others = group
        ids = [id for cluster in group for id in cluster.ids]
        # A lone ad may hold the id of a cluster that it was once in.
        if lone := [one.summary.oldest for one in group if not one.ids and one.summary.oldest != newest]:
            ids += self.store.clusters.ids_on(lone)
        changed = not largest.ids or largest.summary.ads < 2 or len(ids) > len(largest.ids)
        # A watch may ask for any ad, and a cluster of interest for any contact or place.
        changed |= bool(self._hits) or any(one.subject == "of_interest" for one in largest.decisions)
        for other in others:
            changed |= largest.summary.add(other.summary)
            self.store.ads.move_cluster(other.number, largest.number)
            self._drop(other)
        for link, *ends in links:
            changed |= largest.summary.add_link(link, *(with_added_names(end, largest.decisions) for end in ends))
        if changed:
            self._settle(self.count(largest), ids, group)
        self._changed.update([largest.number] if largest.ids else [])

    def _drop(self, cluster: Cluster) -> None:
        del self.loaded[cluster.number]
        self._changed.discard(cluster.number)
        if cluster.ids or cluster.decisions:
            self.store.clusters.delete(cluster.number)

    def _settle(self, cluster: Cluster, ids: Iterable[ClusterId], sources: Sequence[Cluster]) -> None:
        """Gives a cluster its id, and alerts on what it shows beyond the alerts of the clusters it was made from."""
        alerted = [(source.id, source.alerted) for source in sources if source.level]
        ranked = sorted(ids, key=lambda id: (not id.raised, id.number))
        if cluster.due_level() or alerted or cluster.summary.versions > 1:
            cluster.ids = (ranked[:1] or [self._new_id(cluster)]) + [id for id in ranked[1:] if id.raised]
        cluster.alerted = _together([seen for _, seen in alerted])
        cluster.news_at = max((source.news_at for source in sources if source.news_at), default=None)
        merged_from = [id for id, _ in alerted if id != cluster.id]
        watched = any(hit.ad == cluster.summary.watched for hit in self._hits)
        change = "watch" if watched else _change(cluster, bool(merged_from))
        if change and _is_silenced(cluster, change):
            self._note_shown(cluster)
        elif change:
            self._alert(cluster, change, merged_from)
        standing = cluster.standing()
        was_queued, cluster.queued = (
            any(one.queued for one in sources),
            bool(cluster.level) and not (standing and standing.holds),
        )
        if cluster.queued and not was_queued and self._by_arrivals:
            cluster.news_at = time.time()
        if not cluster.level and cluster.summary.versions == 1:
            cluster.ids = []
        if cluster.ids or cluster.decisions:
            self._changed.add(cluster.number)

    def _note_shown(self, cluster: Cluster) -> None:
        cluster.alerted = cluster.seen() if cluster.due_level() else Seen()

    def _new_id(self, cluster: Cluster) -> ClusterId:
        candidates = (f"{cluster.id_to_be}.{attempt}" if attempt else cluster.id_to_be for attempt in count())
        return next(filter(None, (self.store.clusters.add_id(id, cluster.summary.oldest) for id in candidates)))

    def _alert(self, cluster: Cluster, change: Change, merged_from: list[str]) -> None:
        own = cluster.ids[0]
        own.revision += 1
        own.raised |= self._by_arrivals and change != "withdrawn"
        self.store.clusters.count_alert(own)
        self._note_shown(cluster)
        if change != "withdrawn":
            cluster.news_at = time.time()
        self.alerts.append(alert := build_alert(self, cluster, change, merged_from))
        self.store.outbox.put(alert)
        self.store.notices.put(alert)


def _number_of(part: Part) -> int:
    """A cluster is numbered after one of its ads. It keeps its number where it can, so that few ads move."""
    middle = part.ads[len(part.ads) // 2].cluster
    return middle if any(ad.number == middle for ad in part.ads) else part.ads[0].number


def _together(alerted: Sequence[Seen]) -> Seen:
    if len(alerted) < 2:
        return alerted[0] if alerted else Seen()
    level = max((seen.level for seen in alerted), key=RANKS.__getitem__)
    return Seen(level, facts={fact for seen in alerted for fact in seen.facts})


def _change(cluster: Cluster, merged: bool) -> Change | None:
    last, level = cluster.alerted, cluster.due_level()
    if RANKS[level] < RANKS[last.level]:
        return "withdrawn"
    if not level or not last.level:
        only_followed = level == "notice" and len(cluster.counted) < 2
        return level and ((only_followed and _spread(cluster)) or "new")
    if cluster.has_new_minor(last):
        return "minor"
    if merged:
        return "merged"
    if level != last.level or len(cluster.counted) > last.people or cluster.new_people(last, in_doubt_too=False):
        return "person"
    if cluster.summary.has_too_many_names and TOO_MANY_NAMES not in last.facts:
        return "limit"
    return _spread(cluster)


def _spread(cluster: Cluster) -> Change | None:
    """What a cluster of interest has that neither the analyst nor its last alert saw."""
    if not (standing := cluster.standing()) or standing.verdict != "of_interest":
        return None
    news = cluster.news(Seen(facts=standing.seen.facts | cluster.alerted.facts))
    return None if news.minor else "contact" if news.contacts else "place" if news.places else None


def _is_silenced(cluster: Cluster, change: Change) -> bool:
    """A muted cluster alerts only of a watch, a merge, or the coming and going of a minor."""
    last = cluster.alerted
    of_minors = cluster.has_new_minor(last) or (last.level == "urgent" and change == "withdrawn")
    return cluster.is_muted() and not (of_minors or change in ("watch", "merged"))
