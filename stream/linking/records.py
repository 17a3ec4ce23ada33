"""The rows of the store. Their fields are in the order of the tables' columns."""

from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

import msgspec

from adwatch.schemas.alert import LinkKind
from adwatch.schemas.enriched import EnrichedAd, Identifier, MaskedText

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Databases write the last moment of 9999 for "no date". As a float it rounds up, into a year that no date can hold.
_LAST_SECOND = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp()


def as_time(seconds: float | None) -> datetime | None:
    return None if seconds is None else _EPOCH + timedelta(seconds=min(seconds, _LAST_SECOND))


class Findings(msgspec.Struct, array_like=True, gc=False):
    identifiers: list[Identifier]
    names: list[str]
    advertised: list[str]
    reasons: list[str]


_decode_findings = msgspec.msgpack.Decoder(Findings).decode


class StoredAd(msgspec.Struct, gc=False):
    """One version of an ad. `copied` says that its text is the same as an earlier one, or nearly."""

    number: int
    id: str
    version: str
    current: bool
    text: int
    cluster: int
    copied: bool
    posted_at: float | None
    arrived_at: float
    city: str | None
    source: str | None
    priority: float
    under_18: bool
    findings: Findings

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> "StoredAd":
        fields: tuple[Any, ...] = (*row[:-1], _decode_findings(row[-1]))
        return cls(*fields)

    def row(self) -> tuple[Any, ...]:
        return (*msgspec.structs.astuple(self)[:-1], msgspec.msgpack.encode(self.findings))

    def enriched(self, title: MaskedText, text: MaskedText) -> EnrichedAd:
        return EnrichedAd(
            id=self.id,
            version=self.version,
            title=title,
            text=text,
            under_18=bool(self.under_18),
            priority=self.priority,
            posted_at=as_time(self.posted_at),
            city=self.city,
            source=self.source,
            **msgspec.structs.asdict(self.findings),
        )


class StoredLink(NamedTuple):
    """A link between two ads, by number. An edit links two versions of one ad, and never shows in an alert."""

    ad: int
    other: int
    kind: LinkKind | Literal["edit"]
    strength: float
    exact: bool = False
    token: str | None = None
