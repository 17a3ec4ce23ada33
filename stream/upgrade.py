"""Brings what an earlier adwatch wrote up to this one: a store of format 1, and messages that were still queued."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace

from adwatch.models.links.judge import JOINING
from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.models.places.gazetteer import locate
from adwatch.schemas.alert import Alert
from adwatch.schemas.enriched import PLACEHOLDER, EnrichedAd, Identifier
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.clusters.cluster import CONTACT, NAME, PLACE, RANKS, Cluster
from adwatch.stream.clusters.components import Part, components, facts_on
from adwatch.stream.clusters.reconcile import Reconciler
from adwatch.stream.forest import Forest
from adwatch.stream.keys import load_key
from adwatch.stream.matching.shared import register
from adwatch.stream.store.format_1 import Format1, OldCluster, OldVerdict, migrating
from adwatch.stream.store.records import Seen, StoredFindings
from adwatch.stream.store.scrub import scrub_fully
from adwatch.stream.store.store import Store
from adwatch.stream.store.texts import digest_of
from adwatch.stream.store.word_index import discard_word_index

ADS_AT_ONCE = 2000
_NUMBER = re.compile(r"\d{7,}")


def open_store(state: Path | None, key: Key | None = None, create: bool = False, region: str | None = None) -> Store:
    """Opens the store in `state`, or with None a temporary one, in the present format. It checks a given key.

    `region` is the country of an ad of format 1 that shows none. Commands without the option go by its variable.
    """
    store = Store(state, create)
    try:
        if key:
            store.check_key(key.fingerprint)
        if store.format == 1:
            _migrate(store, key, region or os.environ.get("ADWATCH_REGION") or "US")
        if store.setting("has scraps"):
            # The pages that the old tables freed, and the search index, have the contacts that are masked by now.
            discard_word_index(store)
            scrub_fully(store, rewrite=True)
            store.set("has scraps", None)
    except BaseException:
        store.close()
        raise
    return store


def with_present_masking(ads: Sequence[EnrichedAd], masker: Callable[[], Masker]) -> list[EnrichedAd]:
    """A message with a key's fingerprint and no country is from a worker that masked less, and knew no places."""
    return [_mask_again(ad, masker()) if ad.country is None and ad.key_fingerprint else ad for ad in ads]


def _mask_again(ad: EnrichedAd, masker: Masker) -> EnrichedAd:
    place, country = locate(ad.city, None, None, None, masker.region)
    title, text, identifiers, under_18 = masker.mask_again(ad.title, ad.text, country)
    tokens = {one.token for one in ad.identifiers}
    identifiers = ad.identifiers + [one for one in identifiers if one.token not in tokens]
    source = masker.mask_source(ad.source) if ad.source and not PLACEHOLDER.search(ad.source) else ad.source
    own_id = _mask_id(ad, identifiers, masker, country)
    return replace(
        ad,
        id=f"{source}:{own_id}" if source else own_id,
        source=source,
        title=title,
        text=text,
        identifiers=identifiers,
        city=ad.city and masker.mask_city(ad.city, country),
        under_18=ad.under_18 or under_18,
        country=country,
        place=place,
        vector=ad.vector if (title, text) == (ad.title, ad.text) else UNSET,
    )


def _mask_id(ad: EnrichedAd, identifiers: Sequence[Identifier], masker: Masker, country: str) -> str:
    """Without its source. Bare digits are a serial number, unless they are one of the ad's own phones."""
    written = ad.id.removeprefix(f"{ad.source}:") if ad.source else ad.id
    phones = {one.token for one in identifiers if one.type == "phone"}
    numbers = _NUMBER.findall(written) if phones else []
    if any(one.token in phones for number in numbers for one in masker.identify(number, [country])):
        return masker.key.hidden_id(written)
    return masker.mask_id(written, country, ad.source)


def _migrate(store: Store, key: Key | None, region: str) -> None:
    try:
        key = key or load_key(create=False)
    except AdwatchError as error:
        raise AdwatchError(
            f"the store in {store.folder} has format 1, and upgrading it takes its key. {error}"
        ) from None
    store.check_key(key.fingerprint)
    masker = Masker(key, region)
    with store.db.turn():
        # Another process may have done it meanwhile. One that still links is an earlier adwatch.
        if store.format == 1:
            with store.linking_lock(), migrating(store) as old:
                ids = _copy_ads(store, old, masker)
                for decision, sides in old.decisions():
                    store.decisions.put(replace(decision, note=masker.mask_note(decision.note)))
                    store.decisions.cover(decision.number, sides)
                _copy_clusters(store, old)
                for alert in store.outbox.unsent():
                    store.outbox.put(_mask_alert(alert, ids, masker))


def _copy_ads(store: Store, old: Format1, masker: Masker) -> dict[str, str]:
    """Returns the ids that are now hidden, each with what stands for it."""
    linking, hidden, last = old.linking_texts(), {}, 0
    while batch := old.ads(last, ADS_AT_ONCE):
        last = batch[-1][0].number
        for before, text in batch:
            masked = _mask_again(before.enriched(text), masker)
            # Two texts may read the same once more is masked.
            digest = digest_of(masked.title, masked.text)
            [number] = store.texts.numbers_of([digest]).values() or [0]
            if is_original := not number:
                taken = store.texts.get([before.text])
                store.set("texts", store.setting("texts") + bool(taken))
                number = store.setting("texts") if taken else before.text
                store.texts.add([(number, digest, masked.title, masked.text)])
            ad = replace(
                before,
                id=masked.id,
                source=masked.source,
                text=number,
                original=is_original,
                city=masked.city,
                country=masked.country,
                place=masked.place,
                under_18=masked.under_18,
                findings=StoredFindings.of(masked),
            )
            store.ads.put([ad])
            register(store, ad, store.ads.get(ad.origin) if ad.origin != ad.number else None, linking)
            if ad.id != before.id:
                hidden[before.id] = ad.id
    return hidden


def _copy_clusters(store: Store, old: Format1) -> None:
    """Each keeps its ads, id and level. It follows the present rules from its next change on."""
    olds = {one.number: one for one in old.clusters()}
    for verdict in old.verdicts():
        _record_seen(store, _cluster_as_it_was(Reconciler(store), old, olds[verdict.cluster]), verdict)
    for one in olds.values():
        cluster = _cluster_as_it_was(clusters := Reconciler(store), old, one)
        if id := one.id and store.clusters.add_id(one.id, cluster.summary.oldest):
            id.revision, id.raised = one.revision, bool(one.level)
            store.clusters.count_alert(id)
            cluster.ids = [id]
        clusters.keep(cluster)
        clusters.save()
    for one in olds.values():
        for former in one.former_ids:
            ads = store.ads.in_clusters([one.number])
            store.clusters.add_id(former, next((ad for ad in ads if ad.version.startswith(former)), ads[0]).number)


def _cluster_as_it_was(clusters: Reconciler, old: Format1, one: OldCluster) -> Cluster:
    """The old links that hold it together, and that its ads no longer give, are stored as facts."""
    store = clusters.store
    ads = store.ads.in_clusters([one.number])
    parts = components(facts_on(store, ads)).parts
    if len(parts) > 1:
        forest, part_of = Forest[int](), {ad.number: at for at, part in enumerate(parts) for ad in part.ads}
        for link in old.links_in(one.number):
            if link.other in part_of and forest.root(part_of[link.ad]) != forest.root(part_of[link.other]):
                forest.join(part_of[link.ad], part_of[link.other])
                store.links.put([link._replace(strength=max(link.strength, JOINING))])
        parts = components(facts_on(store, ads)).parts
    decisions = {decision.number: decision for part in parts for decision in part.decisions}
    links = [link for part in parts for link in part.links]
    cluster = clusters.build(
        one.number, Part(ads, links, list(decisions.values()), any(part.removed for part in parts))
    )
    cluster.alerted = replace(cluster.seen(), level=one.level) if one.level else Seen()
    cluster.news_at = cluster.summary.arrived.last if one.level else None
    return cluster


def _record_seen(store: Store, cluster: Cluster, verdict: OldVerdict) -> None:
    """A verdict that held has seen all that its cluster shows. One that didn't has seen no minor and no count."""
    [decision] = store.decisions.get([verdict.decision])
    assert decision.seen is not None
    seen, places = decision.seen, cluster.summary.places
    seen.ads = verdict.ads
    seen.facts |= {PLACE + where for where, visited in places.items() if visited.name.casefold() in verdict.cities}
    seen.facts |= {CONTACT + token for token in cluster.summary.contacts}
    if verdict.holds:
        seen.level = max(seen.level, verdict.level, cluster.level, key=RANKS.__getitem__)
        seen.people = max(seen.people, len(cluster.counted))
        seen.facts |= {fact for fact in cluster.facts() if not fact.startswith(PLACE)}
    else:
        seen.level = seen.level or verdict.level
        seen.facts |= {NAME + name for name in verdict.names}
    store.decisions.put(decision)


def _mask_alert(alert: Alert, ids: dict[str, str], masker: Masker) -> Alert:
    def masked(text: str) -> str:
        return masker.mask_again("", text)[1]

    links = [
        replace(link, ads=tuple(ids.get(id, id) for id in link.ads), evidence=list(map(masked, link.evidence)))
        for link in alert.links
    ]
    return replace(
        alert,
        ad_ids=[ids.get(id, id) for id in alert.ad_ids],
        cities=list(map(masker.mask_city, alert.cities)),
        reasons=list(map(masked, alert.reasons)),
        links=links,
    )
