"""An alert: a lead for human review, with its evidence."""

from datetime import datetime
from typing import Literal

import msgspec

from adwatch.schemas.enriched import SCHEMA

Level = Literal["notice", "lead", "urgent"]
Change = Literal["new", "person", "merged", "withdrawn"]
LinkKind = Literal["phone", "email", "url", "handle", "image", "account", "template", "style", "analyst"]
ClusterKind = Literal["touring", "renamed", "single", "shop", "moved", "spam", "unclear"]


class Person(msgspec.Struct):
    """One advertised person: the commonest spelling, the others, and the number of different ads that offer them."""

    name: str
    aliases: list[str]
    ads: int


class Link(msgspec.Struct):
    """Why two ads belong together. `evidence` holds shared passages or habits, from masked text."""

    kind: LinkKind
    ads: tuple[str, str]
    strength: float
    evidence: list[str] = []


class Alert(msgspec.Struct, kw_only=True):
    """A material change in a cluster. `level` is null when an alert is withdrawn altogether.

    `merged_from` lists the ids of earlier alerts' clusters that this one has taken over.
    """

    schema: int = SCHEMA
    alert_id: str
    cluster_id: str
    level: Level | None
    change: Change
    merged_from: list[str] = []
    people: list[Person]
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
