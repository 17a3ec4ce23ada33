"""Takes ads out of the store, with all that was derived from them. Erasure and expiry both come here."""

import re
from collections.abc import Sequence

from adwatch.models.links.evidence import shared_passages
from adwatch.schemas.enriched import MaskedText
from adwatch.stream.clusters.alerts import up_to_date
from adwatch.stream.clusters.cluster import CONTACT, MINOR, NAME, PLACE
from adwatch.stream.clusters.components import components, facts_on
from adwatch.stream.clusters.reconcile import Reconciler
from adwatch.stream.clusters.summary import minor_in, with_added_names
from adwatch.stream.linker import judge_again
from adwatch.stream.matching.index_file import remove_from_index
from adwatch.stream.matching.shared import shared_by
from adwatch.stream.matching.texts import TextLinker
from adwatch.stream.store.models import embedding_of
from adwatch.stream.store.records import Decision, Seen, StoredAd
from adwatch.stream.store.store import Store

ERASED = "[erased]"
# In a note, a shorter number is more likely a count, a price or a year than an id.
_FIGURE = re.compile(r"\d{1,4}")


def remove_ads(store: Store, ads: Sequence[StoredAd]) -> None:
    """Call it inside a transaction, and `scrub` after the commit."""
    if not ads:
        return
    clusters, gone = Reconciler(store), {ad.number for ad in ads}
    disturbed = {ad.cluster for ad in ads}
    ids = {ad.id for ad in ads}
    stale = [
        alert
        for alert in store.outbox.unsent()
        if not ids.isdisjoint(alert.ad_ids) or store.clusters.resolve(alert.cluster_id) in disturbed
    ]
    decisions = store.decisions.get({row.decision for row in store.decisions.covering(gone)})
    for number in disturbed:
        decisions += _bequeath(clusters, number, gone)
    decisions = list({decision.number: decision for decision in decisions}.values())
    _blot_notes(store, decisions, ads)

    store.decisions.uncover(gone)
    store.clusters.delete_ids_on(gone)
    store.watches.delete_hits_on(gone)
    store.sealed.delete(gone)
    store.identifiers.remove([(shared, ad) for ad in ads for shared in shared_by(ad)])
    store.photos.remove(gone)
    heirs = store.ads.delete(ads)
    lost = store.links.pass_on({ad.number: heirs.get(ad.text) if ad.original else None for ad in ads})
    if unused := store.texts.delete_unused({ad.text for ad in ads}):
        remove_from_index(store, unused)
    as_shown = [with_added_names(ad, decisions) for ad in ads]
    _drop_idle(store, decisions, {name for ad in as_shown for name in ad.findings.name_chances})

    disturbed |= store.ads.clusters_of(heirs.values()) | store.decisions.clusters_under(one.number for one in decisions)
    bereft = store.ads.texts_of(end for link in lost if not link.token for end in link[:2])
    if bereft and embedding_of(store):
        judge_again(TextLinker(store, clusters.judge), clusters, bereft, disturbed)
    else:
        clusters.reconcile(disturbed)
    _forget(clusters, as_shown)
    clusters.save()
    for alert in stale:
        if fresh := up_to_date(clusters, alert):
            store.outbox.put(fresh)
        else:
            store.outbox.delete([alert])


def _bequeath(clusters: Reconciler, number: int, gone: set[int]) -> list[Decision]:
    """Has a cluster's ids and decisions cover the ads of it that stay, later ones too. Returns those decisions."""
    store = clusters.store
    if not store.clusters.state(number):
        return []
    members = store.ads.numbers_in(number)
    if not (staying := [ad for ad in members if ad not in gone]):
        return []
    for id in store.clusters.ids_on(gone.intersection(members)):
        store.clusters.move_id(id, min(staying))
    if not clusters.get(number).decisions:
        return []
    facts = facts_on(store, store.ads.in_clusters([number]))
    applying = {decision.number for part in components(facts).parts for decision in part.decisions}
    # Each side of a merge is what hangs together without merges.
    unmerged = facts._replace(covered=[row for row in facts.covered if facts.decisions[row.decision].kind != "merge"])
    parts = [{ad.number for ad in part.ads} for part in components(unmerged).parts]
    part_of = {ad: at for at, part in enumerate(parts) for ad in part}
    for decision, side, at in {(row.decision, row.side, part_of[row.ad]) for row in facts.covered}:
        if decision in applying and facts.decisions[decision].kind != "name":
            heirs = parts[at] - gone if facts.decisions[decision].kind == "merge" else staying
            store.decisions.cover(decision, [[], heirs] if side else [heirs])
    return store.decisions.get(applying)


def _blot_notes(store: Store, decisions: Sequence[Decision], ads: Sequence[StoredAd]) -> None:
    """Takes what they quote of these ads, and their ids and addresses, out of the notes on their clusters."""
    for decision in decisions:
        if note := decision.note:
            under = store.decisions.clusters_under([decision.number])
            own = [ad for ad in ads if ad.cluster in under]
            bodies = [text.body for text in store.texts.get(ad.text for ad in own).values()]
            for start, end in reversed(shared_passages(MaskedText(note), MaskedText("\n".join(bodies)))[0]):
                note = note[:start] + ERASED + note[end:]
            # A short ad has no passage of six words.
            for line in (line.strip() for body in bodies for line in body.splitlines() if len(line.split()) > 1):
                note = note.replace(line, ERASED)
            ids = {id for ad in own for id in (ad.url, ad.id, ad.id.removeprefix(f"{ad.source}:")) if id and id in note}
            for id in sorted(ids, key=len, reverse=True):
                if not _FIGURE.fullmatch(id):
                    note = re.sub(rf"(?<![\w-]){re.escape(id)}(?![\w-])", ERASED, note)
            decision.note = note
            store.decisions.put(decision)


def _drop_idle(store: Store, decisions: Sequence[Decision], names: set[str]) -> None:
    """A decision goes, with its note, once nothing is left of what it was about."""
    idle = {one.number for one in store.decisions.of_kind("restore") if not store.identifiers.get(one.subject or "")}
    for one in decisions:
        sides = 1 if one.kind in ("verdict", "same_person", "name") else 2
        lost_names = names & {one.subject, one.other} if one.kind == "same_person" else ()
        under = store.decisions.clusters_under([one.number]) if lost_names else set()
        if len(store.decisions.ends(one.number)) < sides or any(
            under.isdisjoint(store.ads.clusters_of(store.ads.named(name))) for name in lost_names
        ):
            idle.add(one.number)
    for number in idle:
        store.decisions.delete(number)
    for verdict in store.decisions.of_kind("verdict") if idle else ():
        if verdict.seen and verdict.seen.merges & idle:
            verdict.seen.merges -= idle
            store.decisions.put(verdict)


def _forget(clusters: Reconciler, ads: Sequence[StoredAd]) -> None:
    """Verdicts and alerts forget the names, minors, places and contacts that only the removed ads had shown them."""
    store = clusters.store
    names = {name.lower() for ad in ads for name in (*ad.findings.name_chances, *ad.findings.names)}
    facts = {NAME + name for name in names} | {PLACE + ad.where for ad in ads}
    facts |= {MINOR + minor_in(ad) for ad in ads if ad.under_18}
    facts |= {CONTACT + one.token for ad in ads for one in ad.findings.identifiers}
    words = {word for name in names for word in name.split()}

    def shown_by_them(seen: Seen) -> set[str]:
        # A minor is known by all the names that her ad had at the time, which a correction may have changed since.
        minors = (fact for fact in seen.facts if fact.startswith(MINOR))
        return seen.facts & facts | {fact for fact in minors if not words.isdisjoint(fact.split()[1:])}

    disturbed: set[int] = set()
    for verdict in store.decisions.of_kind("verdict"):
        if verdict.seen and (stale := shown_by_them(verdict.seen)):
            under = store.decisions.clusters_under([verdict.number])
            if stale := stale.difference(*(clusters.get(number).facts() for number in under)):
                verdict.seen.facts -= stale
                store.decisions.put(verdict)
                disturbed |= under
    clusters.reconcile(disturbed)
    for number in {*store.clusters.alerted(), *clusters.loaded}:
        cluster = clusters.read(number)
        if cluster.level and (stale := shown_by_them(cluster.alerted)) and (stale := stale - cluster.facts()):
            cluster.alerted.facts -= stale
            clusters.keep(cluster)
