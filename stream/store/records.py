"""The rows of the store. Their fields are in the order of the tables' columns."""

from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

import msgspec

from adwatch.schemas.alert import Level, LinkKind, Verdict
from adwatch.schemas.enriched import EnrichedAd, Identifier, MaskedText, Place, join_body

# An edit joins two versions of one ad, and never shows in an alert.
Joint = LinkKind | Literal["edit"]
Status = Literal["linking", "hub", "short", "restored"]
DecisionKind = Literal["verdict", "remove", "cut", "merge", "same_person", "no_name", "name", "restore"]

MUTED = "muted"
DAY_SECONDS = 24 * 3600
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Databases write the last moment of 9999 for "no date". As a float it rounds up, into a year that no date can hold.
_LAST_SECOND = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp()
# From 1990 to 2100. A date outside these stands for none.
_REAL_SECONDS = (631_152_000, 4_102_444_800)


def as_time(seconds: float | None) -> datetime | None:
    return None if seconds is None else _EPOCH + timedelta(seconds=min(seconds, _LAST_SECOND))


def as_seconds(time: datetime) -> float:
    """A time with no zone is in UTC."""
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


class Text(NamedTuple):
    title: MaskedText
    text: MaskedText

    @property
    def body(self) -> MaskedText:
        return join_body(self.title, self.text)


class StoredFindings(msgspec.Struct, array_like=True, gc=False):
    identifiers: list[Identifier]
    names: list[str]
    advertised: list[str]
    reasons: list[str]
    name_chances: dict[str, float] = {}
    ages: list[str] = []
    disguised_phone: bool = False

    @classmethod
    def of(cls, ad: EnrichedAd) -> "StoredFindings":
        """A name that came with no chance is taken as certain."""
        chances = dict.fromkeys(ad.advertised, 1.0) | ad.name_chances
        return cls(ad.identifiers, ad.names, ad.advertised, ad.reasons, chances, ad.ages, ad.disguised_phone)


class StoredAd(msgspec.Struct, gc=False):
    """One version of an ad."""

    number: int
    id: str
    version: str
    origin: int
    current: bool
    text: int
    original: bool
    cluster: int
    posted_at: float | None
    arrived_at: float
    city: str | None
    country: str | None
    source: str | None
    url: str | None
    priority: float
    under_18: bool
    findings: StoredFindings
    place: Place | None

    @property
    def time(self) -> int:
        """Its date in whole seconds, or 0 if it has no real one."""
        return int(self.posted_at) if self.posted_at and _REAL_SECONDS[0] < self.posted_at < _REAL_SECONDS[1] else 0

    @property
    def where(self) -> str:
        """The same for every spelling of one town, and empty if the ad names none."""
        return str(self.place.id) if self.place else (self.city or "").casefold()

    @property
    def city_name(self) -> str:
        return self.city or (self.place.name if self.place else "")

    def enriched(self, text: Text) -> EnrichedAd:
        return EnrichedAd(
            id=self.id,
            version=self.version,
            title=text.title,
            text=text.text,
            under_18=bool(self.under_18),
            priority=self.priority,
            posted_at=as_time(self.posted_at),
            city=self.city,
            country=self.country,
            place=self.place,
            source=self.source,
            url=self.url,
            **msgspec.structs.asdict(self.findings),
        )


class StoredLink(NamedTuple):
    """A link between two ads, by number. `token` is what they share, or the number of an analyst's decision."""

    ad: int
    other: int
    kind: Joint
    strength: float
    token: str | None = None


class Shared(NamedTuple):
    """Something that an ad may have in common with others: a contact, an image, its text or its first version."""

    token: str
    type: Joint
    public: bool = False


class Carrier(NamedTuple):
    number: int
    time: int


class Sharing(NamedTuple):
    """How the store's ads share one thing."""

    ads: int
    undated: bool
    status: Status


class Seen(msgspec.Struct, array_like=True):
    """What a cluster showed, to an analyst or in an alert. `facts` are its names, minors, places and contacts, each
    marked by its kind. `merges` are the analysts' merges that held it together, and `verdicts` those that it already
    had. `watched` is its latest ad that matched a watch, and `returned` says that following had brought it back."""

    level: Level | None = None
    ads: int = 0
    people: int = 0
    facts: set[str] = set()
    raised: set[str] = set()
    merges: set[int] = set()
    verdicts: set[int] = set()
    watched: int = 0
    returned: bool = False
    # A muted cluster may never raise an alert, so its id counts as raised when it meets one that has.
    muted_as: str | None = None


class Decision(msgspec.Struct, array_like=True):
    number: int
    kind: DecisionKind
    analyst: str
    made_at: float
    note: str = ""
    subject: str | None = None
    other: str | None = None
    seen: Seen | None = None

    @property
    def mutes(self) -> bool:
        return self.kind == "verdict" and self.other == MUTED


class ClusterId(msgspec.Struct, array_like=True):
    number: int
    id: str
    ad: int
    revision: int = 0
    raised: bool = False


class ClusterRow(NamedTuple):
    number: int
    id: str | None
    level: Level | None
    priority: float
    kind: str
    ad_count: int
    first_seen: float | None
    last_seen: float | None
    verdict: Verdict | None
    decision: int | None
    settled: bool
    muted: bool
    watched: bool
    news_at: float | None
    cities: str
    state: bytes
