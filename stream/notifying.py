"""Sends the store's notices through Apprise. Each address has a thread, so a dead one holds up no ad and no other."""

import logging
import math
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import quote

from adwatch.models.masking.key import Key
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.briefs import CHANGES, counted
from adwatch.stream.store.database import DatabaseError
from adwatch.stream.store.notices import Notice
from adwatch.stream.store.store import Store

POLL_SECONDS = 0.25
# The wait after a failure doubles from the first of these to the second.
RETRY_SECONDS = (1, 60)
# How long the end of a scan waits for an address that doesn't answer.
FINISH_SECONDS = 10
# Chat services cut a message at a few thousand characters.
LISTED_CLUSTERS = 15
DIGEST_MINUTES = 60


@dataclass(frozen=True)
class NotifySettings:
    """`services` has an Apprise object for each address. Addresses hold secrets, so they go by their place in line."""

    services: dict[str, Any] = field(repr=False)
    page: str
    digest_seconds: float

    @classmethod
    def read(cls, environment: Mapping[str, str] = os.environ) -> Self | None:
        """None where nobody is to be notified."""
        if not (addresses := environment.get("ADWATCH_NOTIFY", "").split()):
            return None
        page = environment.get("ADWATCH_REVIEW_URL", "").strip().rstrip("/")
        page = page or f"http://127.0.0.1:{environment.get('ADWATCH_REVIEW_PORT') or 8765}"
        if not page.startswith(("http://", "https://")):
            raise AdwatchError("ADWATCH_REVIEW_URL must be the page's address, such as https://adwatch.example.org")
        minutes = environment.get("ADWATCH_DIGEST_MINUTES", "").strip() or str(DIGEST_MINUTES)
        if not minutes.isdecimal():
            raise AdwatchError("ADWATCH_DIGEST_MINUTES must be a whole number")
        return cls({one: _service(one, at) for at, one in enumerate(addresses, 1)}, page, 60 * int(minutes))


def _service(address: str, place: int) -> Any:
    import apprise

    # Their messages quote addresses.
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).propagate = False
    # With a deadline or in parallel, it sends from a pool that would hold up the exit. Its sockets still time out.
    asset = apprise.AppriseAsset(app_id="adwatch", app_desc="adwatch", async_mode=False, service_timeout=0)
    if not (service := apprise.Apprise(asset=asset)).add(address):
        raise AdwatchError(f"ADWATCH_NOTIFY: Apprise can't read address {place}. Separate addresses with spaces")
    return service


def write_up(notices: Sequence[Notice], page: str) -> tuple[str, str]:
    """The title and the body of one message."""
    kinds = Counter("watched" if one.change == "watch" and one.level != "urgent" else one.level for one in notices)
    title = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
    lines = [
        f"{one.level.capitalize()} ({CHANGES[one.change]}): {counted(one.people, 'person', 'people')},"
        f" {counted(one.ads, 'ad')}. {page}/clusters/{quote(one.cluster_id)}"
        for one in notices[:LISTED_CLUSTERS]
    ]
    if len(notices) > LISTED_CLUSTERS:
        lines.append(f"And {len(notices) - LISTED_CLUSTERS:,} more. {page}/")
    return f"adwatch{'' if notices[0].pressing else ' digest'}: {title}", "\n".join(
        [*lines, "These are for human review, and are not findings."]
    )


class Notifier:
    """Whoever makes one holds the store's linking lock. A notice leaves the store only once it is delivered, so after
    a crash between the two it is sent again. `report` is told when an address fails, and when it works again."""

    def __init__(self, settings: NotifySettings, store: Store, key: Key, report: Callable[[str], None]) -> None:
        self._settings, self._store, self._report = settings, store, report
        self._finishing = threading.Event()
        services = {key.digest("notify", address): service for address, service in settings.services.items()}
        with store.transaction():
            store.notices.set_addresses(services)
        self._threads = [
            threading.Thread(target=self._serve, args=(place, *pair), daemon=True)
            for place, pair in enumerate(services.items(), 1)
        ]
        for thread in self._threads:
            thread.start()

    def undelivered(self) -> int:
        """The notices that are due and still wait."""
        return self._store.notices.count_due(self._digest_begun_by())

    def finish(self) -> None:
        """Tries each address once more, with its digest too."""
        self._finishing.set()
        deadline = time.monotonic() + FINISH_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _digest_begun_by(self) -> float:
        return math.inf if self._finishing.is_set() else time.time() - self._settings.digest_seconds

    def _serve(self, place: int, address: str, service: Any) -> None:
        pause, is_last = POLL_SECONDS, False
        with Store(self._store.folder) as store:
            while not is_last:
                is_last, was_failing = self._finishing.wait(pause), pause != POLL_SECONDS
                try:
                    failure = None if self._send_due(store, address, service) else "is not taking notices"
                except (AdwatchError, DatabaseError) as error:
                    failure = f"can't be served: {error}"
                pause = min(max(2 * pause, RETRY_SECONDS[0]), RETRY_SECONDS[1]) if failure else POLL_SECONDS
                if bool(failure) != was_failing:
                    self._report(f"address {place} of ADWATCH_NOTIFY {failure or 'is taking notices again'}")

    def _send_due(self, store: Store, address: str, service: Any) -> bool:
        while True:
            due = store.notices.waiting(address, pressing=True, most=LISTED_CLUSTERS)
            if not due and (begun := store.notices.digest_begun_at(address)) and begun <= self._digest_begun_by():
                due = store.notices.waiting(address, pressing=False)
            if not due:
                return True
            title, body = write_up(due, self._settings.page)
            if not service.notify(body, title, "warning" if due[0].pressing else "info", body_format="text"):
                return False
            store.notices.mark_delivered(address, due)
