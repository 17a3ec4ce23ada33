"""An ad after masking, with what the models found in it."""

import re
from datetime import datetime
from typing import Literal, NewType

import msgspec

from adwatch.schemas.row import Row

SCHEMA = 1

MaskedText = NewType("MaskedText", str)
PLACEHOLDER = re.compile(r"(\[(?:PHONE|EMAIL|URL|HANDLE|AGE|DATE|POST_ID)])")
IdentifierType = Literal["phone", "email", "url", "handle", "image", "account"]
HashKind = Literal["views", "phash", "pdq"]


class Identifier(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A contact or an image, as a keyed token.

    A `public` one is one that strangers may share: a link to a whole site, or a contact that the text presents as a
    site's help line or support address. Messages call it `front_page`.

    An image `by_address` is a picture that is known by its address alone.
    """

    type: IdentifierType
    token: str
    public: bool = msgspec.field(default=False, name="front_page")
    by_address: bool = False


class Photo(msgspec.Struct, frozen=True, gc=False):
    """The keyed hashes of one of an ad's pictures, end to end. `token` is its identifier's."""

    kind: HashKind
    position: int
    token: str
    hashes: bytes


class Place(msgspec.Struct, frozen=True, gc=False):
    """A town of the gazetteer. `id` is its GeoNames id, and the coordinates are the town's, never the ad's."""

    id: int
    name: str
    country: str
    latitude: float
    longitude: float


def join_body(title: MaskedText, text: MaskedText) -> MaskedText:
    """Title and text as the one string that every model reads."""
    return MaskedText(f"{title}\n{text}" if title and text else title or text)


class EnrichedAd(msgspec.Struct, Row, kw_only=True, gc=False):
    """A masked ad with its names and review priority.

    `id` is `source:id` where the ad has a source, and `version` is a keyed digest of its content. On Kafka the ad also
    has `vector` (little-endian float16), `received_at`, any `photos`, and the fingerprints of key and style model.

    `ages` has a keyed token for each different age that the text states, by which people without names are told apart.
    `name_chances` gives each name's chance of being an advertised person's, for names in doubt too. `former_version` is
    the version that a store of format 1 knew the same record by, where that differs. `sealed` is the original record,
    encrypted in the age format, where ADWATCH_SEAL_TO is set.
    """

    schema: int = SCHEMA
    id: str
    version: str
    title: MaskedText
    text: MaskedText
    identifiers: list[Identifier]
    names: list[str]
    advertised: list[str]
    under_18: bool = False
    priority: float
    reasons: list[str]
    posted_at: datetime | None = None
    city: str | None = None
    source: str | None = None
    url: str | None = None
    country: str | None = None
    place: Place | None = None
    ages: list[str] = []
    name_chances: dict[str, float] = {}
    disguised_phone: bool = False
    former_version: str | None = None
    received_at: datetime | msgspec.UnsetType = msgspec.UNSET
    vector: bytes | msgspec.UnsetType = msgspec.UNSET
    photos: list[Photo] | msgspec.UnsetType = msgspec.UNSET
    key_fingerprint: str | msgspec.UnsetType = msgspec.UNSET
    style_fingerprint: str | msgspec.UnsetType = msgspec.UNSET
    sealed: bytes | msgspec.UnsetType = msgspec.UNSET

    @property
    def body(self) -> MaskedText:
        return join_body(self.title, self.text)
