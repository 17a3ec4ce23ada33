"""A case for other programs: a table of its ads, JSON, or a graph. Each holds masked text, and contacts by label."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

import msgspec

from adwatch.schemas.enriched import IdentifierType, Place
from adwatch.stream.clusters.components import components, facts_on
from adwatch.stream.clusters.listing import describe
from adwatch.stream.desk.case import Case
from adwatch.stream.desk.tokens import LABELS_EXPLAINED, contact_label
from adwatch.stream.spreadsheet import as_text, write_csv, write_workbook
from adwatch.stream.store.records import Joint, as_time

CAUTION = (
    "This is a lead, not a finding. Software linked these ads and read their names, and it can be wrong. Adults who"
    " work together by choice look the same."
)
COLUMNS = (
    *("cluster_id", "level", "ad_id", "source", "current", "posted_at", "arrived_at", "city", "people"),
    *("priority", "reasons", "identifiers", "linked_to", "title", "text", "url", "contacts"),
)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class ExportedContact(msgspec.Struct, frozen=True):
    label: str
    type: IdentifierType
    token: str


class ExportedLink(msgspec.Struct):
    """To an earlier ad."""

    id: str
    version: str
    kind: Joint
    strength: float


class ExportedAd(msgspec.Struct):
    """One version of an ad."""

    id: str
    version: str
    url: str | None
    source: str | None
    current: bool
    posted_at: datetime | None
    arrived_at: datetime | None
    city: str | None
    place: Place | None
    people: list[str]
    under_18: bool
    priority: float
    reasons: list[str]
    contacts: list[ExportedContact]
    links: list[ExportedLink]
    title: str
    text: str


def as_csv(case: Case) -> bytes:
    """With its byte order mark, so that Excel reads it as UTF-8."""
    file = io.StringIO(newline="")
    rows = ((as_text(cluster), level, as_text(id), *rest) for cluster, level, id, *rest in _rows(case))
    write_csv(file, COLUMNS, rows)
    return file.getvalue().encode("utf-8-sig")


def as_workbook(case: Case) -> bytes:
    file = io.BytesIO()
    write_workbook(file, {"Ads": [COLUMNS, *_rows(case)], "About": [[CAUTION], [LABELS_EXPLAINED]]})
    return file.getvalue()


def as_json(case: Case) -> bytes:
    decisions = [
        {"decision": one.words, "note": one.note, "analyst": one.analyst, "made_at": as_time(one.made_at)}
        for one in case.decisions
        if not one.replaced
    ]
    whole = {
        "about": [CAUTION, LABELS_EXPLAINED],
        **msgspec.structs.asdict(describe(case.store, case.cluster)),
        "priority": case.priority,
        "decisions": decisions,
        "ads": _ads(case),
    }
    return msgspec.json.format(msgspec.json.encode(whole)) + b"\n"


def as_graphml(case: Case) -> bytes:
    """Each ad is joined to its people, contacts and place, and to the ads that anything but a contact links it to."""
    import networkx

    graph = networkx.Graph(description=f"{CAUTION} {LABELS_EXPLAINED}")

    def add(kind: str, key: object, /, **fields: str | float | None) -> str:
        known = {name: value for name, value in fields.items() if value is not None}
        plain = {name: _NOT_IN_XML.sub("", value) for name, value in known.items() if isinstance(value, str)}
        graph.add_node(node := f"{kind}-{key}", kind=kind, **known | plain)
        return node

    people = {
        person.name: add(
            "person", at, label=person.name.title(), aliases=", ".join(person.aliases), confidence=person.confidence
        )
        for at, person in enumerate(case.people)
    }
    unknown_towns: dict[str, int] = {}
    for ad in _ads(case):
        origin = {"label": ad.id, "url": ad.url, "source": ad.source, "posted_at": _written(ad.posted_at)}
        own = add("ad", ad.version, title=ad.title, text=ad.text, priority=ad.priority, under_18=ad.under_18, **origin)
        graph.add_edges_from(((own, people[name]) for name in ad.people), kind="advertises")
        for contact in ad.contacts:
            graph.add_edge(own, add("contact", contact.token, label=contact.label, type=contact.type), kind="gives")
        if place := ad.place:
            town = add("place", place.id, label=place.name, latitude=place.latitude, longitude=place.longitude)
            graph.add_edge(own, town, kind="posted in")
        elif ad.city:
            number = unknown_towns.setdefault(ad.city.casefold(), len(unknown_towns))
            graph.add_edge(own, add("place", f"unknown-{number}", label=ad.city), kind="posted in")
        for link in ad.links:
            if link.kind in ("template", "style", "analyst", "edit"):
                graph.add_edge(own, f"ad-{link.version}", kind=link.kind, weight=link.strength)
    networkx.write_graphml_xml(graph, file := io.BytesIO(), named_key_ids=True)
    return file.getvalue()


def _ads(case: Case) -> list[ExportedAd]:
    texts = case.store.texts.get(case.copies)
    ads = {ad.number: ad for ad in case.store.ads.in_clusters([case.cluster.number])}
    links = defaultdict(list)
    parts = components(facts_on(case.store, list(ads.values()))).parts
    for link in sorted(link[:4] for part in parts for link in part.links):
        ad, other, kind, strength = link
        links[ad].append(ExportedLink(ads[other].id, ads[other].version, kind, round(strength, 3)))
    return [
        ExportedAd(
            *(ad.id, ad.version, ad.url, ad.source, bool(ad.current), as_time(ad.posted_at), as_time(ad.arrived_at)),
            *(ad.city, ad.place, [case.people[place].name for place in case.offered[ad.text]]),
            *(bool(ad.under_18), round(ad.priority, 3), ad.findings.reasons),
            [
                ExportedContact(contact_label(one.type, one.token), one.type, one.token)
                for one in ad.findings.identifiers
            ],
            links[ad.number],
            *texts[ad.text],
        )
        for ad in ads.values()
    ]


def _rows(case: Case) -> Iterator[tuple[str | float | None, ...]]:
    for ad in _ads(case):
        yield (
            *(case.cluster.id, case.cluster.level, ad.id, ad.source, "yes" if ad.current else "no"),
            *(_written(ad.posted_at), _written(ad.arrived_at), ad.city, ", ".join(ad.people)),
            *(ad.priority, " | ".join(ad.reasons), " ".join(f"{one.type}:{one.token}" for one in ad.contacts)),
            ", ".join(f"{link.id} ({link.kind} {link.strength:.2f})" for link in ad.links),
            *(ad.title, ad.text, ad.url, ", ".join(one.label for one in ad.contacts)),
        )


def _written(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None
