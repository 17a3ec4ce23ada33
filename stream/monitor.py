"""The monitor: ads in, alerts out. The command, the link worker and the library all drive this."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.schemas.ad import Ad, SuppliedKind
from adwatch.schemas.alert import Alert, WatchKind
from adwatch.schemas.enriched import EnrichedAd
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.clusters.listing import ListedCluster, list_clusters
from adwatch.stream.desk.picture_search import Picture, PictureSearch
from adwatch.stream.desk.results import FoundCluster, found_clusters
from adwatch.stream.desk.search import WAYS, Search, Way
from adwatch.stream.halving import MOST_IN_A_ROW, Rejected, work_on_each
from adwatch.stream.keys import load_key
from adwatch.stream.sealing import seal_to
from adwatch.stream.store.audit import AuditLog, operator
from adwatch.stream.store.store import Store
from adwatch.stream.threads import one_thread
from adwatch.stream.upgrade import open_store, with_present_masking

if TYPE_CHECKING:
    from adwatch.stream.desk.erasure import By, Erased
    from adwatch.stream.desk.revealing import Revealed
    from adwatch.stream.desk.watches import Watch, Watches
    from adwatch.stream.enrich import Enricher
    from adwatch.stream.files.feed import Feed
    from adwatch.stream.linker import Linker


class Monitor:
    """Links ads into the store in the folder `state`, or with none into a temporary one. Use it with `with`.

    `models` is a folder of trained models, and `region` the country of an ad that shows none (US if not given).
    The key comes from ADWATCH_KEY or the key file. Many monitors may read one store, and one at a time may process ads.
    `images` is the folder of the ads' picture files, and `hash_kind` says what their `image_hashes` are.
    """

    def __init__(
        self,
        state: str | os.PathLike[str] | None = None,
        *,
        models: str | os.PathLike[str] | None = None,
        region: str | None = None,
        key: Key | None = None,
        create: bool = True,
        images: str | os.PathLike[str] | None = None,
        hash_kind: SuppliedKind | None = None,
    ) -> None:
        folder = None if state is None else Path(state)
        self._models, self._region = None if models is None else Path(models), region or "US"
        self._images, self._hash_kind = images, hash_kind
        self._given_key = key or (load_key(create=True) if create and not Store.exists(folder) else None)
        self._closing, self._linking = ExitStack(), False
        self.store = self._closing.enter_context(open_store(folder, self._given_key, create, region))

    @one_thread()
    def process(self, ads: Iterable[Mapping[str, Any] | Ad]) -> list[Alert]:
        """Masks, analyses, links and stores the ads. Returns every alert that has not been delivered yet, in order."""
        from adwatch.stream.enrich import enrich_batches
        from adwatch.stream.files import feed_of_records
        from adwatch.stream.files.pictures import Pictures

        feed = feed_of_records(Pictures(self._images, self._hash_kind))
        for batch in enrich_batches(self._enricher, feed, ads):
            self.link_from(feed, batch)
        self.store.outbox.mark_sent(alerts := self.store.outbox.unsent())
        return alerts

    def link_from(self, feed: "Feed", ads: Mapping[int, EnrichedAd]) -> None:
        """Links one of a feed's numbered batches, and has the feed report any ad that breaks the linker."""
        rejected: Rejected = {}
        # A failure to load it is no ad's.
        _ = self.linker
        work_on_each(self.link, ads, rejected, "linking", MOST_IN_A_ROW)
        feed.reject_failed(rejected)

    def link(self, ads: Sequence[EnrichedAd], positions: Mapping[str, int] | None = None) -> list[Alert]:
        """Links ads that are enriched already, in one transaction. Their alerts also wait in the store's outbox."""
        for fingerprint in {ad.key_fingerprint for ad in ads}:
            if isinstance(fingerprint, str):
                self.store.check_key(fingerprint)
        return self.linker.link(with_present_masking(ads, lambda: self._masker), positions)

    def clusters(self, since: datetime | None = None) -> list[ListedCluster]:
        """Every cluster that has two ads or an alert, the most pressing first. With `since`, only those that have
        gained an ad, alerted or returned to the queue from then on."""
        with self.store.snapshot():
            return list(list_clusters(self.store, since))

    def lookup(self, value: str | Picture, by: Way | None = None) -> list[FoundCluster]:
        """The clusters and lone ads with a contact in any spelling, a label, an id or a name, or that match one way
        `by`. A pasted ad, a quoted phrase, or words beside a contact are searched in every way, as on the page.
        A `Path` or bytes are a picture."""
        search = self.search(value, by)
        query = search.query if isinstance(search, Search) else None
        in_every_way = query and (query.is_pasted_ad or query.has_phrase or (query.has_contact and query.words))
        found = search.only(by) if by else search.any_way(WAYS if in_every_way else ("contact", "id", "name"))
        ads, ways = {ad for hits in found for ad in hits.ads}, ",".join(hits.way for hits in found)
        self.audit.record(operator(), "search", ways or None, ads=len(ads), tokens=search.tokens())
        with self.store.snapshot():
            return list(found_clusters(self.store, found))

    def watch(self, value: str, by: WatchKind | None = None, note: str = "") -> "Watch":
        """From now on, each new ad with this contact, name or phrase alerts. Without `by`, its form tells which."""
        return self._watches.add(value, by, note)

    def watches(self) -> list["Watch"]:
        """The newest first."""
        from adwatch.stream.desk.watches import list_watches

        return list_watches(self.store)

    def unwatch(self, watch: int | str, by: WatchKind | None = None) -> "Watch":
        """Ends a watch, given its id or its value."""
        return self._watches.remove(watch, by)

    def reveal(self, cluster_id: str, identity: str | os.PathLike[str], reason: str) -> "Revealed":
        """Opens a cluster's sealed originals with the private key in the file `identity`. It is audited."""
        from adwatch.stream.desk.revealing import reveal

        return reveal(self.store, self.audit, operator(), cluster_id, Path(identity), reason, self._region)

    @one_thread()
    def erase(self, value: str | Picture, by: "By | None" = None, rewrite: bool = True) -> "Erased":
        """Removes the ads that have a contact, an id or a picture, for good. `rewrite` leaves no scrap in the file."""
        from adwatch.stream.desk.erasure import By, erase
        from adwatch.stream.store.scrub import scrub_fully

        if by not in (None, *get_args(By)):
            raise AdwatchError(f"ads can be erased by {', '.join(get_args(By))}, and not by {by!r}")
        erased = erase(self.store, self.audit, operator(), self.search(value, by), by)
        # Also when nothing matched, so that running it again finishes an erasure that was cut short.
        scrub_fully(self.store, rewrite)
        return erased

    @one_thread()
    def expire(self, keep_days: float, rewrite: bool = True) -> int:
        """Removes the ads that arrived over `keep_days` ago, except in clusters of interest. Returns how many."""
        from adwatch.stream.desk.retention import expire
        from adwatch.stream.store.scrub import scrub_fully

        if not keep_days >= 0:
            raise AdwatchError(f"keep_days must be 0 or more, and is {keep_days}")
        removed = expire(self.store, self.audit, operator(), keep_days)
        scrub_fully(self.store, rewrite)
        return removed

    @one_thread()
    def reindex(self, advance: Callable[[int], object] = int) -> None:
        """Brings the stored ads up to this monitor's models."""
        from adwatch.stream.reindex import reindex

        self._take_linking_lock()
        self.__dict__.pop("linker", None)
        reindex(self.store, self._models, advance)

    def search(self, value: str | Picture, by: Way | None = None) -> Search | PictureSearch:
        if by not in (None, *get_args(Way)):
            raise AdwatchError(f"ads can be searched by {', '.join(get_args(Way))}, and not by {by!r}")
        if not isinstance(value, str | bytes | os.PathLike):
            raise AdwatchError(f"give text or a picture to look for, and not {type(value).__name__}")
        if isinstance(value, str) and by != "picture":
            return Search(self.store, self._masker, value)
        if by not in (None, "picture"):
            raise AdwatchError(f"a picture can't be searched by {by}")
        return PictureSearch(self.store, self.key, Path(value) if isinstance(value, str) else value)

    def close(self) -> None:
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def key(self) -> Key:
        key = self._given_key or load_key(create=False)
        self.store.check_key(key.fingerprint)
        return key

    @cached_property
    def linker(self) -> "Linker":
        from adwatch.stream.linker import Linker

        self._take_linking_lock()
        return Linker(self.store, self._models)

    @cached_property
    def audit(self) -> AuditLog:
        self._closing.callback((audit := AuditLog(self.store.folder)).close)
        return audit

    def _take_linking_lock(self) -> None:
        if not self._linking:
            self._closing.enter_context(self.store.linking_lock())
            self._linking = True

    @cached_property
    def _masker(self) -> Masker:
        return Masker(self.key, self._region)

    @cached_property
    def _watches(self) -> "Watches":
        from adwatch.stream.desk.watches import Watches

        return Watches(operator(), self.store, self.audit, self._masker)

    @cached_property
    def _enricher(self) -> "Enricher":
        from adwatch.stream.enrich import Enricher

        return Enricher(self.key, self._region, self._models, seal_to())
