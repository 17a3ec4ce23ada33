"""What the requests of one running page share."""

import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from flask import current_app, g

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.stream.desk.search import Hits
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


class Found(NamedTuple):
    """The outcome of a search. `words` are those to highlight, and `contact` says that a contact was typed."""

    hits: list[Hits]
    words: list[str]
    contact: bool


class Site:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.masker = Masker(settings.key, settings.region)
        self.audit = AuditLog(settings.state)
        # In memory only, under a random name, so that Back and paging work with no query in the address.
        self.searches: OrderedDict[str, Found] = OrderedDict()
        self._list_views: dict[tuple[str, str], float] = {}

    @property
    def store(self) -> Store:
        """The request's own connection, which is closed with it."""
        if "store" not in g:
            g.store = Store(self.settings.state)
        return g.store

    def remember(self, found: Found) -> str:
        name = secrets.token_urlsafe(12)
        self.searches[name] = found
        if len(self.searches) > REMEMBERED_SEARCHES:
            self.searches.popitem(last=False)
        return name

    def record_list_view(self, page: str) -> None:
        now = time.time()
        if now - self._list_views.get((g.analyst, page), 0) > LIST_VIEW_SECONDS:
            self.audit.record(g.analyst, "view", page)
            self._list_views[g.analyst, page] = now


def site() -> Site:
    return current_app.extensions["adwatch"]
