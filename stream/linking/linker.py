"""The second stage: a batch of enriched ads in, alerts out. Each ad is decided from the ads before it."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from adwatch.models.links.judge import Judge
from adwatch.models.style.encoder import load_encoder
from adwatch.schemas.alert import Alert
from adwatch.schemas.enriched import EnrichedAd, Identifier
from adwatch.stream.linking.cluster import Cluster
from adwatch.stream.linking.clusters import Clusters
from adwatch.stream.linking.exact import distinctive_texts, edit_link, identifier_link, links_as_repost, repost_link
from adwatch.stream.linking.guards import COPY_SHARE, Candidate, follow, rate, stands_alone
from adwatch.stream.linking.hubs import carry
from adwatch.stream.linking.intake import Arrival, take_in
from adwatch.stream.linking.regroup import regroup
from adwatch.stream.linking.store import IN_LIST, Store, listed
from adwatch.stream.linking.texts import Texts

# An ad that links a site's front page is compared with this many of the latest ads that did.
FRONT_PAGE_PARTNERS = 3


class Linker:
    """One process at a time links into a store, since each holds its own index. Use it as a context manager."""

    def __init__(self, store: Store, models: Path | None = None) -> None:
        self.store = store
        self._encoder, self._judge = load_encoder(models), Judge.load(models)
        self.links_made: Counter[str] = Counter()
        with ExitStack() as stack:
            stack.enter_context(store.linking_lock())
            self._texts: Texts | None = self._load_texts()
            self._unlock = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._unlock()

    def link(self, ads: Sequence[EnrichedAd], positions: Mapping[str, int] | None = None) -> list[Alert]:
        """Commits the ads with their links, their alerts and the positions of their sources, or nothing at all."""
        for fingerprint in {ad.key_fingerprint for ad in ads}:
            if isinstance(fingerprint, str):
                self.store.check_key(fingerprint)
        # After a failure, memory is ahead of the store and has to be loaded again.
        texts, self._texts = self._texts or self._load_texts(), None
        with self.store.transaction():
            texts.forget_removed()
            clusters = Clusters(self.store)
            for run in take_in(self.store, ads):
                self._link_run(run, texts, clusters)
                stripped, matches = texts.pass_checkpoint()
                if stripped:
                    self._link_again({text: [] for text in stripped} | rate(self._judge, matches), clusters)
            clusters.save()
            for name, position in (positions or {}).items():
                self.store.set(f"position {name}", position)
        self._texts = texts
        return clusters.alerts

    def gauges(self) -> dict[str, int]:
        value = self.store.value
        return {
            "ads": value("SELECT count(*) FROM ads") - value("SELECT count(*) FROM ads WHERE NOT current"),
            "index_size": len(self._texts.memory.index) if self._texts else 0,
            "largest_cluster": value("SELECT max(ad_count) FROM clusters") or 0,
            "hubs": value("SELECT count(*) FROM identifiers WHERE status != 'linking' AND status = 'hub'"),
        }

    def _load_texts(self) -> Texts:
        return Texts(self.store, self._encoder, self._judge.language)

    def _link_run(self, run: Sequence[Arrival], texts: Texts, clusters: Clusters) -> None:
        originals = [new for new in run if new.is_original]
        pages = {new.stored.number: dict(self._front_page_partners(new)) for new in originals if new.ad.identifiers}
        asked = [(new.stored.text, text) for new in originals for text in pages.get(new.stored.number, ())]
        matches = [texts.add(originals[0].stored.text, [new.ad for new in originals], asked)] if originals else []
        rated = rate(self._judge, matches)
        reposted = {new.stored.text: new.ad.body for new in run if not new.is_original}
        distinctive = distinctive_texts(reposted, texts.boilerplate)
        for new in run:
            candidates = rated.get(new.stored.text, []) if new.is_original else []
            if candidates or new.ad.identifiers or new.replaces or not new.is_original or new.ad.under_18:
                self._place(new, candidates, pages.get(new.stored.number, {}), distinctive, texts, clusters)

    def _place(
        self,
        new: Arrival,
        candidates: Sequence[Candidate],
        front_pages: Mapping[int, Identifier],
        distinctive: Container[int],
        texts: Texts,
        clusters: Clusters,
    ) -> None:
        ad = new.stored
        statuses = {identifier: carry(clusters, texts.memory, ad, identifier) for identifier in new.ad.identifiers}
        if any(c.proposed and c.copied_share >= COPY_SHARE for c in candidates):
            ad.copied = True
            self.store.db.execute("UPDATE ads SET copied = 1 WHERE number = ?", (ad.number,))
        links = []
        if new.replaces:
            clusters.replace(new.replaces)
            links.append(edit_link(ad.number, new.replaces))
        if not new.is_original and links_as_repost(ad, distinctive):
            # Masking makes every age read alike, so a few words tie an urgent ad to other urgent ones only.
            query = "SELECT number FROM ads WHERE text = ? AND (? OR under_18) ORDER BY number LIMIT 1"
            if (original := self.store.value(query, ad.text, ad.text in distinctive)) != ad.number:
                links.append(repost_link(ad.number, original))
        for identifier, (status, anchor) in statuses.items():
            if anchor != ad.number and (status == "restored" or (status == "linking" and not identifier.public)):
                links.append(identifier_link(ad.number, anchor, identifier.type, identifier.token))
        cluster: Cluster | None = None
        for link in links:
            cluster = clusters.attach(ad, cluster, link)
        shared = {text: page for text, page in front_pages.items() if statuses[page][0] == "linking"}
        cluster, judged = follow(clusters, ad, cluster, candidates, shared)
        links += judged
        self.links_made.update(link.kind for link in links if link.kind != "edit")
        if cluster or ad.under_18:
            clusters.settle(cluster or clusters.get(ad.number))

    def _front_page_partners(self, new: Arrival) -> Iterator[tuple[int, Identifier]]:
        query = """
            SELECT text FROM carriers JOIN ads ON number = ad WHERE token = ?1 AND ad < ?2
            AND NOT EXISTS (SELECT 1 FROM identifiers WHERE token = ?1 AND status != 'linking')
            ORDER BY ad DESC LIMIT ?3"""
        for identifier in new.ad.identifiers:
            if identifier.public and identifier.type == "url":
                for text in self.store.values(query, identifier.token, new.stored.number, FRONT_PAGE_PARTNERS):
                    yield text, identifier

    def _link_again(self, rated: Mapping[int, Sequence[Candidate]], clusters: Clusters) -> None:
        """Replaces the judged links among texts that have lost their boilerplate."""
        ads = self.store.values(f"SELECT number FROM ads WHERE text {IN_LIST}", listed(rated))
        condition = f"NOT exact AND kind != 'analyst' AND ad {IN_LIST} AND +other {IN_LIST}"
        self.store.db.execute(f"DELETE FROM links WHERE {condition}", (listed(ads), listed(ads)))
        links = []
        for text, candidates in rated.items():
            earlier = [candidate for candidate in candidates if candidate.text < text]
            for rank, candidate in enumerate(earlier):
                if candidate.text in rated and stands_alone(candidate, rank):
                    links.append(candidate.link(self.store.first_ad(text)[0], self.store.first_ad(candidate.text)[0]))
        self.store.add_links(links)
        regroup(clusters, ads)
