"""Finds e-mail addresses with a part left out: `velvetq22 on gmail`, `gmail: velvetq22`, `velvetq@example`."""

import re
from collections.abc import Iterator

from adwatch.models.masking.coinages import is_coined, is_rare
from adwatch.models.masking.handles import PLATFORM_WORDS
from adwatch.models.masking.spans import Pattern, Span
from adwatch.models.masking.vocabulary import listed, one_of, word_set

MAIL_HOSTS = word_set("gmail yahoo hotmail outlook icloud aol protonmail ymail gmx tutanota googlemail")
_NO_MAILBOX = word_set("none no na noemail nomail null unknown noreply no-reply donotreply")
HELP_MAILBOXES = listed("help_lines.mailboxes")

_HOST = Pattern(rf"""
    (?:\b|(?<=at)) (?P<host> g(?:ee)?[\ -]mail | hot[\ -]mail | proton\ mail | {"|".join(sorted(MAIL_HOSTS))} | proton )
    (?P<top> \ ?(?:{one_of("addresses.dot", "addresses.weak_dot")}|\.|\(\.\))?\ ?com )? \b""")
_NAME = r"(?P<name> [a-z\d_]{1,40}(?:[.-][a-z\d_]{1,40}){0,3}? )"
_BEFORE_HOST = Pattern(rf"""
    (?<![\w.@-]) {_NAME}
    (?P<link> (?P<at>\ ?(?:at|@|{one_of("addresses.at_sign")})\ ?) | \ (?:{one_of("handles.on", "addresses.at")}|de)[ ]
            | [^\w.!?\n]{{1,3}} ) \Z""")
_AFTER_HOST = Pattern(
    rf"(?: \ (?:{one_of('handles.links')}|me\ at|address)\b )* (?P<link>[^\w.!?,\n]{{1,4}}) {_NAME} (?![\w@]|[.-]\w)"
)
_AT_WORD = Pattern(r"@(?P<host>(?-i:[a-z]{4,30}?))(?:[;:/-]?(?P<top>com|org|net))?\b(?![.-]\w)")


def email_span(start: int, end: int, name: str, host: str) -> Span:
    if host in ("gmail.com", "googlemail.com"):
        # Gmail delivers all of these spellings to one mailbox.
        name, host = name.partition("+")[0].replace(".", ""), "gmail.com"
    value = "" if name in _NO_MAILBOX else f"{name}@{host}"
    return Span(start, end, "email", value, public=name in HELP_MAILBOXES)


def find_partial_addresses(text: str, start: int, end: int) -> Iterator[Span]:
    for found in _HOST.re.finditer(text, start, end):
        host = re.sub("^gee|[ -]", lambda part: "g" * part[0].isalpha(), found["host"].lower())
        domain = "proton.me" if host == "proton" else f"{host}.com"
        before, after = _mailbox_before(text, found.start()), _AFTER_HOST.re.match(text, found.end())
        # "Outlook" is a word too.
        sure = bool(found["top"]) or host != "outlook"
        if before and _is_mailbox(before["name"], sure and bool(found["top"] or before["at"])):
            yield email_span(before.start(), found.end(), before["name"].lower(), domain)
        elif after and _is_mailbox(after["name"], sure and bool(after[0].removesuffix(after["name"]).strip())):
            yield email_span(*after.span("name"), after["name"].lower(), domain)
    for found in _AT_WORD.re.finditer(text, start, end):
        before = _mailbox_before(text, found.start() + 1)
        if (
            before
            and before["link"] == "@"
            and text[found.end() : found.end() + 1] != "@"
            and _is_mailbox(before["name"], before["name"].islower())
        ):
            span = email_span(before.start(), found.end(), before["name"].lower(), f"{found['host']}.{found['top']}")
            yield span if found["top"] else span._replace(value="")


def _mailbox_before(text: str, position: int) -> re.Match[str] | None:
    return _BEFORE_HOST.re.search(text, max(0, position - 60), position)


def _is_mailbox(name: str, introduced: bool) -> bool:
    is_service = name.lower() in MAIL_HOSTS or name.lower() in PLATFORM_WORDS
    return not is_service and not name.isdigit() and (is_coined(name) or (introduced and is_rare(name)))
