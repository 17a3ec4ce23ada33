"""What the requests of one running page share."""

import secrets
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from flask import current_app, g, session

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.schemas.enriched import Identifier
from adwatch.stream.desk.search import Hits
from adwatch.stream.desk.shared_contacts import placeholder_of
from adwatch.stream.store.audit import AuditLog
from adwatch.stream.store.store import Store

REMEMBERED_SEARCHES = 200
# A list refreshes itself every few seconds. The audit log gets one line for this much of that.
LIST_VIEW_SECONDS = 600


@dataclass(frozen=True)
class Settings:
    state: Path
    key: Key
    token: str = field(repr=False)
    region: str = "US"
    allowed_hosts: frozenset[str] = frozenset()
    user_header: str | None = None


@dataclass(frozen=True)
class Found:
    """A search and its outcome. `contacts` and `words` are what it was read as."""

    typed: str = field(repr=False)
    hits: list[Hits]
    contacts: Sequence[Identifier] = ()
    words: Sequence[str] = field(default=(), repr=False)
    has_contact: bool = False
    is_pasted_ad: bool = False
    origin: Literal["query", "picture", "watch"] = "query"

    @cached_property
    def ads(self) -> set[int]:
        return {ad for each in self.hits for ad in each.ads}

    def terms(self, *hits: Hits) -> list[str]:
        """What to highlight in the ads that were found in these ways, or else in any."""
        placeholders = [placeholder_of(one.type) for one in self.contacts]
        return [term for each in hits or self.hits for term in (placeholders if each.way == "contact" else each.terms)]


class Site:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.masker = Masker(settings.key, settings.region)
        self.audit = AuditLog(settings.state)
        # In memory only, by session and a random name, so that Back and paging work with no query in the address.
        self._searches: OrderedDict[tuple[str, str], Found] = OrderedDict()
        self._list_views: dict[tuple[str, str], float] = {}

    @property
    def store(self) -> Store:
        """The request's own connection, which is closed with it."""
        if "store" not in g:
            g.store = Store(self.settings.state)
        return g.store

    def remember(self, found: Found) -> str:
        name = secrets.token_urlsafe(12)
        self._searches[session["csrf"], name] = found
        if len(self._searches) > REMEMBERED_SEARCHES:
            self._searches.popitem(last=False)
        return name

    def recall(self, name: str) -> Found | None:
        return self._searches.get((session["csrf"], name))

    def forget_searches(self) -> None:
        for key in [key for key in list(self._searches) if key[0] == session["csrf"]]:
            self._searches.pop(key, None)

    def record_list_view(self, page: str) -> None:
        now = time.time()
        if now - self._list_views.get((g.analyst, page), 0) > LIST_VIEW_SECONDS:
            self.audit.record(g.analyst, "view", page)
            self._list_views[g.analyst, page] = now


def site() -> Site:
    return current_app.extensions["adwatch"]
