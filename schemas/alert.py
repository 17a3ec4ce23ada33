"""An alert: a lead for human review, with its evidence."""

from datetime import datetime
from typing import Literal

import msgspec

from adwatch.schemas.enriched import SCHEMA
from adwatch.schemas.row import Row

Level = Literal["notice", "lead", "urgent"]
Change = Literal["new", "person", "minor", "merged", "limit", "withdrawn", "watch", "contact", "place"]
WatchKind = Literal["contact", "name", "phrase"]
Verdict = Literal["of_interest", "not_of_interest", "spam"]
LinkKind = Literal["phone", "email", "url", "handle", "image", "account", "template", "style", "analyst"]
ClusterKind = Literal["touring", "renamed", "single", "shop", "moved", "spam", "unclear"]


class Person(msgspec.Struct, Row):
    """One advertised person: the commonest spelling, the others, and the number of different ads that offer them.

    `confidence` is the chance that this is an advertised person's name.
    """

    name: str
    aliases: list[str]
    ads: int
    confidence: float | None = None


class Link(msgspec.Struct, Row):
    """Why two ads belong together. `evidence` holds shared passages or habits, from masked text."""

    kind: LinkKind
    ads: tuple[str, str]
    strength: float
    evidence: list[str] = []


class WatchMatch(msgspec.Struct, Row):
    """A watch by its id, with the cluster's latest ad that matched it. A contact's `label` gives no contact away."""

    id: int
    kind: WatchKind
    label: str
    ad_id: str


class Alert(msgspec.Struct, Row, kw_only=True):
    """A material change in a cluster. `level` is null when an alert is withdrawn altogether.

    `merged_from` lists the ids of earlier alerts' clusters that this one has taken over. `confidence` is the chance
    that one vendor advertises as many people as the level says. `unnamed_people` are told apart by age or pictures.
    `watches` are those that its ads have matched, the latest match first.
    """

    schema: int = SCHEMA
    alert_id: str
    cluster_id: str
    level: Level | None
    change: Change
    merged_from: list[str] = []
    confidence: float | None = None
    people: list[Person]
    unnamed_people: int = 0
    names_in_doubt: list[Person] = []
    ad_count: int
    ad_ids: list[str]
    cities: list[str]
    first_seen: datetime | None
    last_seen: datetime | None
    priority: float
    reasons: list[str]
    kind: ClusterKind
    kind_reason: str
    links: list[Link]
    watches: list[WatchMatch] = []
