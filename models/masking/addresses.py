"""Finds e-mail addresses and links. Both are a domain name, with a mailbox before it or a path after it."""

import re
from collections.abc import Iterator
from itertools import takewhile
from urllib.parse import unquote

from adwatch.models.masking.coinages import SURE_NAME, is_rare
from adwatch.models.masking.handles import account_in_link, follows_platform, hosts_accounts
from adwatch.models.masking.mailboxes import HELP_MAILBOXES, MAIL_HOSTS, email_span, find_partial_addresses
from adwatch.models.masking.reading import IDEOGRAPH
from adwatch.models.masking.spans import Clue, Kind, Pattern, Span, passages, signs_in
from adwatch.models.masking.vocabulary import COMMON_WORDS, Clues, is_native, listed, one_of, word_set
from adwatch.models.masking.wordlists import is_given_name, is_ordinary

# Top-level domains, by how easily a missing space makes one: "street.No pets".
SURE_TOP_LEVELS = word_set("com c0m org net edu gov biz xyz xxx")
_LIKELY = word_set("""
    io co uk ca au nz ie de fr nl ru cn jp kr mx br ar za ch se dk fi pl pt cz ro hu gr eu ae sg hk tw th ph vn ua
    tr cc tv ly gg ws ee gl tk gd nu fm ai icu sx pw cx lt lv bg rs sk hr cl pe pk ng ke il kz mt cy lu hk sh ml cf
    onion cu ec uy ve bo py cr gt pa sv hn ni eus ao mz cv sn ci dz tn li md ba mk kh lk np qa""")
_WORDS = word_set("""
    info app club site online vip link shop store blog page bio fans pro dev website top live life me us to in it
    at be is no es im so am la id one fun world space love social agency services studio today chat cam date dating
    escort adult sex sexy spa rentals house homes travel email model vegas nyc london test example
    cloud tech digital art photo photos pics gallery lol wtf best press studio rocks ninja cafe tel mobi name center
    beauty care health massage company business directory network media group zone land party pink red my
    cool luxury girl baby porn webcam show ink buzz click plus events guru cat gal paris berlin wien madrid immo""")
TOP_LEVELS = SURE_TOP_LEVELS | _LIKELY | _WORDS
# These also end a sentence's last word by chance less often than they end a name.
_SELDOM_WORDS = word_set(
    "info app club site online vip link shop store blog page bio fans pro dev website test example"
)
_PRONOUNS = word_set("me us")
# Countries whose domain is a word.
_COUNTRIES = word_set("es it at be")
_MAILBOX_WORDS = listed("addresses.mailboxes") | HELP_MAILBOXES
# The front page, and those that a site shows to all its members alike.
_SITE_PAGES = {""} | word_set(
    "home en start app download login signin signup join register verify verified verification screening safety help"
    " faq support report abuse terms tos privacy legal search watch maps marketplace"
)

_OPEN, _CLOSE = r"[\[({<*~/|:=\"'-]{1,2}\ ?", r"\ ?[\])}>*~/|:=\"'-]{1,2}"
_SURE_DOT, _WEAK_DOT = f"(?:{one_of('addresses.dot')}|d0tt?)", one_of("addresses.weak_dot")
_DOT_WORD = f"(?:{_SURE_DOT}|{_WEAK_DOT})"
_AT, _AT_SIGN = one_of("addresses.at"), one_of("addresses.at_sign")
_DASH, _UNDERSCORE = one_of("addresses.dash"), one_of("addresses.underscore")
_SPELLED_DOT = rf"""\ {{0,2}}{_OPEN}{_DOT_WORD}{_CLOSE}\ {{0,2}} | \ {{0,2}}[\[({{<*]\ ?\.\ ?[\])}}>*]\ {{0,2}}
    | \s{{1,4}}{_SURE_DOT}(?:\s{{1,4}}|(?=(?:com|org|net)\b))
    | \ {_WEAK_DOT}\ (?=(?:com|org|net|fr|ca|ch|be|eu)\b|[\w-]{{1,30}}\ (?:{_WEAK_DOT}\ |{_AT_SIGN}\b|at\ |@))"""
# Between the parts of a mailbox, a weak word is a dot whatever follows.
_MAILBOX_DOT = rf"{_SPELLED_DOT} | \ \.\  | \ {_WEAK_DOT}[ ]"
_DOT = rf"""(?: {_SPELLED_DOT} | \ \.\ ? | \.\s(?=(?-i:com|org|net|COM)\b|(?:me|ly|ee)(?:/\w|\Z))
    | (?:\ ?[,*_]\ ?|\s\.|\.\.+|\ )(?=com\b)
    | (?<=\bwww)\.\ (?=\w) | \ \.(?=\w{{2,8}}(?:\n|\Z))
    | \.\s(?=(?-i:{"|".join(sorted(_LIKELY | _COUNTRIES))})(?:[./,]|\s*\Z|\s*\n))
    | (?<=\bwww)\ (?=\S+[\ .]com\b) | \ ?[•·●⚫⏺∙]\ ?(?=(?-i:com|org|net|COM)\b) | \. )"""
# With no bound on its parts, a long hyphenated word would be read again from each of them.
_LABEL = r"[^\W_]++(?:(?<!\.com)(?<!\.org)(?<!\.net)-++[^\W_]++){0,12}+"
_DOMAIN = Pattern(rf"""
    (?<![^\W_]) (?!(?-i:Website|Site)-) (?P<scheme> h[tx]{{2}}ps?\ ?\[?:\]?\ ?//\ ? (?:[\w.:%-]{{1,64}}@)? )?
    (?P<host> {_LABEL} (?: (?:(?<=www)|(?![\ ,]\ ?[abe-oq-z\d])) {_DOT} {_LABEL} )++
            | (?(scheme){_LABEL}|(?:{"|".join(sorted(MAIL_HOSTS))})\b) )""")
_NEXT_LABEL = Pattern(rf"({_DOT})? ({_LABEL})")
_SLASH = rf"\ ?[\[(](?:{one_of('addresses.slash')}|/)[\])]\ ? | \ {one_of('addresses.slash')}[ ]"
_STEP = r"[\w/?\#=&%+~@.:!$-]"
# A step that a space sets off, unless it is the next address.
_LOOSE_STEP = rf"(?: \ /(?=[a-z]) | (?:\ ?/|(?<=/))\ {SURE_NAME} ) (?=[\w-]++(?![.@]\w))"
_PATH = Pattern(rf"""(?::\d{{2,5}})? (?: (?: {_LOOSE_STEP}|/|\\(?!n)(?=\w)|{_SLASH}|[?\#](?=\w+=)
        |\([\w=,.-]*\)(?=[./?]\w) ) {_STEP}*+ )*+""")
# After a scheme, a link is pasted whole. After spaced dots, its slashes are spaced too.
_PASTED_PATH = Pattern(rf"""
    (?::\d{{2,5}})?
    (?: [/?\#] (?: {_STEP} | [,;*](?!http|www|\d{{3}}\W?\d{{3}})[\w+-] | \([\w=,.%&+-]*\) | \[[\w=,.-]*\] | [|'](?=\w)
                | \{{[\w,:-]*\}}
                | {IDEOGRAPH}++(?=[/?=&.-]|\s|\Z) )*+ )?""")
_SPACED_PATH = Pattern(rf"(?: (?: \ ?/\ ?(?=\d{{0,2}}[a-z][\w-]*+(?![.@]\w))|/|{_SLASH} ) {_STEP}*+ )*+")
_MAILBOX = Pattern(rf"""
    (?:(?<![\w+-])(?!(?:e-?)?mail-)|(?<=mail-))
    (?P<name> [\w+-]++ (?: (?:{_MAILBOX_DOT}|\.|['&](?=\w\w)(?=[\w.&'-]+@)|'(?=\w\w\w)
                              |[%=](?=[\w.]+@)|\ (?:{_UNDERSCORE}|{_DASH})\ )
                           [\w+-]++ )*+ )
    (?: (?P<sure> @@?\s? | \s@ | [©⒜ⓐ] | \ ?\(a\)\ ? | \s{{0,2}}{_OPEN}(?:{_AT}|{_AT_SIGN}|@){_CLOSE}\s{{0,2}}
                | \s{{1,2}}(?:{_AT_SIGN}|@t|at-sign|at-symbol)\s{{1,2}} )
      | \s{{1,4}} (?:{_AT}:?|@|[📧✉🐌]) \s{{1,4}} | (?P<faint> ,\ at\  | [\#*&📧✉💌📩🐌] ) ) \Z""")
# "sky 77 at example dot com"
_WORD_BEFORE = Pattern(r"\b(?P<word>[a-z]{2,20})\ \Z")
_WRITE_TO = Pattern(r"\b(?:e-?mail|write\ to)(?:\ is|\ (?:me|us)\ at)?\W{1,3}\Z")
_MAIL_CUE = Pattern(rf"\b{one_of('addresses.mail_cues')}\b|[📧✉📩💌]")
_ADDRESSEE = Pattern(r"(?:\A|[^\w\ ]|\b(?:to|is|contact|reach|me|at))\ *\Z")
_LINK_CUE = Pattern(rf"\b{one_of('addresses.link_cues')}\b\W{{1,4}}(?:is\ )?\Z")
_DOT_COM_ERA = Pattern(
    r"\W(?:boom|bubble|bust|crash|era|days|exec|compan|start-?up|million|billion|job|work|guy|vet|dev|core)"
)
_GLUED = Pattern(
    rf"""(?<=\w) (?: (?-i:(?:DOT|AT)(?=[a-z]{{2}})) | (?P<dot>{_SURE_DOT})(?=(?:com|org|net)\b) | %40(?=[a-z])
                   | (?P<at>{_AT_SIGN})(?=[a-z]{{2}})
                   | (?P<mark>[_-]) (?: {_SURE_DOT} | {_AT_SIGN}
                                      | at(?=_[a-z.-]{{1,40}}\.(?:com|org|net)|[\w-]{{1,40}}?[_-]dot) )
                     (?P=mark) (?=[a-z]) )"""
)
# Every address has one of these words or signs in it, or a full stop before its top-level domain.
_CLUES = Clues(
    [
        *SURE_TOP_LEVELS,
        "mail",
        "proton",
        "www",
        "http",
        "https",
        "hxxp",
        "hxxps",
        "d0t",
        "d0tt",
        *listed("addresses.weak_dot"),
    ],
    inside_words=MAIL_HOSTS | listed("addresses.dot", "addresses.at_sign"),
)
_AFTER_FULL_STOP = re.compile(r"\.(?:[\])}>*]| (?<= \. )| (?=[a-z]{2}(?:[./,]|\s*\Z|\s*\n)))?([A-Za-z]{2,})(/?)")
# A host in a script that reads as ideographs.
_FOREIGN_HOST = rf"(?=[\w.-]{{0,80}}{IDEOGRAPH})[\w{IDEOGRAPH}-]++(?:\.[\w{IDEOGRAPH}-]++)++"
_FOREIGN = Pattern(rf"""
    (?:https?://|\bwww\.(?={IDEOGRAPH})) (?![a-z\d.-]+\.[a-z]{{2,}}{IDEOGRAPH}) {_FOREIGN_HOST}
    | (?<![\w.+-]) (?P<mailbox>[\w.+-]{{1,64}}@) (?: (?={IDEOGRAPH}){_FOREIGN_HOST}
                                                  | \[?\d{{1,3}}(?:\.\d{{1,3}}){{3}}\]? )""")
# What a line break cuts off an e-mail address.
_CUT_TOP_LEVEL = re.compile(r"(?<=@)([\w-]{1,63})(\.\n|\n\.)([A-Za-z]{2,})(?=\n|\Z|[ .,])")
# How far an address may reach from its clue.
_REACH = 60
_TRACKING = re.compile(r"utm_\w*|\w*clid|igsh(id)?|si|ref|s|source|src|lang|share|(sess(ion)?|s|uu|suu)_?id")
# A parameter that says which page this is, by its name or by a value like a serial number.
_NAMES_PAGE = re.compile(
    r"(\w*id|[vupq]|user\w*|name|profile|phone|ad|post|listing|item|model|code)=.+|.*=.*\d.*\d.*\d.*"
)
_WORD_FOLLOWS = re.compile(r" [\w«\"]")
# Before "at", this many digits are a phone number and no mailbox.
_PHONE_DIGITS = 7
_SCRIPT = re.compile(r"^$|\.(php|aspx?|jsp|cgi|cfm)$")


def find_addresses(text: str) -> list[Span]:
    """E-mail addresses come first, since a mailbox such as `mia.uk` may read as a link."""
    clues = _clues(text)
    if not clues:
        return []
    stretches = passages(text, clues, _REACH, _REACH)
    text = _tidied(text, stretches)
    spans, partial, position = [], list[Span](), 0
    for start, end in stretches:
        position = max(position, start)
        while found := _DOMAIN.re.search(text, position, end):
            position = found.end()
            if span := _read_address(text, found):
                # What was taken for more labels may be the next address.
                position = span.end
                spans.append(span)
        partial += [*_foreign(text, start, end), *find_partial_addresses(text, start, end)]
    emails = [span for span in spans if span.kind == "email"]
    taken = {position for span in emails for position in range(span.start, span.end)}
    partial = [span for span in partial if taken.isdisjoint(range(span.start, span.end))]
    return emails + partial + [span for span in spans if span.kind != "email"]


def _clues(text: str) -> list[Clue]:
    clues = _CLUES.find(text) + signs_in(text, "@")
    for found in _AFTER_FULL_STOP.finditer(text):
        word = found[1].lower()
        if word in TOP_LEVELS and (found[2] or not found[1].istitle()):
            clues.append(found.span())
    return clues


def _tidied(text: str, stretches: list[Clue]) -> str:
    """The text with glued and broken addresses in a spelling of the same length that the patterns know."""
    parts, done = [], 0
    for start, end in stretches:
        parts += [text[done:start], _CUT_TOP_LEVEL.sub(_rejoin, _GLUED.re.sub(_set_apart, text[start:end]))]
        done = end
    return "".join([*parts, text[done:]])


def _set_apart(glued: re.Match[str]) -> str:
    """`miaATexampleDOTcom` and `mia_at_example_dot_com`."""
    if glued["mark"]:
        return f"({glued[0][1:-1]})"
    sign = "." if glued["dot"] or glued[0] == "DOT" else "@"
    return f"({sign})".center(len(glued[0])) if len(glued[0]) > 2 else "@ "


def _rejoin(cut: re.Match[str]) -> str:
    return f"{cut[1]} .{cut[3]}" if cut[3].lower() in TOP_LEVELS else cut[0]


def _foreign(text: str, start: int, end: int) -> Iterator[Span]:
    """Addresses whose host no pattern here can read. `canonical_form` gives their value, from the text as written."""
    for found in _FOREIGN.re.finditer(text, start, end) if IDEOGRAPH in text or "@" in text else ():
        path = None if found["mailbox"] else _PASTED_PATH.re.match(text, found.end())
        last = found.end() + len(path[0].rstrip(".:!?$") if path else "")
        yield Span(found.start(), last, "email" if found["mailbox"] else "url", IDEOGRAPH)


def canonical_form(written: str, kind: Kind) -> str:
    """The value of an address that is pasted whole."""
    if kind == "email":
        return written.lower()
    host, slash, tail = written.split("//", 1)[-1].partition("/")
    return _link(0, 0, host.lower().removeprefix("www."), slash + tail).value


def _names(labels: list[re.Match[str]]) -> list[str]:
    return [label[2].lower().replace("c0m", "com") if len(label[2]) == 3 else label[2].lower() for label in labels]


def _is_top_level(name: str) -> bool:
    return name.isalpha() or name.startswith("xn--")


def _read_address(text: str, found: re.Match[str]) -> Span | None:
    labels = list(_NEXT_LABEL.re.finditer(text, *found.span("host")))
    # The host ends before a word that only what follows made a dot, as in "meeting point London at 5".
    labels[1:] = takewhile(lambda label: label[1], labels[1:])
    names = _names(labels)
    ends = [index for index in range(1, len(labels)) if names[index] in TOP_LEVELS]
    # "example.com.It is" ends at com, and "example.com.au" doesn't.
    sure = [index for index in ends if names[index] not in _WORDS]
    last = (sure or ends or [len(labels) - 1])[-1]
    stated = bool(found["scheme"]) or ("www" in names[:last])
    after_at = text[found.start() - 1 : found.start()] == "@"
    if not (ends or stated or names[0] in MAIL_HOSTS or (after_at and last and _is_top_level(names[last]))):
        return None
    if last + 2 == len(labels) and labels[-1][1] == "." and text.startswith("/", found.end()):
        last += 1
    if not stated and (email := _read_email(text, labels[: last + 1 if ends or after_at else 1])):
        return email
    first = names.index("www") if "www" in names[:last] else 0
    if labels[last][1] == "." and not stated:
        # A plainly written name doesn't reach back over a spaced full stop.
        first = max((index for index in range(1, last) if labels[index][1] == " . "), default=0)
    labels = labels[first : last + 1]
    host = ".".join(names[first : last + 1]).removeprefix("www.")
    spaced = " " in (labels[-1][1] or "") or (hosts_accounts(host) and text.startswith("/ ", labels[-1].end()))
    pattern = _SPACED_PATH if spaced else _PASTED_PATH if found["scheme"] else _PATH
    path = pattern.re.match(text, labels[-1].end())
    tail = path[0].rstrip(".:!?$") if path else ""
    if not (stated or (ends and _is_link(text, labels, tail))):
        return None
    start = found.start() if found["scheme"] else labels[0].start(2)
    return _link(start, labels[-1].end() + len(tail), host, tail)


def _read_email(text: str, labels: list[re.Match[str]]) -> Span | None:
    start = labels[0].start()
    mailbox = _MAILBOX.re.search(text, max(0, start - 100), start)
    if not mailbox or (mailbox["faint"] and text.startswith("@", labels[-1].end())):
        return None
    name = re.sub(_MAILBOX_DOT, ".", mailbox["name"].lower(), flags=re.VERBOSE)
    name = re.sub(f" {_DASH} ", "-", re.sub(f" {_UNDERSCORE} ", "_", name)).lstrip("-")
    domain, first = _names(labels), mailbox.start()
    if domain[-1] not in SURE_TOP_LEVELS and follows_platform(text, start):
        return None
    if not mailbox["sure"] or text[start - 2 : start] == " @":
        # "Photos at example.com" is a link, and "worked at a dot com" is neither.
        spelled = any(label[1] != "." for label in labels[1:])
        cued = _MAIL_CUE.re.search(text, max(0, mailbox.start() - 25), labels[-1].end() + 15)
        person = mailbox["name"].istitle() and is_given_name(name)
        addressed = not person and _ADDRESSEE.before(text, first) and not is_ordinary(name)
        meant = spelled or cued or addressed or domain[0] in MAIL_HOSTS or "@" in mailbox[0]
        if (text.startswith("/", labels[-1].end()) or domain[0] in ("a", "the")) and "@" not in mailbox[0]:
            return None
        if name.isdigit():
            word = _WORD_BEFORE.re.search(text, max(0, first - 22), first)
            if not meant or len(name) >= _PHONE_DIGITS:
                return None
            if word and word["word"].lower() not in COMMON_WORDS and not _MAIL_CUE.at(word["word"], 0):
                first, name = word.start(), word["word"].lower() + name
            elif not cued and len(name) < 5:
                return None
        elif name in COMMON_WORDS and name not in _MAILBOX_WORDS:
            if name in _PRONOUNS or not (domain[0] in MAIL_HOSTS or _WRITE_TO.before(text, first)):
                return None
        elif name.isalpha() and (not meant or (mailbox["faint"] and (is_ordinary(name) or name != mailbox["name"]))):
            return None
        if domain[-1] not in SURE_TOP_LEVELS | _LIKELY and len(domain) > 1 and not spelled and not cued:
            return None
    host = ".".join(domain) if len(domain) > 1 else f"{domain[0]}.com"
    return email_span(first, labels[-1].end(), name, "gmail.com" if host == "g-mail.com" else host)


def _is_link(text: str, labels: list[re.Match[str]], tail: str) -> bool:
    """Whether a name with no scheme and no www is a link, and not two sentences or talk of a "dot com"."""
    name, top, dot = labels[-2][2], labels[-1][2], labels[-1][1]
    start, end = labels[0].start(2), labels[-1].end()
    cued = _LINK_CUE.before(text, start)
    if (
        not tail
        and top.lower() not in SURE_TOP_LEVELS
        and (follows_platform(text, start) or text[start - 1 : start] == "@")
    ):
        return False
    if dot != ".":
        if not dot.strip(" ,."):
            if dot == "," and _WORD_FOLLOWS.match(text, end) and (name.isdigit() or is_ordinary(name)) and not cued:
                return False
            if top.lower() == "com" and is_native(top, text, end):
                # The Portuguese for "with".
                return bool(tail) or (not _WORD_FOLLOWS.match(text, end) and not name.isdigit())
            if not dot.strip(" ,") and dot != ",":
                return (
                    (cued or bool(tail) or len(labels) > 2)
                    and not name.isdigit()
                    and not (_WORD_FOLLOWS.match(text, end) and is_ordinary(name) and not tail)
                )
        if top.lower() not in SURE_TOP_LEVELS and len(labels) == 2 and not tail and dot.strip() == ".":
            # A sentence may be as short as a country's domain.
            return (
                is_rare(name)
                and name.islower()
                and (cued or (dot == " . " and top not in COMMON_WORDS))
                and top.islower()
            )
        if top.lower() in COMMON_WORDS - SURE_TOP_LEVELS and not tail and dot.strip()[0].isalpha():
            # "Cualquier punto de la isla", but "example punto de".
            ends = not _WORD_FOLLOWS.match(text, end) and name.lower() not in COMMON_WORDS
            return (cued and ends) or (is_rare(name) and name.islower() and (ends or cued or top.lower() in _PRONOUNS))
        if len(labels) > 2 or tail or dot.strip()[0] in "[({<*":
            return top.lower() not in _WORDS or top.islower() or dot.strip() != "."
        if name.lower() in COMMON_WORDS or _DOT_COM_ERA.at(text, end):
            return False
        spelled = any(map(str.isalpha, dot))
        if top.lower() in SURE_TOP_LEVELS:
            return spelled or cued or not top.istitle() or top == "Com"
        if spelled and top in _LIKELY | _PRONOUNS and is_rare(name):
            return True
        return top.lower() in _SELDOM_WORDS and (cued or (spelled and not is_ordinary(name)))
    if top.lower() in SURE_TOP_LEVELS:
        new_sentence = top == "Net" or (top in ("Org", "Biz", "Gov") and name in COMMON_WORDS)
        return not new_sentence or len(labels) > 2 or bool(tail) or not name.islower() or (cued and top == "Net")
    if name.isdigit() or top.istitle():
        return len(tail) > 1 and f"{name}.{top}".lower() in ("t.me", "wa.me")
    if len(tail) > 1:
        return top.lower() not in ("in", "am", "no", "to", "at", "is") or name.lower() not in COMMON_WORDS
    if top in _COUNTRIES and not is_ordinary(name) and not is_given_name(name) and len(name) > 3:
        return not text.startswith("'", end)
    if top.lower() in _LIKELY:
        runs_on = is_ordinary(name) and not cued and text[end : end + 2].strip().isalpha()
        return len(labels) > 2 or top == "uk" or (len(name) > 2 and not runs_on)
    if name.lower() in COMMON_WORDS or len(name) < 3:
        return False
    if top in _SELDOM_WORDS and name.islower() and (is_rare(name) or "-" in name) and not is_given_name(name):
        return True
    ends_clause = not text[end : end + 2].strip().isalpha()
    if top in _PRONOUNS and name.islower() and is_rare(name) and (ends_clause or top == "us"):
        return True
    return (cued or ends_clause or len(labels) > 2) if top.lower() in _SELDOM_WORDS else cued and ends_clause


def _link(start: int, end: int, host: str, tail: str) -> Span:
    tail = re.sub(_SLASH + r"|\ ?/\ ?|\\", "/", tail.lower(), flags=re.VERBOSE)
    path, _, query = unquote(tail.partition("#")[0]).partition("?")
    path = re.sub(r"^:(80|443)\b|/(index\.(html?|php))?$", "", path)
    pairs = [pair for pair in query.split("&") if not _TRACKING.fullmatch(pair.partition("=")[0])]
    query = "&".join(sorted(pair for pair in pairs if _SCRIPT.search(path) or _NAMES_PAGE.fullmatch(pair)))
    account = account_in_link(host, path, query)
    if account:
        return Span(start, end, *account)
    return Span(start, end, "url", host + path + (query and f"?{query}"), public=not query and path[1:] in _SITE_PAGES)
