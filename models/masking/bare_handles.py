"""Finds account names with no known platform beside them. The canonical form is `:name`, but for a cashtag."""

import re
from collections.abc import Iterator

from adwatch.models.masking.coinages import SURE_NAME, is_coined, is_rare
from adwatch.models.masking.handles import NAME, could_be_name
from adwatch.models.masking.spans import Pattern, Span, signs_in
from adwatch.models.masking.vocabulary import COMMON_WORDS, Clues, Phrases, any_of, listed, one_of, shape_of
from adwatch.models.masking.wordlists import is_given_name, is_ordinary

# A name with another at sign in or after it is a word with signs for its letters: "@ctu@liz@r".
_SIGNED = Pattern(rf"@(?<![\w@]@)(?!\d+(?:[ap]m|(?:h|{one_of('numbers.units')})?\b)){NAME}(?!@)")
_GLUED = Pattern(rf"@(?<=[a-z]{{2}}@){NAME}(?![@.]\w|@)")
_SERVICES = ("viber", "zelle", "chime", "twitch", "threads", "tumblr", "patreon", "social", "socials")
_LABELS = listed("handles.labels")
_ASKING = {
    *_SERVICES,
    *(request for request in listed("handles.requests") if len(request) > 4 and request not in COMMON_WORDS),
}
_LABEL_CLUES = Clues(_LABELS | _ASKING)
_LABELLED = Pattern(rf"""
    \b(?: (?P<label>{any_of(_LABELS)})(?:\ {one_of("handles.links")}\b:?|\ ?[:=-])
        | {any_of(_ASKING)}\ ?: ) \ ?{NAME}""")
# Services with no tokens of their own, and requests that only an account can follow.
_ASKED = Pattern(rf"""
    (?: (?: \b(?: {one_of("phones.whatsapp")} | {any_of(_ASKING | _LABELS)}
                | (?-i:OF|(?<!-)(?<!\b[A-Z]\ )(?<!\b(?!MY|ON|OR)[A-Z]{{2}}\ )LINE)
                | (?<![\dX]\ )(?-i:X)
                | e-?mail | hmu | search(?:\ me|\ us)? )
          | (?:(?<![\w\ -])|(?<=[.!,]\ )|\bmy\ )line | (?<=on)(?:snap(?:chat)?|insta|telegram) )
        (?:\ (?:{one_of("handles.links")}|up|for|everywhere)){{0,3}} [^\w.,\n]{{1,5}}
      | \b(?:snapchat|instagram|telegram|onlyfans) | (?<!\w\ )@\  ) {SURE_NAME} {NAME}""")
_EVERYWHERE = Pattern(rf"""
    (?<![\w.@$-]) {SURE_NAME} {NAME}
    \ (?: everywhere | on\ (?:all|every(?:thing|where)?|both|socials?|whats\ ?app|viber|zelle|twitch|threads) )\b""")
_UNDERSCORED = Pattern(
    r"(?<![\w.$/\#=-]) (?-i: [a-z][a-z\d.]{1,30}+ (?:_{1,2}+[a-z\d]{1,30}+){1,4}+ _?+ ) (?![\w@=]|\.\w)"
)
_FIGURE_IN_WORD = re.compile("0(?<=aaa0)")
_CASHTAG = Pattern(r"\$(?<![\w$]\$)(?P<name>[a-z][a-z\d_]{3,19})\b(?!\$)")
_PAYMENT = Pattern(r"\b(?:cash\ ?(?:app|tag)|chime|deposits?|pay\w*|send|tips?|fees?)\b")
_PLACE_FOLLOWS = Pattern(r"""
    \ (?: of|st|street|ave|avenue|rd|road|square|sq|park|hills?|station|beach|bay|wharf|cbd|city|centre|center|mall
        | hotel | (?<=(?:south|north)\ )\w+ | (?<=(?:east|west)\ )\w+ )\b""")
_FOLLOW = Phrases([*listed("handles.requests", "handles.labels"), "tag", "social", "socials", "everywhere"])


def find_bare_handles(text: str) -> list[Span]:
    """The surer first."""
    spans = [*_signed(text), *_glued(text)] if "@" in text else []
    spans += _labelled(text)
    if "$" in text:
        spans += _cashtags(text)
    return [*spans, *_sure_names(text)]


def _glued(text: str) -> Iterator[Span]:
    """Handles after a word and an at sign with no space: "message@kaylo22". Another word may be a mailbox."""
    for found in _GLUED.re.finditer(text):
        word = re.search(r"(?<![\w.@])[A-Za-z]+\Z", text[max(0, found.start() - 20) : found.start()])
        name = found["name"]
        asked = word and (word[0].lower() in COMMON_WORDS or word[0].lower() in listed("handles.requests"))
        if asked and could_be_name(found) and (is_coined(name) or (is_rare(name) and name.islower())):
            yield Span(*found.span(), "handle", ":" + name.lower())


def _signed(text: str) -> Iterator[Span]:
    """Handles that only an at sign marks."""
    for found in _SIGNED.re.finditer(text):
        name = found["name"]
        # "Studio @Hamilton" names a place as often as an account, and strangers share a place.
        plain = name.isalpha() and (name.istitle() or name.isupper() or is_ordinary(name))
        doubtful = plain and not _FOLLOW.find(text, found.start() - 40, found.start())
        if is_ordinary("a" + name) and re.search(r"[a-z]@[a-z\s]", text[max(0, found.start() - 40) : found.end() + 40]):
            # Where a writer puts the sign for every a, "@hora" is a word.
            continue
        if could_be_name(found) and not (doubtful and _PLACE_FOLLOWS.at(text, found.end())):
            yield Span(*found.span(), "handle", ":" + name.lower(), public=doubtful)


def _labelled(text: str) -> Iterator[Span]:
    """Handles that a word such as "username" marks."""
    for found in _LABELLED.around(text, _LABEL_CLUES.find(text), 0, 60):
        # A door has a handle, and a form's "pseudo" is a stage name.
        sure = (
            not found["label"]
            or "user" in found[0].lower()
            or (found["name"].islower() and not is_given_name(found["name"]))
        )
        if could_be_name(found) and (is_coined(found["name"]) or (sure and is_rare(found["name"]))):
            yield Span(*found.span("name"), "handle", ":" + found["name"].lower())


def _sure_names(text: str) -> Iterator[Span]:
    """Handles with no known platform, which their form and a request mark: "add me velvetq22"."""
    clues = [found.span() for found in _FIGURE_IN_WORD.finditer(shape_of(text))] + signs_in(text, "_")
    if not clues:
        return
    for found in (*_ASKED.around(text, clues, 50, 10), *_EVERYWHERE.around(text, clues, 10, 30)):
        if could_be_name(found):
            yield Span(*found.span("name"), "handle", ":" + found["name"].lower())
    # With no request, it may be a template's field, which would link strangers. Alone, it is an id or a source.
    for found in _UNDERSCORED.around(text, clues, 1, 1) if " " in text and "_" in text else ():
        if any(map(is_rare, re.findall("[a-z]+", found[0]))):
            yield Span(*found.span(), "handle")


def _cashtags(text: str) -> Iterator[Span]:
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
