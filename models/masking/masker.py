"""Turns an ad into a masked ad: no contact in any field, and a keyed token for each."""

import hashlib
import re
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from typing import cast
from urllib.parse import unquote

import msgspec

from adwatch.models.masking.finder import find_all_spans, find_contacts
from adwatch.models.masking.handles import possible_handles
from adwatch.models.masking.key import Key
from adwatch.models.masking.markup import strip_markup
from adwatch.models.masking.numbering import check_region
from adwatch.models.masking.spans import Span
from adwatch.models.masking.text import mask_text, replace_spans, without_surrogates
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import Identifier, IdentifierType, MaskedText, join_body

__all__ = ["MaskedAd", "Masker", "mask_text"]

# What feeds hold where there is no image: a word for nothing, one character repeated, or the hash of no bytes.
_NO_IMAGE = re.compile(r"n/?a|nan|nil|null|none|unknown|undefined|missing|false|error|\W*|(0x)?(0+|f+)", re.IGNORECASE)
_EMPTY_HASHES = {hashlib.new(name, usedforsecurity=False).hexdigest() for name in ("md5", "sha1", "sha256")}
_HEX = re.compile(r"[0-9a-fA-F]+")
# An id of this form can hold a contact only as bare digits or a bare name, as any serial number may.
_SERIAL = re.compile(r"[a-zA-Z_-]*+\d*+|[a-zA-Z_-]++\d{1,2}[_-]\d{1,7}|[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){2,}")
_CALLED_A_PHONE = re.compile(r"(call|te?xt|tel|phone|cell|mob(ile)?|whatsapp)[\W_]*\d{3}", re.IGNORECASE)
# Enough of a phone number's end to tell it from a serial number by chance.
_PHONE_TAIL = 9
_SITE = re.compile(r"(https?://)?[a-z0-9.-]+/?", re.IGNORECASE)
# Reposts are most of a feed. This many usual ads take about 25 MB.
_REMEMBERED_BODIES, _LONGEST_REMEMBERED = 20_000, 2000
_DISGUISED, _UNDER_18 = attrgetter("disguised"), attrgetter("under_18")

# A title and a text; then both masked, with all that was found in them.
_Written = tuple[str, str]
_Body = tuple[MaskedText, MaskedText, list[Span]]


class MaskedAd(msgspec.Struct, kw_only=True, gc=False):
    """An ad with no raw contact. `id` is `source:id` where it has a source; `version` is a keyed digest of it all."""

    id: str
    version: str
    title: MaskedText
    text: MaskedText
    body: MaskedText
    identifiers: list[Identifier]
    disguised_phone: bool
    under_18: bool
    posted_at: datetime | None
    city: str | None
    source: str | None


class Masker:
    def __init__(self, key: Key, region: str = "US") -> None:
        self.key = key
        self.region = check_region(region)
        self._remembered: OrderedDict[_Written, _Body] = OrderedDict()
        # A feed has few cities and sources.
        self._mask_city = lru_cache(4096)(self._mask_field)
        self._mask_source = lru_cache(4096)(self._name_source)

    def mask(self, ad: Ad) -> MaskedAd:
        return self.mask_all([ad])[0]

    def mask_all(self, ads: Sequence[Ad]) -> list[MaskedAd]:
        """The same as `mask` of each ad, and quicker."""
        bodies = self._recall([(ad.title, ad.text) for ad in ads])
        return list(map(self._assemble, ads, bodies, list(map(self._version, ads))))

    def _assemble(self, ad: Ad, body: _Body, version: str) -> MaskedAd:
        title, text, in_body = body
        city, in_city = self._mask_city(ad.city) if ad.city else (None, [])
        found = in_body + in_city
        if ad.phone:
            found += find_contacts(f"phone: {ad.phone}", self.region)
        if ad.email:
            found += find_contacts(ad.email, self.region)
        source = self._mask_source(ad.source) if ad.source else None
        name = self._mask_id(ad.id, found) if ad.id else version[:20]
        return MaskedAd(
            id=f"{source}:{name}" if source else name,
            version=version,
            title=title,
            text=text,
            body=join_body(title, text),
            identifiers=self._tokenise(found, ad.image_hashes) if found or ad.image_hashes else [],
            disguised_phone=any(map(_DISGUISED, in_body)),
            under_18=any(map(_UNDER_18, in_body)),
            posted_at=ad.posted_at,
            city=city,
            source=source,
        )

    def identify(self, value: str) -> list[Identifier]:
        """The tokens that a typed contact or image hash may have. A handle with no platform may be on any."""
        value = value.strip()
        found = find_contacts(f"phone: {value}", self.region)
        if all(span.kind != "phone" for span in found):
            found += [Span(0, len(value), "handle", handle) for handle in possible_handles(value)]
        return self._tokenise(found, [value])

    def _recall(self, written: list[_Written]) -> list[_Body]:
        """Each body, masked now only if it is not remembered."""
        bodies = {pair: body for pair in written if (body := self._remembered.pop(pair, None))}
        new = [pair for pair in dict.fromkeys(written) if pair not in bodies]
        bodies.update(zip(new, self._mask_bodies(new), strict=True))
        for pair, body in bodies.items():
            if len(pair[0]) + len(pair[1]) <= _LONGEST_REMEMBERED:
                self._remembered[pair] = body
        while len(self._remembered) > _REMEMBERED_BODIES:
            self._remembered.popitem(last=False)
        return [bodies[pair] for pair in written]

    def _mask_bodies(self, written: list[_Written]) -> list[_Body]:
        titles = [strip_markup(without_surrogates(title)) for title, _ in written]
        texts = [strip_markup(without_surrogates(text)) for _, text in written]
        # Searched as one, since a contact may start in the title and end in the text.
        wholes = [f"{title}\n{text}" for (title, _), (text, _) in zip(titles, texts, strict=True)]
        bodies = []
        for (title, in_title), (text, in_text), whole, spans in zip(
            titles, texts, wholes, find_all_spans(wholes, self.region), strict=True
        ):
            if spans:
                title, text = replace_spans(whole, spans, 0, len(title)), replace_spans(whole, spans, len(title) + 1)
            for hidden in in_title + in_text:
                spans += find_contacts(hidden, self.region)
            bodies.append((MaskedText(title), MaskedText(text), spans))
        return bodies

    def _tokenise(self, spans: Iterable[Span], image_hashes: Iterable[str]) -> list[Identifier]:
        front_page: dict[tuple[str, str], bool] = {}
        for span in spans:
            if span.value:
                front_page[span.kind, span.value] = span.front_page or front_page.get((span.kind, span.value), False)
        for written in map(str.strip, image_hashes):
            image = written.lower() if _HEX.fullmatch(written) else written
            if not _NO_IMAGE.fullmatch(image) and image not in _EMPTY_HASHES:
                front_page["image", image] = False
        return [
            Identifier(cast(IdentifierType, kind), self.key.digest(kind, value), shared)
            for (kind, value), shared in front_page.items()
        ]

    def _version(self, ad: Ad) -> str:
        posted_at = ad.posted_at.isoformat() if ad.posted_at else ""
        fields = (ad.id or "", ad.source or "", ad.city or "", ad.phone or "", ad.email or "", posted_at)
        return self.key.digest("ad", ad.title, ad.text, *fields, *ad.image_hashes)

    def _mask_field(self, value: str) -> tuple[str, list[Span]]:
        plain, _ = strip_markup(without_surrogates(value))
        contacts = find_contacts(plain, self.region)
        return replace_spans(plain, contacts), contacts

    def _name_source(self, source: str) -> str:
        """A site's name or address stays, as the way to the original. With a contact, a digest keeps sources apart."""
        masked, contacts = self._mask_field(source)
        names_a_site = _SITE.fullmatch(source) and not re.search(r"(\d[.-]?){7}", source)
        if not contacts or (names_a_site and all(span.kind == "url" for span in contacts)):
            return source if names_a_site else masked
        return f"{masked}-{self.key.digest('source', source)[:8]}"

    def _mask_id(self, written: str, found: list[Span]) -> str:
        """The id as written, or its digest if it gives a contact away."""
        labelled = _CALLED_A_PHONE.match(written) and self._mask_field(written)[1]
        if (
            labelled
            or _repeats_contact(written, found)
            or (not _SERIAL.fullmatch(written) and self._holds_contact(written))
        ):
            return self.key.hidden_id(written)
        return written

    def _holds_contact(self, written: str) -> bool:
        """Whether an id has a contact that no serial number looks like, or markup that may hide one."""
        plain = unquote(written)
        masked, contacts = self._mask_field(plain)
        if not contacts:
            return masked != plain
        return any(span.kind != "phone" or not _is_serial_part(plain[span.start : span.end]) for span in contacts)


def _is_serial_part(number: str) -> bool:
    """Whether digits that could be dialled are written as ids are, and not as phone numbers are."""
    groups = re.split("[-_]", number)
    return all(group.isascii() and group.isdigit() for group in groups) and list(map(len, groups[-3:])) != [3, 3, 4]


def _repeats_contact(written: str, found: list[Span]) -> bool:
    """Whether an id holds one of the ad's own phone numbers or handles."""
    if not found:
        return False
    digits, lower = re.sub(r"\D", "", written), written.lower()
    return any(
        span.value[1:][-_PHONE_TAIL:] in digits if span.kind == "phone" else span.value.partition(":")[2] in lower
        for span in found
        if span.value and span.kind in ("phone", "handle")
    )
