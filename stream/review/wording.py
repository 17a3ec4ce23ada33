"""The words and small formats that templates use."""

import calendar
import re
from collections.abc import Sequence

from jinja2 import Environment

from adwatch.schemas.alert import ClusterKind, Level
from adwatch.schemas.enriched import PLACEHOLDER
from adwatch.stream.briefs import LINK_KINDS, counted
from adwatch.stream.clusters.cluster import Cluster, Standing
from adwatch.stream.clusters.summary import Period
from adwatch.stream.desk.case import priority_of, time_of
from adwatch.stream.desk.decisions import MAX_NOTE_CHARACTERS, stamp_of
from adwatch.stream.desk.history import MUTED_WORDS, VERDICTS
from adwatch.stream.desk.search import Way
from adwatch.stream.desk.tokens import CONTACTS, LABELS_EXPLAINED, contact_label, token_label
from adwatch.stream.review.marking import mark, sample
from adwatch.stream.store.records import as_time

LEVELS: dict[Level | None, str] = {"urgent": "Urgent", "lead": "Lead", "notice": "Notice", None: "No alert"}
KINDS: dict[ClusterKind, str] = {
    "moved": "Moved together",
    "shop": "Several at one place",
    "unclear": "No clear pattern",
    "renamed": "Changing names",
    "touring": "One person touring",
    "single": "One person",
    "spam": "Mass posting",
}
STATUSES = dict([("open", "To review"), *VERDICTS.items(), ("muted", MUTED_WORDS), ("all", "All")])
WAYS: dict[Way, str] = {
    "contact": "With this contact",
    "id": "With this id",
    "name": "With this name",
    "words": "With these words",
    "city": "In this city",
    "similar": "Similar ads",
    "picture": "With this picture",
}
MONTHS = tuple(calendar.month_abbr[1:])


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def day(seconds: float | None, year: bool = True) -> str:
    time = as_time(seconds)
    return f"{time.day} {MONTHS[time.month - 1]}{f' {time.year}' * year}" if time else ""


def minute(seconds: float) -> str:
    return f"{day(seconds)}, {as_time(seconds):%H:%M} UTC"


def period(seen: Period) -> str:
    first, last = day(seen.first), day(seen.last)
    return last if first == last else f"{day(seen.first, year=first[-4:] != last[-4:])} – {last}"


def some(items: Sequence[str], most: int, between: str = ", ") -> str:
    return between.join(items[:most]) + (f" +{len(items) - most:,}" if len(items) > most else "")


def clip(text: str, most: int, keep_end: bool = False) -> str:
    if len(text) <= most:
        return text
    return f"…{text[1 - most :]}" if keep_end else f"{text[: most - 1]}…"


def is_linkable(url: str) -> bool:
    """Only a whole web address is. With a contact masked in it, it leads nowhere."""
    return bool(re.fullmatch(r"https?://[^\s\x00-\x1f]+", url, re.IGNORECASE)) and not PLACEHOLDER.search(url)


def who(cluster: Cluster, most: int = 4) -> str:
    names = [person.name.title() for person in cluster.people()]
    if unnamed := cluster.unnamed_people:
        names.append(counted(unnamed, "unnamed person", "unnamed people"))
    return (
        some(names or [f"{person.name.title()}?" for person in cluster.people(in_doubt=True)], most) or "No name given"
    )


def news(standing: Standing, cluster: Cluster) -> list[str]:
    """What has changed since a verdict."""
    seen, new, changes = standing.seen, cluster.news(standing.seen), []
    if cluster.level != seen.level:
        changes.append(f"now {LEVELS[cluster.level].lower()}")
    elif new.minor:
        changes.append("another stated age under 18")
    changes += ["a new ad matches a watch"] * bool(new.watches) + ["merged with another alerted cluster"] * new.merged
    contacts = [contact_label(one.type, one.token) for one in new.contacts]
    for one, several, items in (
        ("person", "people", [name.title() for name in new.people]),
        ("contact", "contacts", contacts),
        ("city", "cities", [clip(city, 40) for city in new.places]),
    ):
        if items:
            changes.append(f"new {one if len(items) == 1 else several}: {some(items, 2, '; ')}")
    if not changes and not standing.holds:
        changes.append("more people")
    if cluster.summary.ads > seen.ads:
        changes.append(counted(cluster.summary.ads - seen.ads, "more ad"))
    return changes


_FILTERS = {
    function.__name__: function
    for function in (
        counted,
        sentence,
        day,
        minute,
        period,
        some,
        clip,
        who,
        time_of,
        token_label,
        stamp_of,
        priority_of,
        is_linkable,
    )
}
_GLOBALS = {
    "CONTACTS": CONTACTS,
    "KINDS": KINDS,
    "LABELS_EXPLAINED": LABELS_EXPLAINED,
    "LEVELS": LEVELS,
    "LINK_KINDS": LINK_KINDS,
    "MAX_NOTE_CHARACTERS": MAX_NOTE_CHARACTERS,
    "STATUSES": STATUSES,
    "VERDICTS": VERDICTS,
    "WAYS": WAYS,
    "contact_label": contact_label,
    "mark": mark,
    "sample": sample,
    "news": news,
}


def add_wording(templates: Environment) -> None:
    templates.trim_blocks = templates.lstrip_blocks = True
    templates.filters.update(_FILTERS)
    templates.globals.update(_GLOBALS)
