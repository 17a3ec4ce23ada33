"""Lays out the links: ads in a column, the contacts that they share on the left, and links by text on the right."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice
from statistics import mean
from typing import NamedTuple

from adwatch.schemas.enriched import Identifier
from adwatch.stream.desk.case import Case
from adwatch.stream.store.records import StoredAd, StoredLink

SHOWN_ADS = 10
SHOWN_CONTACTS = 6
# A text's contacts are read from this many of its first ads, and as many of its latest.
READ_COPIES = 20
ROW_HEIGHT = 34
# In the units of the picture's view box. An arc bulges further for each row that it spans.
LEAST_BULGE = 22
MOST_BULGE = 200


class Node(NamedTuple):
    """One different text, shown by its first ad."""

    y: float
    ad: StoredAd
    copies: int
    people: list[str]


class Shared(NamedTuple):
    y: float
    contact: Identifier
    ads: int
    to: list[float]


class Arc(NamedTuple):
    top: float
    bottom: float
    bulge: float
    link: StoredLink


class Picture(NamedTuple):
    height: int
    nodes: list[Node]
    contacts: list[Shared]
    arcs: list[Arc]


def draw_picture(case: Case) -> Picture:
    """Of a large cluster it shows the ads that connect the people, or those around the ad in focus."""
    ads, links = case.linked
    ends = [(ads[link.other].text, ads[link.ad].text) for link in links]
    texts = _connected(case.focus.text if case.focus else None, ends)
    texts = list(dict.fromkeys(chain(texts, islice(case.copies, SHOWN_ADS))))[:SHOWN_ADS]
    texts.sort(key=lambda text: (case.offered[text] or [len(case.people)], text))
    read = case.read(
        post for text in texts for post in (*case.copies[text][:READ_COPIES], *case.copies[text][-READ_COPIES:])
    )

    carriers: dict[Identifier, set[int]] = defaultdict(set)
    for ad in read:
        for identifier in ad.findings.identifiers:
            carriers[identifier].add(ad.text)
    shared = [contact for contact, held in carriers.items() if len(held) > 1 and case.links_by(contact)]
    shared = sorted(shared, key=lambda contact: -len(carriers[contact]))[:SHOWN_CONTACTS]

    height = max(len(texts), len(shared)) * ROW_HEIGHT
    ys = {text: (row + 0.5) * height / len(texts) for row, text in enumerate(texts)}
    shared.sort(key=lambda contact: mean(ys[text] for text in carriers[contact]))
    contacts = [
        Shared((row + 0.5) * height / len(shared), contact, case.carriers(contact), [ys[t] for t in carriers[contact]])
        for row, contact in enumerate(shared)
    ]
    drawn = {contact.token for contact in shared}
    arcs: dict[tuple[float, float], Arc] = {}
    for link, (one, other) in zip(links, ends, strict=True):
        if one in ys and other in ys and link.token not in drawn:
            top, bottom = sorted((ys[one], ys[other]))
            bulge = min(LEAST_BULGE + (bottom - top) * 0.7, MOST_BULGE)
            arcs.setdefault((top, bottom), Arc(top, bottom, bulge, link))
    firsts = {ad.text: ad for ad in reversed(read)}
    nodes = [
        Node(ys[text], firsts[text], len(case.copies[text]), [case.people[place].name for place in case.offered[text]])
        for text in texts
    ]
    return Picture(height, nodes, contacts, list(arcs.values()))


def _connected(start: int | None, ends: Sequence[tuple[int, int]]) -> list[int]:
    """Texts that hang together, taken by the first link each time that leads to one more."""
    texts = [start] if start else list(ends[0]) if ends else []
    while len(texts) < SHOWN_ADS:
        further = (
            text for pair in ends if (pair[0] in texts) != (pair[1] in texts) for text in pair if text not in texts
        )
        if (text := next(further, None)) is None:
            break
        texts.append(text)
    return texts
