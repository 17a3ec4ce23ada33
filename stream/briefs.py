"""Alerts for people: on a terminal, each reads as a short brief."""

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from adwatch.schemas.alert import Alert, Change, Level, LinkKind
from adwatch.stream.output import print_rows, printable

if TYPE_CHECKING:
    from rich.panel import Panel

SHOWN_PEOPLE = 12
SHOWN_CITIES = 6
SHOWN_LINKS = 4
SHOWN_WATCHES = 4

COLOURS: dict[Level | None, str] = {"urgent": "red", "lead": "yellow", "notice": "cyan", None: "dim"}
CHANGES: dict[Change, str] = {
    "new": "new",
    "person": "a new person",
    "minor": "another minor",
    "merged": "merged",
    "limit": "too many names",
    "withdrawn": "lowered",
    "watch": "a watched ad",
    "contact": "a new contact",
    "place": "a new place",
}
LINK_KINDS: dict[LinkKind, str] = {
    "phone": "same phone",
    "email": "same e-mail",
    "url": "same link",
    "handle": "same handle",
    "image": "same image",
    "account": "same account",
    "template": "copied text",
    "style": "writing style",
    "analyst": "joined by an analyst",
}


def print_alerts(alerts: Iterable[Alert]) -> None:
    """Briefs on a terminal, and JSON Lines in a pipe."""
    if not sys.stdout.isatty():
        print_rows(alerts)
        return
    from rich.console import Console

    console = Console(emoji=False, highlight=False)
    for alert in alerts:
        console.print(_brief(alert))


class Standing:
    """Where each cluster stands after a run of alerts."""

    def __init__(self) -> None:
        self._latest: dict[str, Alert] = {}

    def update(self, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            absorbed = [self._latest.pop(former, None) for former in alert.merged_from]
            earlier = self._latest.pop(alert.cluster_id, None)
            if absorbed and alert.change != "merged":
                # The cluster had no alert of its own, and goes on from the one that it took over.
                earlier = absorbed[0]
            if not earlier or earlier.change != "new":
                self._latest[alert.cluster_id] = alert
            # A cluster that rose within the run is still new, and no news at all if it fell again.
            elif alert.level:
                self._latest[alert.cluster_id] = replace(alert, change="new")

    def ranked(self) -> list[Alert]:
        """The most pressing last, where a terminal leaves it in view."""
        return sorted(
            self._latest.values(),
            key=lambda one: (bool(one.level), one.level == "urgent", bool(one.watches), one.priority),
        )


def _brief(alert: Alert) -> "Panel":
    from rich.panel import Panel
    from rich.table import Table

    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in _lines(alert):
        grid.add_row(label, printable(text))
    level = f"{alert.level.upper()} ({CHANGES[alert.change]})" if alert.level else "WITHDRAWN"
    confidence = (
        f" · confidence {alert.confidence:.2f}" if alert.level in ("notice", "lead") and alert.confidence else ""
    )
    return Panel(
        grid,
        title=f"[bold]{level}[/] · priority {alert.priority:.2f}{confidence} · cluster {printable(alert.cluster_id)}",
        title_align="left",
        subtitle="for human review, not a finding",
        subtitle_align="right",
        border_style=COLOURS[alert.level],
        width=110,
    )


def _lines(alert: Alert) -> Iterator[tuple[str, str]]:
    people = [
        f"{'/'.join([person.name, *person.aliases[:2]]).title()} ({counted(person.ads, 'ad')})"
        for person in alert.people
    ]
    people += [f"{alert.unnamed_people} with no name"] * bool(alert.unnamed_people)
    people += [f"{person.name.title()} (in doubt)" for person in alert.names_in_doubt]
    if watches := [f"{watch.label} (watch {watch.id}, in {watch.ad_id})" for watch in alert.watches]:
        yield "Watched", _some(watches, SHOWN_WATCHES)
    yield "Who", _some(people, SHOWN_PEOPLE) or "no name given"
    yield "Where", _some(alert.cities, SHOWN_CITIES) or "no city given"
    days = dict.fromkeys(f"{time:%Y-%m-%d}" for time in (alert.first_seen, alert.last_seen) if time)
    lone = f" ({alert.ad_ids[0]})" if alert.ad_count == 1 else ""
    yield "When", f"{' to '.join(days)}, {counted(alert.ad_count, 'ad')}{lone}".removeprefix(", ")
    yield "Looks like", f"{alert.kind}: {alert.kind_reason}"
    if alert.reasons:
        yield "Signs", "; ".join(alert.reasons)
    for row, link in enumerate(alert.links[:SHOWN_LINKS]):
        yield "" if row else "Why together", f"{' + '.join(link.ads)}: {LINK_KINDS[link.kind]} ({link.strength:.2f})"
        for evidence in link.evidence[:2]:
            yield "", f"  {evidence}"
    if len(alert.links) > SHOWN_LINKS:
        yield "", f"and {counted(len(alert.links) - SHOWN_LINKS, 'more link')}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _some(items: list[str], most: int) -> str:
    return "; ".join(items[:most]) + (f"; and {len(items) - most} more" if len(items) > most else "")
