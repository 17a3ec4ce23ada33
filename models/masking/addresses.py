"""Finds e-mail addresses and links. Both are a domain name, with a mailbox before it or a path after it."""

import re
from urllib.parse import unquote

from adwatch.models.masking.coinages import SURE_NAME, is_rare
from adwatch.models.masking.handles import account_in_link, follows_platform, hosts_accounts
from adwatch.models.masking.mailboxes import HELP_MAILBOXES, MAIL_HOSTS, email_span, find_partial_addresses
from adwatch.models.masking.spans import Pattern, Span
from adwatch.models.masking.vocabulary import COMMON_WORDS, word_set
from adwatch.models.masking.wordlists import is_given_name, is_ordinary

# Top-level domains, by how easily a missing space makes one: "street.No pets".
SURE_TOP_LEVELS = word_set("com c0m org net edu gov biz xyz xxx")
_LIKELY = word_set("""
    io co uk ca au nz ie de fr nl ru cn jp kr mx br ar za ch se dk fi pl pt cz ro hu gr eu ae sg hk tw th ph vn ua
    tr cc tv ly gg ws ee gl tk gd nu fm ai icu sx pw cx lt lv bg rs sk hr cl pe pk ng ke il kz mt cy lu hk sh ml cf
    onion""")
_WORDS = word_set("""
    info app club site online vip link shop store blog page bio fans pro dev website top live life me us to in it
    at be is no es im so am la id one fun world space love social agency services studio today chat cam date dating
    escort adult sex sexy spa rentals house homes travel email model vegas nyc london test example
    cloud tech digital art photo photos pics gallery lol wtf best press studio rocks ninja cafe tel mobi name center
    beauty care health massage company business directory network media group zone land party pink red my
    cool luxury girl baby porn webcam show ink buzz click plus events guru""")
TOP_LEVELS = SURE_TOP_LEVELS | _LIKELY | _WORDS
# These also end a sentence's last word by chance less often than they end a name.
_SELDOM_WORDS = word_set(
    "info app club site online vip link shop store blog page bio fans pro dev website test example"
)
_PRONOUNS = word_set("me us")
_MAILBOX_WORDS = (
    word_set("info contact hello booking bookings office sales admin stay home reservations") | HELP_MAILBOXES
)
# The front page, and those that a site shows to all its members alike.
_SITE_PAGES = {""} | word_set(
    "home en start app download login signin signup join register verify verified verification screening safety help"
    " faq support report abuse terms tos privacy legal search"
)

_OPEN, _CLOSE = r"[\[({<*~/|:=\"'-]{1,2}\ ?", r"\ ?[\])}>*~/|:=\"'-]{1,2}"
_DOT_WORD = "(?:d[o0]tt?|punto|period|point)"
_SPELLED_DOT = rf"""\ {{0,2}}{_OPEN}{_DOT_WORD}{_CLOSE}\ {{0,2}} | \ {{0,2}}[\[({{<*]\ ?\.\ ?[\])}}>*]\ {{0,2}}
    | \s{{1,4}}(?:d[o0]tt?|punto)(?:\s{{1,4}}|(?=(?:com|org|net)\b)) | \ (?:period|point)\ (?=(?:com|org|net)\b)"""
_DOT = rf"""(?: {_SPELLED_DOT} | \ \.\ ? | \.\s(?=(?-i:com|org|net|COM)\b|(?:me|ly|ee)(?:/\w|\Z))
    | (?:\ ?[,*_]\ ?|\s\.|\.\.+|\ )(?=com\b)
    | (?<=\bwww)\ (?=\S+[\ .]com\b) | \ ?[•·●⚫⏺∙]\ ?(?=(?-i:com|org|net|COM)\b) | \. )"""
# With no bound on its parts, a long hyphenated word would be read again from each of them.
_LABEL = r"[^\W_]++(?:(?<!\.com)(?<!\.org)(?<!\.net)-++[^\W_]++){0,12}+"
_DOMAIN = Pattern(rf"""
    (?<![^\W_]) (?!(?-i:Website|Site)-) (?P<scheme> h[tx]{{2}}ps?\ ?\[?:\]?\ ?//\ ? (?:[\w.:%-]{{1,64}}@)? )?
    (?P<host> {_LABEL} (?: (?:(?<=www)|(?![\ ,]\ ?[abe-oq-z\d])) {_DOT} {_LABEL} )++
            | (?(scheme){_LABEL}|(?:{"|".join(sorted(MAIL_HOSTS))})\b) )""")
_NEXT_LABEL = Pattern(rf"({_DOT})? ({_LABEL})")
_SLASH = r"\ ?[\[(](?:slash|/)[\])]\ ? | \ (?:forward\ |back)?slash\ "
_STEP = r"[\w/?\#=&%+~@.:!$-]"
# A step that a space sets off, unless it is the next address.
_LOOSE_STEP = rf"(?: \ /(?=[a-z]) | (?:\ ?/|(?<=/))\ {SURE_NAME} ) (?=[\w-]++(?![.@]\w))"
_PATH = Pattern(rf"(?::\d{{2,5}})? (?: (?: {_LOOSE_STEP}|/|\\(?!n)(?=\w)|{_SLASH}|[?\#](?=\w+=) ) {_STEP}*+ )*+")
# After a scheme, a link is pasted whole. After spaced dots, its slashes are spaced too.
_PASTED_PATH = Pattern(
    rf"(?::\d{{2,5}})? (?: [/?\#] (?: {_STEP} | [,;*](?!http|www|\d{{3}}\W?\d{{3}})[\w+-] | \(\w*\) )*+ )?"
)
_SPACED_PATH = Pattern(rf"(?: (?: \ ?/\ ?(?=\d{{0,2}}[a-z][\w-]*+(?![.@]\w))|/|{_SLASH} ) {_STEP}*+ )*+")
_MAILBOX = Pattern(rf"""
    (?:(?<![\w+-])(?!(?:e-?)?mail-)|(?<=mail-))
    (?P<name> [\w+-]++ (?: (?:{_SPELLED_DOT}|\ \.\ |\.|'(?=\w\w\w)|\ (?:underscore|dash|hyphen)\ ) [\w+-]++ )*+ )
    (?: (?P<sure> @@?\s? | \s@ | [©⒜ⓐ] | \ ?\(a\)\ ? | \s{{0,2}}{_OPEN}(?:at(?:\ sign)?|@|arroba){_CLOSE}\s{{0,2}}
                | \s(?:arroba|@t|at[\ -](?:sign|symbol))\s )
      | \s{{1,4}} (?:att?:?|@|[📧✉🐌]) \s{{1,4}} | (?P<faint> ,\ at\  | [\#*&📧✉💌📩🐌] ) ) \Z""")
# "sky 77 at example dot com"
_WORD_BEFORE = Pattern(r"\b(?P<word>[a-z]{2,20})\ \Z")
_WRITE_TO = Pattern(r"\b(?:e-?mail|write\ to)(?:\ is|\ (?:me|us)\ at)?\W{1,3}\Z")
_MAIL_CUE = Pattern(r"\b(?:e-?mail|mail|write|correo|inbox)\b|[📧✉📩💌]")
_ADDRESSEE = Pattern(r"(?:\A|[^\w\ ]|\b(?:to|is|contact|reach|me|at))\ *\Z")
_LINK_CUE = Pattern(
    r"\b(?:visit|(?:web)?site|web|page|link|url|blog|go\ to|type\ in|check\ out|see|at|on)\b\W{1,4}(?:is\ )?\Z"
)
_DOT_COM_ERA = Pattern(
    r"\W(?:boom|bubble|bust|crash|era|days|exec|compan|start-?up|million|billion|job|work|guy|vet|dev|core)"
)
_GLUED = Pattern(
    r"""(?<=\w) (?: (?-i:(?:DOT|AT)(?=[a-z]{2})) | dot(?=(?:com|org|net)\b) | %40(?=[a-z])
                      | ([_-]) (?: dot | at(?=_[a-z.-]{1,40}\.(?:com|org|net)|[\w-]{1,40}?\1dot) ) \1 (?=[a-z]) )"""
)
_TRACKING = re.compile(r"utm_\w*|\w*clid|igsh(id)?|si|ref|s|source|src|lang|share|(sess(ion)?|s|uu|suu)_?id")
# A parameter that says which page this is, by its name or by a value like a serial number.
_NAMES_PAGE = re.compile(
    r"(\w*id|[vupq]|user\w*|name|profile|phone|ad|post|listing|item|model|code)=.+|.*=.*\d.*\d.*\d.*"
)
# Before "at", this many digits are a phone number and no mailbox.
_PHONE_DIGITS = 7
_SCRIPT = re.compile(r"^$|\.(php|aspx?|jsp|cgi|cfm)$")


def find_addresses(text: str) -> list[Span]:
    """E-mail addresses come first, since a mailbox such as `mia.uk` may read as a link."""
    text = _GLUED.re.sub(_set_apart, text)
    spans, position = [], 0
    while found := _DOMAIN.re.search(text, position):
        position = found.end()
        if span := _read_address(text, found):
            # What was taken for more labels may be the next address.
            position = span.end
            spans.append(span)
    emails = [span for span in spans if span.kind == "email"]
    taken = {position for span in emails for position in range(span.start, span.end)}
    partial = [span for span in find_partial_addresses(text) if taken.isdisjoint(range(span.start, span.end))]
    return emails + partial + [span for span in spans if span.kind != "email"]


def _set_apart(glued: re.Match[str]) -> str:
    """`miaATexampleDOTcom` and `mia_at_example_dot_com` in a spelling of the same length that the patterns know."""
    return {"at": "@ ", "dot": "(.)", "%40": "(@)"}.get(glued[0].lower()) or f"({glued[0][1:-1]})"


def _names(labels: list[re.Match[str]]) -> list[str]:
    return [label[2].lower().replace("c0m", "com") if len(label[2]) == 3 else label[2].lower() for label in labels]


def _read_address(text: str, found: re.Match[str]) -> Span | None:
    labels = list(_NEXT_LABEL.re.finditer(text, *found.span("host")))
    names = _names(labels)
    ends = [index for index in range(1, len(labels)) if names[index] in TOP_LEVELS]
    # "example.com.It is" ends at com, and "example.com.au" doesn't.
    sure = [index for index in ends if names[index] not in _WORDS]
    last = (sure or ends or [len(labels) - 1])[-1]
    stated = bool(found["scheme"]) or ("www" in names[:last])
    after_at = text[found.start() - 1 : found.start()] == "@"
    if not (ends or stated or names[0] in MAIL_HOSTS or (after_at and last and names[last].isalpha())):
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
    if not mailbox:
        return None
    name = re.sub(_SPELLED_DOT + r"|\ \.\ ", ".", mailbox["name"].lower(), flags=re.VERBOSE)
    name = re.sub(" (dash|hyphen) ", "-", name.replace(" underscore ", "_")).lstrip("-")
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
        elif name in COMMON_WORDS - _MAILBOX_WORDS:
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
        if not dot.strip(" ,") and dot != ",":
            # With no sign of a dot, it may be the Portuguese for "with".
            return cued or bool(tail) or len(labels) > 2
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
    if top.lower() in _LIKELY:
        runs_on = is_ordinary(name) and not cued and text[end : end + 2].strip().isalpha()
        return len(labels) > 2 or top == "uk" or (len(name) > 2 and not runs_on)
    if name.lower() in COMMON_WORDS or len(name) < 3:
        return False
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
