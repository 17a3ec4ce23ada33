"""Masks what stands beside an ad's text: its id, address, source, city and account, and an analyst's note."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from adwatch.models.masking.addresses import find_addresses
from adwatch.models.masking.finder import find_contacts
from adwatch.models.masking.key import Key
from adwatch.models.masking.markup import strip_markup
from adwatch.models.masking.numbering import parse_number, plan_of
from adwatch.models.masking.reading import IDEOGRAPH, read
from adwatch.models.masking.spans import Span, places_of
from adwatch.models.masking.text import replace_spans, without_surrogates
from adwatch.models.masking.vocabulary import listed, word_set
from adwatch.models.masking.wordlists import is_given_name

# An id of this form can hold a contact only as bare digits or a bare name, as any serial number may.
_SERIAL = re.compile(r"[a-zA-Z_-]*+\d*+|[a-zA-Z_-]++\d{1,2}[_-]\d{1,7}|[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){2,}")
_CALLED_A_PHONE = re.compile(r"(call|te?xt|tel|phone|cell|mob(ile)?|whatsapp|wa)[\W_]*\Z", re.IGNORECASE)
_DIGITS = re.compile(r"(?<!\d)\d{7,13}(?!\d)")
_SERIAL_WORDS = word_set("""
    id ad ads advert item post posts posting listing listings view detail details classified classifieds record entry
    anuncio anuncios annonce annonces anzeige anzeigen feed row page html index""")
_PAGE_FILE = re.compile(r"\.(html?|php|aspx?)\b", re.IGNORECASE)
# Enough of a phone number's end to tell it from a serial number by chance.
_PHONE_TAIL = 9
_SITE = re.compile(r"(https?://)?[a-z0-9.-]+/?", re.IGNORECASE)
_ADDRESS = re.compile(
    r"(?P<scheme>(?:https?:)?//)?(?:(?(scheme)[^/?#\s]*@|(?!)))?(?P<host>[\w-]+(?:\.[\w-]+)+)(?P<port>:\d{2,5})?"
    r"(?P<rest>[/?#].*)?",
    re.IGNORECASE | re.DOTALL,
)
_DOMAIN = re.compile(r"(?<![^.])[^.]+\.(?:(?:com?|org|net)\.[a-z]{2}|[a-z]+)\Z")
_STEP = re.compile(r"[^/?#&=]+")


def mask_field(value: str, country: str) -> tuple[str, list[Span]]:
    """A short field such as a city without its contacts, and the contacts."""
    plain, _ = strip_markup(without_surrogates(value))
    contacts = find_contacts(plain, country)
    return replace_spans(plain, contacts), contacts


def mask_note(note: str, country: str) -> str:
    """An analyst's words without the contacts in them."""
    note = without_surrogates(note)
    return replace_spans(note, find_contacts(note, country))


def mask_source(source: str, country: str, key: Key) -> str:
    """A site's name or address stays, as the way to the original. With a contact, a digest keeps sources apart."""
    masked, contacts = mask_field(source, country)
    names_a_site = _SITE.fullmatch(source) and not re.search(r"(\d[.-]?){7}", source)
    if not contacts or (names_a_site and all(span.kind == "url" for span in contacts)):
        return source if names_a_site else masked
    return f"{masked}-{key.digest('source', source)[:8]}"


def gives_contact_away(written: str, contacts: Sequence[Span], country: str, source: str = "") -> bool:
    """Whether an id holds a contact, or markup that may hide one. `contacts` are those of its ad."""
    if any(_repeated(written, contacts)):
        return True
    if any(_is_phone_in_slug(number, country, source) for number in _DIGITS.finditer(written)):
        return True
    if _SERIAL.fullmatch(written):
        return False
    plain = unquote(written)
    masked, found = mask_field(plain, country)
    return any(_is_no_serial(span, plain) for span in found) if found else masked != plain


def is_account(written: str) -> bool:
    """Whether an account's name is one poster's, and no stand-in such as "anonymous" or "N/A"."""
    words = re.findall(rf"[^\W_]+|{IDEOGRAPH}", read(written).lower())
    is_nothing = written == "-1" or not "".join(words).strip("0")
    return not (is_nothing or listed("accounts.stand_ins").issuperset(words))


def is_address(written: str) -> bool:
    """Whether an id is the address of a page."""
    found = _ADDRESS.fullmatch(written) if "/" in written else None
    return bool(found and (found["scheme"] or found["host"].rpartition(".")[2].isalpha()))


def site_of(address: str) -> str:
    """The host in an address, or else the site's name, in one spelling."""
    found = _ADDRESS.fullmatch(address.strip())
    return (found["host"] if found else address.strip()).lower().removeprefix("www.")


def is_on_site(link: str, site: str) -> bool:
    """Whether a link's canonical form leads to the site, which is a host or a bare name such as "craigslist"."""
    host = re.split("[/?:]", link, maxsplit=1)[0]
    if "." not in site:
        return site in host.split(".")[-2:-1]
    # A site has a host for each city, and others for its help pages and pictures.
    domain = _DOMAIN.search(site)
    return f".{host}".endswith(f".{domain[0] if domain else site}")


def mask_address(address: str, contacts: Sequence[Span], country: str, ad_id: str = "") -> str:
    """An ad's own address, with a placeholder for each contact in it. The site's number for the ad stays."""
    address = without_surrogates(address.strip())
    parts = _ADDRESS.fullmatch(address)
    head = f"{parts['scheme'] or ''}{parts['host']}{parts['port'] or ''}" if parts else ""
    rest = (parts["rest"] or "") if parts else address
    plain = head + unquote(rest)
    found = [*_repeated(plain, contacts), *_contacts_in_steps(plain, len(head), country, ad_id)]
    if parts:
        # A link to a profile or a chat is itself a contact.
        found += [span for span in find_addresses(plain) if span.kind in ("phone", "handle") and not span.start]
        in_host = find_contacts(parts["host"].replace(".", "/"), country)
        shift = len(parts["scheme"] or "")
        found += [span.moved(shift) for span in in_host if span.kind == "phone" and span.value]
    if not found:
        return head + rest
    spans: list[Span] = []
    for span in sorted(found):
        if spans and span.start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(span.end, spans[-1].end))
        else:
            spans.append(span)
    return replace_spans(plain, spans)


def _contacts_in_steps(address: str, start: int, country: str, ad_id: str) -> Iterator[Span]:
    """The contacts in each step of an address's path and query."""
    for step in _STEP.finditer(address, start):
        if not _SERIAL.fullmatch(step[0]):
            found = find_contacts(step[0], country)
            yield from (span.moved(step.start()) for span in found if _is_no_serial(span, step[0]))
    numbers = list(_DIGITS.finditer(address, start))
    for number in numbers:
        before = address[start : number.start()]
        words = re.findall("[a-z]+", before.lower())
        labelled = not _SERIAL_WORDS.isdisjoint(words) or _PAGE_FILE.match(address, number.end())
        follows_name = before[-1:] in ("-", "_") and words and is_given_name(words[-1])
        is_own_id = number[0] in ad_id or (number is numbers[-1] and labelled and not follows_name)
        if _is_introduced(before) or (not is_own_id and _is_in_service(number[0], country)):
            yield Span(*number.span(), "phone")


def _is_introduced(before: str) -> bool:
    """Whether the digits after these words are said to be a phone number."""
    return _CALLED_A_PHONE.fullmatch("".join(re.findall(r"[a-zA-Z]+[\W_]*\Z", before[-20:]))) is not None


def _is_in_service(digits: str, country: str) -> bool:
    number = parse_number(digits, country)
    return bool(number and (number.assigned or (digits[0] == "0" and plan_of(country).fits(digits))))


def _is_phone_in_slug(number: re.Match[str], country: str, source: str) -> bool:
    """Whether bare digits in an id are a phone number: a serial number stands alone, or by a label or a site's code."""
    written = number.string
    if _is_introduced(written[: number.start()]):
        return True
    words = [word for word in re.findall("[a-z]{3,}", written.lower()) if word not in source.lower()]
    is_slug = _SERIAL_WORDS.isdisjoint(words) and any(len(word) > 3 and word.strip("abcdef") for word in words)
    return (is_slug or any(map(is_given_name, words))) and _is_in_service(number[0], country)


def _is_no_serial(span: Span, text: str) -> bool:
    """Whether a contact is written as no id is. Digits in groups could be either, but for a phone's usual groups."""
    if span.kind != "phone":
        return True
    groups = re.split("[-_]", text[span.start : span.end])
    if not all(group.isascii() and group.isdigit() for group in groups):
        # The letters of a random code read as digits too.
        return bool(span.value) and not re.fullmatch("[0-9a-fA-F_-]+", text[span.start : span.end])
    lengths = list(map(len, groups))
    if span.value.startswith("+1") or re.fullmatch(r"20[12]\d", groups[0]):
        return lengths[-3:] == [3, 3, 4]
    return lengths[-3:] == [3, 3, 4] or (len(groups) > 2 and max(lengths) <= 4 and span.value.startswith("+"))


def _repeated(written: str, contacts: Sequence[Span]) -> Iterator[Span]:
    """Where an id or an address repeats one of its ad's own phone numbers or handles."""
    if not contacts:
        return
    figures = [found.start() for found in re.finditer(r"\d", written)]
    digits, lower = "".join([written[at] for at in figures]), written.lower()
    for contact in contacts:
        # Parsing is slow, and every number's tail holds its last two digits.
        if contact.kind == "phone" and contact.value and contact.value[-2:] in digits:
            number = parse_number(contact.value, "US") if contact.value[0] == "+" else None
            tail = contact.value[1 + len(number.country_code) if number else 0 :][-_PHONE_TAIL:]
            for at in places_of(tail, digits):
                start = figures[at]
                while start and written[start - 1].isdigit():
                    start -= 1
                yield Span(start, figures[at + len(tail) - 1] + 1, "phone")
        elif contact.kind == "handle" and (name := contact.value.partition(":")[2]):
            yield from (Span(at, at + len(name), "handle") for at in places_of(name, lower))
