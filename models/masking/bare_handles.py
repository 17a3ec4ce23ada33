"""Finds account names with no known platform beside them. The canonical form is `:name`, but for a cashtag."""

import re
from collections.abc import Iterator

from adwatch.models.masking.coinages import SURE_NAME, is_coined, is_rare
from adwatch.models.masking.handles import NAME, could_be_name
from adwatch.models.masking.spans import Pattern, Span
from adwatch.models.masking.wordlists import is_given_name, is_ordinary

_SIGNED = Pattern(rf"@(?<![\w@]@)(?!\d+(?:[ap]m|\b)){NAME}")
_LABELLED = Pattern(rf"""
    \b(?: (?:handle|username|user\ name|screen\ ?name)(?:\ is|\ ?[:=-])
        | (?P<asked>twitch|viber|zelle|socials|(?:add|dm|follow)\ me)\ ?: ) \ ?{NAME}""")
# Services with no tokens of their own, and requests that only an account can follow.
_ASKED = Pattern(rf"""
    (?: (?: \b(?: whats\ ?app|viber|zelle|chime|twitch|threads|tumblr|patreon|socials?
                | (?-i:OF|LINE)|(?<![\dX]\ )(?-i:X)|e-?mail
                | (?:add|dm|follow|find|message|msg|search)\ (?:me|us)|hmu|search )
          | (?:(?<![\w\ ])|\bmy\ )line | (?<=on)(?:snap(?:chat)?|insta|telegram) )
        (?:\ (?:is|at|as|id|under|up|for|everywhere)){{0,3}} [^\w.,\n]{{1,5}}
      | \b(?:snapchat|instagram|telegram|onlyfans) | (?<!\w\ )@\  ) {SURE_NAME} {NAME}""")
_EVERYWHERE = Pattern(rf"""
    (?<![\w.@$-]) {SURE_NAME} {NAME}
    \ (?: everywhere | on\ (?:all|every(?:thing|where)?|both|socials?|whats\ ?app|viber|zelle|twitch|threads) )\b""")
_UNDERSCORED = Pattern(
    r"(?<![\w.$/\#=-]) (?-i: [a-z][a-z\d.]{1,30}+ (?:_{1,2}+[a-z\d]{1,30}+){1,4}+ _?+ ) (?![\w@=]|\.\w)"
)
_IN_SURE_NAME = re.compile(r"[_\d](?:(?<=[a-zA-Z]{3}\d)|(?<=[a-zA-Z]{2}_)|(?<=_)[a-zA-Z]{2})")
_CASHTAG = Pattern(r"\$(?<![\w$]\$)(?P<name>[a-z][a-z\d_]{3,19})\b(?!\$)")
_PAYMENT = Pattern(r"\b(?:cash\ ?(?:app|tag)|chime|deposits?|pay\w*|send|tips?|fees?)\b")
_PLACE_FOLLOWS = Pattern(r"""
    \ (?: of|st|street|ave|avenue|rd|road|square|sq|park|hills?|station|beach|bay|wharf|cbd|city|centre|center|mall
        | hotel | (?<=(?:south|north)\ )\w+ | (?<=(?:east|west)\ )\w+ )\b""")
_FOLLOW = Pattern(r"\b(?:follow|add|dm|find|tag|socials?|handle|everywhere|message)\b")


def find_signed_handles(text: str) -> Iterator[Span]:
    """Handles that only an at sign marks."""
    for found in _SIGNED.re.finditer(text):
        name = found["name"]
        # "Studio @Hamilton" names a place as often as an account, and strangers share a place.
        plain = name.isalpha() and (name.istitle() or name.isupper() or is_ordinary(name))
        doubtful = plain and not _FOLLOW.before(text, found.start())
        if could_be_name(found) and not (doubtful and _PLACE_FOLLOWS.at(text, found.end())):
            yield Span(*found.span(), "handle", ":" + name.lower(), public=doubtful)


def find_labelled_handles(text: str) -> Iterator[Span]:
    """Handles that a word such as "username" marks."""
    for found in _LABELLED.re.finditer(text):
        sure = found["asked"] or "user" in found[0].lower()
        if could_be_name(found) and (is_coined(found["name"]) or (sure and is_rare(found["name"]))):
            yield Span(*found.span("name"), "handle", ":" + found["name"].lower())


def find_sure_names(text: str) -> Iterator[Span]:
    """Handles with no known platform, which their form and a request mark: "add me velvetq22"."""
    for found in (*_ASKED.around(text, _IN_SURE_NAME), *_EVERYWHERE.around(text, _IN_SURE_NAME)):
        if could_be_name(found):
            yield Span(*found.span("name"), "handle", ":" + found["name"].lower())
    # With no request, it may be a template's field, which would link strangers. Alone, it is an id or a source.
    for found in _UNDERSCORED.re.finditer(text) if " " in text and "_" in text else ():
        if any(map(is_rare, re.findall("[a-z]+", found[0]))):
            yield Span(*found.span(), "handle")


def find_cashtags(text: str) -> Iterator[Span]:
    """Cash App names. The dollar in "$pecials", "$asha" and "$Cash" marks none."""
    for found in _CASHTAG.re.finditer(text):
        word = found["name"].rstrip("0123456789")
        is_word = is_ordinary(word) or is_ordinary("s" + word) or is_given_name("s" + word)
        # No word starts with an s and one of these letters.
        is_own = (
            re.match("[A-Z][a-z]|[bdfgjrvxz]", word)
            or word != found["name"]
            or _PAYMENT.before(text, found.start(), 50)
        )
        if len(word) > 3 and is_own and not is_word:
            yield Span(*found.span(), "handle", "cashapp:" + found["name"].lower())
