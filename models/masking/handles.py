"""Finds account names on messengers, social sites and payment apps. The canonical form is `platform:name`."""

import re

from adwatch.models.masking.coinages import SURE_NAME, is_coined, is_rare
from adwatch.models.masking.numbering import without_old_prefix
from adwatch.models.masking.spans import Kind, Pattern, Span, signs_in
from adwatch.models.masking.vocabulary import COMMON_WORDS, Clues, Phrases, any_of, one_of, word_set
from adwatch.models.masking.wordlists import is_given_name, is_ordinary

_SPELLINGS = {
    "instagram": "instagram insta ig 1nsta inst4 instagr4m instgram gram",
    "snapchat": "snapchat snap sc sn4p snp snapp snappy snapchatt snapchats snapcode",
    "telegram": "telegram tele tg telegramm telegrama tellegram t3l3gram t3legram tel3gram telegr4m tgram teleg telly",
    "twitter": "twitter twt",
    "onlyfans": "onlyfans 0nlyfans onlyfanz",
    "fansly": "fansly",
    "tiktok": "tiktok",
    "facebook": "facebook fb feis",
    "wechat": "wechat weixin wx vx",
    "kik": "kik",
    "skype": "skype",
    "discord": "discord",
    "signal": "signal",
    "wickr": "wickr",
    "kakao": "kakao kakaotalk",
    "reddit": "reddit",
    "bluesky": "bluesky bsky",
    "threema": "threema",
    "fetlife": "fetlife",
    "youtube": "youtube",
    "cashapp": "cashapp",
    "venmo": "venmo",
    "paypal": "paypal",
}
PLATFORM_WORDS = {word: platform for platform, words in _SPELLINGS.items() for word in words.split()}
_PLATFORMS = PLATFORM_WORDS | {
    "👻": "snapchat",
    "$nap": "snapchat",
    "$napchat": "snapchat",
    "sn@p": "snapchat",
    "sn@pchat": "snapchat",
    "+v": "wechat",
    "x": "twitter",
    "of": "onlyfans",
    "line": "line",
}
# With a plain word after them, these are more often something else: a phone signal, South Carolina, a snap.
_AMBIGUOUS = word_set(
    "signal sc tele telly snap snappy gram x of line 👻 discord facebook fb twitter paypal reddit youtube"
)
# Ads open a contact line with these, and prose seldom opens a sentence so.
_LEADING = word_set("sc snap ig insta kik tg tele 👻 discord twitter paypal reddit fb")
_OTHER_SERVICES = word_set("whatsapp zelle airbnb viber twitch threads tumblr patreon pinterest linkedin chime")
_HOSTS = {f"{platform}.com": platform for platform in _SPELLINGS} | {
    "t.me": "telegram",
    "telegram.me": "telegram",
    "instagr.am": "instagram",
    "x.com": "twitter",
    "fb.com": "facebook",
    "fb.me": "facebook",
    "m.me": "facebook",
    "kik.me": "kik",
    "cash.app": "cashapp",
    "paypal.me": "paypal",
}
_ACCOUNT_PATH = re.compile(r"/(?:add/|u/|user/|s/)?[@$]?([\w.-]+)")
_SITE_PAGES = word_set(
    "explore home login share help about search profile.php privacy terms intent watch marketplace groups pages"
)
_WHATSAPP = re.compile(r"(?:wa\.me/|whatsapp\.com/send\?(?:.*&)?phone=|t\.me/\+|signal\.me/p/)[+ ]?(\d{8,15})\b")

_TWO_WORDS = ("snap chat", "cash app", "only fans", "tik tok", "we chat")
_INITIALS = ("s/c", "s.c", "i/g", "i.g", "t/g", "t.g")
_SIGNED = ("sn@p", "sn@pchat", "$nap", "$napchat", "+v")
# These are platforms only as written here.
_CAPITALS = ("OF", "X", "LINE", "Line")
# "Line" is too usual a word to start from without its mark.
_SIGNS = ("👻", "OF", "X", *(word + mark for word in _CAPITALS if len(word) > 2 for mark in (":", "@", " @")))
_CLUES = Clues([*PLATFORM_WORDS, *_TWO_WORDS, *_INITIALS, *_SIGNED, "line id", "lineid"])
_NAMES = any_of([*PLATFORM_WORDS, *_TWO_WORDS, *(name.replace(" ", "-") for name in _TWO_WORDS), *_INITIALS, *_SIGNED])
_PLATFORM = rf"""(?P<platform> (?:\b|(?=[$+]))(?: {_NAMES} | line(?=\ ?id\b) | (?-i:{any_of(_CAPITALS)})(?=:|\ ?@\w)
    | (?<=\bmy\ )(?-i:OF|X) ) (?:\b|(?=_\w)) | 👻 )"""
NAME = r"""(?P<name> (?-i:[A-Za-z0-9_]{1,60}+(?:(?:[.-]|\.\.(?=\w\b))[A-Za-z0-9_]{1,60}+){0,20}+)
    (?:\#\d{4}\b)? )"""
_LINK_WORD = rf"(?: {one_of('handles.links')} | (?<=')s | live(?=:) )"
_LINK = rf"(?P<link> \.? (?: [^\w@$\n.;!?]{{0,4}} \b{_LINK_WORD}\b ){{0,3}} (?:\.\.+)? [^\w@$.;!?]{{0,12}} )"
_MENTION = Pattern(rf"{_PLATFORM} | \b(?-i:X|OF)\b")
_AFTER_PLATFORM = Pattern(rf"{_PLATFORM} {_LINK} (?P<sign>[@$]\ ?)? (?={NAME})")
# "Add the snap to see who is where >> mcd_line"
_NEAR_PLATFORM = Pattern(rf"""
    {_PLATFORM} (?= (?:\ me)?[?!]{{0,3}} (?:[^\n.!?@$]|\$\d){{1,70}}?
                    (?<![\w.@$/-]) (?P<sign>@|\$(?!\d))?
                    (?=(?(sign)|(?:[a-z\d.]{{1,30}}_|[a-z]{{4,30}}\d\d))) {NAME} )""")
# "Hit my snap for pics kaylovex": a word that ends the clause.
_LATER = Pattern(r"[^\n.!?,@$]{1,40}? (?P<colon>:)? \  (?P<name>(?-i:[a-z]{6,30})) (?=\ ?(?:[^\w\ '-]|\Z))")
# "I post on twitter, im kaylovex there"
_NAMED_LATER = Pattern(rf"""
    [^@$]{{1,40}}? \b(?:{one_of("handles.called")}
        |(?P<label>{one_of("handles.labels")}|id|name)(?:\ {_LINK_WORD}|\ ?:))\ {NAME}
    (?: (?P<there>\ (?:on\ |over\ )?there\b) | (?=\ ?(?:[^\w\ '-]|\Z)) )""")
_ENDS_IN_PLATFORM = Pattern(rf"{_PLATFORM} {_LINK} [@$]? \Z")
_BEFORE_PLATFORM = Pattern(rf"""
    (?<![\w.@$-]) (?P<sign>[@$])? {NAME}
    (?:(?P<on>\ {one_of("handles.on")}\ )(?:{one_of("words.my")}\ |the\ )?|\ ?\(|\ for[ ]
       |(?P<mine>\ {one_of("handles.is")}\ (?:{one_of("words.my")}|the)\ )|\ ?[<=@👈⬅←-]{{1,3}}\ (?:my\ )?)
    (?:{_PLATFORM} | (?-i:X|OF))\Z""")
_ANOTHER = Pattern(rf"""
    (?: [^\w@$.\n]{{1,3}} (?:{one_of("words.or", "words.and")}|aka|back\ ?up|alt|new|old|is)\b ){{0,3}}
    [^\w@$.\n]{{1,3}} (?P<sign>@)? {SURE_NAME} {NAME}""")
_REQUESTS, _MY, _ON = Phrases.of("handles.requests"), Phrases.of("words.my"), Phrases.of("handles.on")
_SPACE = re.compile(" ")
_LABEL = Pattern(rf"[:=>👉➡→] | \b(?:id|user|name|tag|{one_of('handles.labels')})\b")
_IS_CALLED = Pattern(r"(?:\A|[^\w\ ,]|\b(?:i'?m|am|it'?s|search|under|as))\ *\Z")
_CLAUSE_START = Pattern(r"(?:\A|[^\w\ ,])\ *\Z")
_CLAUSE_END = Pattern(r"\ ?(?:[^\w\ '-]|\Z)")
_CAPITAL_FOLLOWS = Pattern(r"\ (?-i:[A-Z][a-z])")
_MIN_NAME, _MAX_NAME = 3, 40


def account_in_link(host: str, path: str, query: str) -> tuple[Kind, str] | None:
    """The phone number or handle that a link to a messenger or a profile stands for."""
    if number := _WHATSAPP.search(f"{host}{path}?{query}"):
        return "phone", without_old_prefix("+" + number[1])
    platform = _HOSTS.get(re.sub(r"^(m|mobile|account)\.(?=.+\.)", "", host))
    account = _ACCOUNT_PATH.fullmatch(path)
    return ("handle", f"{platform}:{account[1]}") if platform and account and account[1] not in _SITE_PAGES else None


def hosts_accounts(host: str) -> bool:
    return host in _HOSTS


def possible_handles(typed: str) -> list[str]:
    """The canonical forms of a name typed with no platform."""
    name = re.fullmatch(r"[@$]?([\w.-]+)", typed.lower())
    return [f"{platform}:{name[1]}" for platform in ("", "line", *_SPELLINGS)] if name else []


def follows_platform(text: str, position: int) -> bool:
    """Whether what starts here is introduced as an account, as after "IG: @"."""
    return _ENDS_IN_PLATFORM.before(text, position)


def _is_invited(text: str, position: int) -> bool:
    """Whether words such as "my" or "add me on" lead up to the position."""
    on = _ON.ending(text, position, _SPACE)
    asked = _REQUESTS.ending(text, position if on is None else on, _SPACE)
    return asked is not None or _MY.ending(text, position, _SPACE) is not None


def find_handles(text: str) -> list[Span]:
    """Handles with a platform, the surer first."""
    clues = _CLUES.find(text) + signs_in(text, *_SIGNS)
    if not clues:
        return []
    after, before, near, later = [], [], [], []
    for platform in _MENTION.around(text, clues, 2, 6):
        start, end = platform.span()
        if (found := _AFTER_PLATFORM.re.match(text, start)) and _follows_as_name(found):
            after.append(found)
        elif (found := _BEFORE_PLATFORM.re.search(text, max(0, start - _MAX_NAME - 10), end)) and _precedes(found):
            before.append(found)
        elif (found := _NEAR_PLATFORM.re.match(text, start)) and could_be_name(found) and found["sign"] != "$":
            meant = found["platform"].lower() not in _AMBIGUOUS - _LEADING or _is_invited(text, start)
            if meant:
                near.append(found)
        elif span := _later(platform):
            later.append(span)
    spans = list(map(_handle, [*after, *before, *near]))
    return [*spans, *filter(None, (_another(text, span) for span in spans)), *later]


def _later(mention: re.Match[str]) -> Span | None:
    """A rare word that ends a request. It may be just that, so it gives a token only with a colon or "there"."""
    text, written = mention.string, mention[0].lower()
    named = _NAMED_LATER.re.match(text, mention.end())
    if named and mention["platform"] and could_be_name(named) and is_rare(named["name"]):
        name = named["name"].lower()
        sure = named["there"] or is_coined(name) or (named["label"] and "name" not in named["label"].lower()[:4])
        if sure or (named["name"] == name and not is_given_name(name)):
            return Span(*named.span("name"), "handle", f"{_platform(written)}:{name}" if sure else "")
    found = _LATER.re.match(text, mention.end())
    if not (found and mention["platform"] and could_be_name(found) and is_rare(found["name"])):
        return None
    leads = (written in _LEADING or written not in _AMBIGUOUS) and _CLAUSE_START.before(text, mention.start())
    if _is_invited(text, mention.start()) or (leads and (found["colon"] or found[0].startswith(" me "))):
        return Span(*found.span("name"), "handle", f"{_platform(written)}:{found['name']}" if found["colon"] else "")
    return None


def _another(text: str, first: Span) -> Span | None:
    """A second account on the same platform, as in "snap: velvetq22 or velvetq23"."""
    found = _ANOTHER.re.match(text, first.end)
    if not (found and could_be_name(found)):
        return None
    value = f"{first.value.partition(':')[0]}:{found['name'].lower()}"
    return Span(found.start("sign" if found["sign"] else "name"), found.end(), "handle", value)


def _precedes(found: re.Match[str]) -> bool:
    invited = _is_invited(found.string, found.start()) or bool(found["mine"])
    if found["on"] and not invited and len(found["name"]) > 5 and not is_given_name(found["name"]):
        opens = found["name"].islower() or not _CLAUSE_START.before(found.string, found.start())
        invited = opens and _IS_CALLED.before(found.string, found.start())
    return could_be_name(found) and bool(
        found["sign"] or is_coined(found["name"]) or (invited and is_rare(found["name"]))
    )


def _handle(found: re.Match[str]) -> Span:
    written = found["platform"] or re.split("[ (]", found[0])[-1]
    start = found.start("sign" if found["sign"] else "name")
    return Span(start, found.end("name"), "handle", f"{_platform(written)}:{found['name'].lower()}")


def _platform(written: str) -> str:
    return _PLATFORMS[re.sub("[ /.-]", "", written.lower())]


def could_be_name(found: re.Match[str]) -> bool:
    name = found["name"].lower()
    is_word = name in COMMON_WORDS or name in PLATFORM_WORDS or name in _OTHER_SERVICES
    return _MIN_NAME <= len(name) <= _MAX_NAME and not is_word and any(map(str.isalpha, name))


def _follows_as_name(found: re.Match[str]) -> bool:
    name, link, text = found["name"], found["link"].lower(), found.string
    if not could_be_name(found) or (link == "-" and name.replace("-", "").isalpha()):
        return False
    # "GT-LINE" is a car's trim.
    if (
        re.fullmatch(r"\w-", text[max(0, found.start() - 2) : found.start()])
        and found["platform"].lower() in _AMBIGUOUS
    ):
        return False
    # "Tele 43lm6300" is a television.
    if name[0].isdigit() and found["platform"].lower() in _AMBIGUOUS and not (found["sign"] or link.strip()):
        return _is_invited(text, found.start()) or (is_coined(name) and not name[-1].isdigit())
    # "Google, Facebook, HubSpot" is a list.
    if found["sign"] or (is_coined(name) and not ("," in link and name.isalpha())):
        return True
    invited = _is_invited(text, found.start()) or " me" in link
    leads = found["platform"].lower() in _LEADING and _CLAUSE_START.before(text, found.start())
    ambiguous = found["platform"].lower() in _AMBIGUOUS and not leads
    ends_clause = _CLAUSE_END.at(text, found.end("name"))
    if _LABEL.re.search(link):
        if ambiguous and not invited:
            return is_rare(found["name"]) and (name.islower() or (ends_clause and found["platform"] != "Line"))
        return ends_clause or invited or leads or not is_ordinary(name)
    if not is_rare(found["name"]) or link.strip() in ("/", "&", "+", ".") or ")" in link:
        return False
    if "\n" in link or "," in link:
        alone = ends_clause and not is_given_name(name)
        return (invited and (name.islower() or alone)) or ("," not in link and alone and not ambiguous)
    # A word of one's own making is long, or set off from the sentence.
    # With a capital, it may be a person or a place.
    proper = name.istitle() and (
        ambiguous or found["platform"] == "SC" or is_given_name(name) or _CAPITAL_FOLLOWS.at(text, found.end("name"))
    )
    return invited or (not proper and (bool(link.strip()) or (len(name) > (4 if leads else 5) and not ambiguous)))
