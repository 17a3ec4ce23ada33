"""Turns an ad into a masked ad: no contact in any field, and a keyed token for each."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache, partial
from typing import NamedTuple, cast

import msgspec

from adwatch.models.masking import fields, versions
from adwatch.models.masking.age_context import ADULT
from adwatch.models.masking.ages import YOUNGEST_IN_YEARS
from adwatch.models.masking.finder import find_contacts, find_spans
from adwatch.models.masking.handles import possible_handles
from adwatch.models.masking.key import Key
from adwatch.models.masking.markup import strip_markup
from adwatch.models.masking.numbering import MIN_DIGITS, calling_codes, check_region
from adwatch.models.masking.pictures import mask_pictures
from adwatch.models.masking.spans import Span
from adwatch.models.masking.text import mask_text, replace_spans, without_surrogates
from adwatch.models.places.gazetteer import locate
from adwatch.models.recent import Recent
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import Identifier, IdentifierType, MaskedText, Photo, Place, join_body

__all__ = ["MaskedAd", "Masker", "mask_text"]

# What feeds hold where there is no image: a word for nothing, one character repeated, or the hash of no bytes.
_NO_IMAGE = re.compile(r"n/?a|nan|nil|null|none|unknown|undefined|missing|false|error|\W*|(0x)?(0+|f+)", re.IGNORECASE)
_EMPTY_HASHES = {hashlib.new(name, usedforsecurity=False).hexdigest() for name in ("md5", "sha1", "sha256")}
_HEX = re.compile(r"[0-9a-fA-F]+")
# Reposts are most of a feed. This many usual ads take about 25 MB; longer ones are not remembered.
_REMEMBERED_BODIES, _LONGEST_REMEMBERED = 20_000, 2000


class _Written(NamedTuple):
    title: str
    text: str
    country: str


class _Body(NamedTuple):
    """A masked title and text, with what was found in them."""

    title: MaskedText
    text: MaskedText
    contacts: list[Span]
    ages: list[str]
    disguised_phone: bool
    under_18: bool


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
    url: str | None = None
    country: str | None = None
    place: Place | None = None
    ages: list[str] = []
    former_version: str | None = None
    photos: list[Photo] = []


class Masker:
    """`region` is the country of an ad that shows none, and of every call that is given none."""

    def __init__(self, key: Key, region: str = "US") -> None:
        self.key = key
        self.region = check_region(region)
        self._bodies = Recent[_Written, _Body](_REMEMBERED_BODIES)
        # A feed has few cities and sources.
        self._mask_city = lru_cache(4096)(fields.mask_field)
        self._mask_source = lru_cache(4096)(partial(fields.mask_source, country=self.region, key=key))

    def mask(self, ad: Ad) -> MaskedAd:
        return self.mask_all([ad])[0]

    def mask_all(self, ads: Sequence[Ad]) -> list[MaskedAd]:
        """The same as `mask` of each ad, and quicker."""
        located = [locate(ad.city, ad.country, ad.latitude, ad.longitude, self.region) for ad in ads]
        written = [_Written(ad.title, ad.text, country) for ad, (_, country) in zip(ads, located, strict=True)]
        short = [one for one in written if len(one.title) + len(one.text) <= _LONGEST_REMEMBERED]
        remembered = dict(zip(short, self._bodies.get(short, partial(map, self._mask_body)), strict=True))
        return [
            self._assemble(ad, remembered.get(one) or self._mask_body(one), place, one.country)
            for ad, one, (place, _) in zip(ads, written, located, strict=True)
        ]

    def identify(self, value: str, countries: Iterable[str] = ()) -> list[Identifier]:
        """The tokens that a typed contact, image hash or picture's address may have.

        A national number may be of the region or of any of `countries`, and a handle with no platform on any platform.
        """
        value = value.strip()
        regions = dict.fromkeys([self.region, *countries])
        found = [span for country in regions for span in find_contacts(f"phone: {value}", country)]
        if all(span.kind != "phone" for span in found):
            found += [Span(0, len(value), "handle", handle) for handle in possible_handles(value)]
        return self._tokenise(found, [value]) + mask_pictures(self.key, Ad(images=(value,)))[0]

    def identify_anywhere(self, value: str) -> list[Identifier]:
        """The tokens that a national number would have in each country."""
        digits = "".join(filter(str.isdigit, value))
        national = dict.fromkeys([digits, digits.lstrip("0")]) if len(digits) >= MIN_DIGITS else {}
        return self._tokenise(Span(0, 0, "phone", f"+{code}{one}") for one in national for code in calling_codes())

    def mask_again(
        self, title: str, text: str, country: str | None = None
    ) -> tuple[MaskedText, MaskedText, list[Identifier], bool]:
        """Masks what is left in a masked title and text. Also gives its tokens, and whether it states a minor's age."""
        found: list[Span] = []
        # A placeholder can uncover a cue or end a row of numbers, so one pass may not settle it.
        while spans := find_spans(f"{title}\n{text}", country or self.region):
            title, text = _replace(title, text, spans)
            found += spans
        return MaskedText(title), MaskedText(text), self._tokenise(found), any(span.under_18 for span in found)

    def mask_id(self, written: str, country: str | None = None, source: str | None = None) -> str:
        """An id, without its `source:`, as it may be stored: as written, or its digest if it gives a contact away."""
        return self._mask_id(written, [], country or self.region, source)

    def mask_city(self, city: str, country: str | None = None) -> str:
        return self._mask_city(city, country or self.region)[0]

    def mask_source(self, source: str) -> str:
        return self._mask_source(source)

    def mask_note(self, note: str, country: str | None = None) -> str:
        return fields.mask_note(note, country or self.region)

    def _mask_body(self, written: _Written) -> _Body:
        title, in_title = strip_markup(without_surrogates(written.title))
        text, in_text = strip_markup(without_surrogates(written.text))
        # Searched as one, since a contact may start in the title and end in the text.
        spans = find_spans(f"{title}\n{text}", written.country)
        if spans:
            title, text = _replace(title, text, spans)
        for hidden in in_title + in_text:
            spans += find_contacts(hidden, written.country)
        if not spans:
            return _Body(MaskedText(title), MaskedText(text), [], [], False, False)
        ages = dict.fromkeys([span.years for span in spans if span.years])
        return _Body(
            MaskedText(title),
            MaskedText(text),
            contacts=[span for span in spans if span.value],
            ages=[self.key.digest("age", str(years))[:8] for years in ages],
            disguised_phone=any(span.disguised for span in spans),
            under_18=any(span.under_18 for span in spans),
        )

    def _assemble(self, ad: Ad, body: _Body, place: Place | None, country: str) -> MaskedAd:
        city, in_city = self._mask_city(ad.city, country) if ad.city else (None, [])
        contacts = body.contacts + in_city
        if ad.phone:
            contacts += find_contacts(f"phone: {ad.phone}", country)
        if ad.email:
            contacts += find_contacts(ad.email, country)
        version = versions.version(self.key, ad)
        source = self._mask_source(ad.source) if ad.source else None
        name = self._mask_id(ad.id, contacts, country, ad.source) if ad.id else version[:20]
        address = ad.url or (ad.id if ad.id and fields.is_address(ad.id) else None)
        own_id = ad.id if ad.id and name == ad.id else ""
        identifiers = self._identifiers(ad, contacts, address) if contacts or ad.image_hashes or ad.account else []
        pictures, photos = mask_pictures(self.key, ad) if ad.images or ad.hash_kind else ([], [])
        return MaskedAd(
            id=f"{source}:{name}" if source else name,
            version=version,
            former_version=versions.former_version(self.key, ad),
            title=body.title,
            text=body.text,
            body=join_body(body.title, body.text),
            identifiers=identifiers + pictures,
            photos=photos,
            disguised_phone=body.disguised_phone,
            under_18=body.under_18 or (ad.age is not None and YOUNGEST_IN_YEARS <= ad.age < ADULT),
            posted_at=ad.posted_at,
            city=city,
            source=source,
            url=fields.mask_address(address, contacts, country, own_id) if address else None,
            country=country,
            place=place,
            ages=list(body.ages),
        )

    def _identifiers(self, ad: Ad, contacts: list[Span], address: str | None) -> list[Identifier]:
        sites = [fields.site_of(site) for site in (ad.source, address) if site]
        # Every ad on a site may link to its menus and to its neighbours.
        identifiers = self._tokenise(
            [
                span
                for span in contacts
                if span.kind != "url" or not any(fields.is_on_site(span.value, site) for site in sites)
            ],
            ad.image_hashes,
        )
        account = (ad.account or "").strip()
        if fields.is_account(account):
            identifiers.append(Identifier("account", self.key.digest("account", sites[0] if sites else "", account)))
        return identifiers

    def _tokenise(self, spans: Iterable[Span], image_hashes: Iterable[str] = ()) -> list[Identifier]:
        public: dict[tuple[str, str], bool] = {}
        for span in spans:
            if span.value:
                public[span.kind, span.value] = span.public or public.get((span.kind, span.value), False)
        for written in map(str.strip, image_hashes):
            image = written.lower() if _HEX.fullmatch(written) else written
            if not _NO_IMAGE.fullmatch(image) and image not in _EMPTY_HASHES:
                public["image", image] = False
        return [
            Identifier(cast(IdentifierType, kind), self.key.digest(kind, value), shared)
            for (kind, value), shared in public.items()
        ]

    def _mask_id(self, written: str, contacts: list[Span], country: str, source: str | None) -> str:
        hidden = fields.gives_contact_away(written, contacts, country, source or "")
        return self.key.hidden_id(written) if hidden else written


def _replace(title: str, text: str, spans: list[Span]) -> tuple[MaskedText, MaskedText]:
    """The title and the text, with placeholders for the spans that were found in the two as one."""
    whole = f"{title}\n{text}"
    return replace_spans(whole, spans, 0, len(title)), replace_spans(whole, spans, len(title) + 1)
