"""Finds stated ages, and tells whether one puts an advertised person under 18."""

import re
from collections.abc import Iterator

from adwatch.models.masking.age_signs import (
    AGE_ENDS,
    BOUND,
    DEPENDANT,
    ENDS_IN_PERSON,
    GOODS,
    INTRODUCTION,
    NAME_IS,
    NEXT_NUMBER,
    NOT_AN_AGE,
    ONLY,
    PERSON_FOLLOWS,
    PERSONAL,
    SELF,
    SOMEONE_ELSE,
    SUBJECT,
    THINGS,
)
from adwatch.models.masking.digits import NUMBER_WORDS
from adwatch.models.masking.spans import Pattern, Span
from adwatch.models.masking.vocabulary import COMMON_WORDS
from adwatch.models.masking.wordlists import is_given_name, is_ordinary

ADULT = 18
# Below this, a bare "I'm 5" or "Name (2)" is a height, a distance or a count.
YOUNGEST_BARE = 12
# Below this, an age in years that is not the writer's own is a pet's, a thing's or that of a child of the house.
YOUNGEST_IN_YEARS = 10

_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_SPANISH = "|".join(word for word in NUMBER_WORDS if word.startswith(("dieci", "veint", "trece", "catorce", "quince")))
_AGE = rf"""(?<![\d$£€\#]) (?<!\d[.,:]) (?P<age> [1-9]\d? (?!\d|[.,:]\d)
    | \b(?: (?:twenty|thirty|forty|fifty|sixty)(?:[\ -](?:{_UNITS}))?
          | (?:thir|four|fif|six|seven|eigh|nine)teen | twelve | eleven | {_SPANISH} )\b )"""
_YEARS = r"""(?: [\ -]?(?:years?|yrs?\.?|y)[\ -]?(?:old|young|of\ age)
    | \ ?(?:y/o|y\.o\.?|yo|yro|anos(?!\ (?:de|en)\ (?!edad))|anitos)
    | (?P<short>\ ?(?:yrs?|years))(?=\ ?(?:[^\w\ '’-]|\Z|(?-i:[A-Z][a-z]))) ) (?![a-z])"""
# Patterns that run on a whole text open with a test of the first character, which halves their cost.
_WITH_YEARS = Pattern(r"(?=\d|\b[tfsnedcqv])" + _AGE + _YEARS)
_IN_YEARS = re.compile(r"[yYaA](?i:(?<=y)(?:ear|r|[./]o|[ -]?(?:o(?!u)|young))|(?<=a)n(?:it)?os)")
_STATED = Pattern(rf"""
    \b(?=[ishtaej]) (?: (?P<subject>{SELF}){ONLY}\  | (?P<label>aged?|edad)(?:\ is)?\ ?[:=-]?\s{{0,2}}
                     | (?P<turned>(?:just|i)\ turned)\  ) {_AGE}""")
_SHORT_OF_18 = Pattern(rf"""
    (?: (?P<subject>{SELF}|\b(?:i|she|he)(?:'ll|\ will)?){ONLY}\ )?
    \b (?: (?(subject) (?:under|almost|nearly|not\ (?:yet|even|quite))\ | not\ yet\ ) | not\ (?=18\ yet)
         | (?:be|turn|turns|turning)\ (?=18\ (?:soon|next|in\ (?:a|\d|two|three)|tomorrow)) ) (?P<age>18) \b""")
_SELF_BEFORE = Pattern(r"\b(?:my|mi|her|she|he|i'?ve|i\ have)\ \Z")
_SEX = Pattern(rf"(?=\d) (?<![\w/-]) {_AGE} (?: (?-i:F)\b(?![/-]) | \ ?/\ ?[fm]\b | \ female\b )")
_AFTER_NAME = (re.compile(r"\((?P<age>[1-6]\d)\)"), re.compile(r", ?(?P<age>[1-6]\d)(?= ?(?:[,.!|](?!\d)|\n|$))"))
_AFTER_GIVEN_NAME = Pattern(r"""
    \b (?P<name>[a-z]{3,12}) (?P<link> \ is(?:\ only|\ just)?\  | [^\w$£€\#\n.&+]{1,4} )
    (?P<age>[1-6]\d) \b (?![.,:/-]\d)""")
_NAME = Pattern(r"""
    (?: \A|[^\w\ ,'/&)-]|\b(?:i'?m|am|is|it'?s|meet|and) )\ * (?P<name>(?-i:[A-Z][A-Za-z]{1,11}))(?:,|\ -)?\ ? \Z""")


def find_ages_in_years(text: str) -> Iterator[Span]:
    return filter(None, map(_with_years, _WITH_YEARS.around(text, _IN_YEARS, 40)))


def find_stated_ages(text: str) -> Iterator[Span]:
    """Ages as in "I'm 27" and "age: 31"."""
    for found in _STATED.re.finditer(text):
        end = found.end()
        if _years(found) >= YOUNGEST_BARE and not NOT_AN_AGE.at(text, end) and not BOUND.at(text, end):
            own = AGE_ENDS.at(text, end) or PERSON_FOLLOWS.at(text, end) or bool(found["label"])
            yield _age(found, own and _has_own_subject(found))


def _has_own_subject(found: re.Match[str]) -> bool:
    text, start = found.string, found.start()
    if found["subject"] or (found["turned"] or "")[:1] in ("i", "I"):
        return not _is_of_another(text, start, found["subject"] or "I")
    if _SELF_BEFORE.before(text, start):
        return not _near(DEPENDANT, found)
    if found["turned"] and not _starts_clause(text, start) and not is_given_name(text[:start].rsplit(None, 1)[-1]):
        return False
    # Small print states an age limit in the same words.
    before = text[max(0, start - 30) : start]
    named = any(map(is_given_name, re.findall("[A-Za-z]+", before)))
    personal = named or not re.search(r"\w", before) or ":" in found[0] or _near(PERSONAL, found)
    return personal and not _near(GOODS, found) and not _is_of_another(text, start, "")


def find_ages_short_of_18(text: str) -> Iterator[Span]:
    """Ages as in "I'm almost 18" and "turning 18 soon"."""
    for found in _SHORT_OF_18.re.finditer(text):
        start, subject = found.start(), found["subject"] or ""
        own = not _is_of_another(text, start, subject) and (subject or _starts_clause(text, start))
        if own and not NOT_AN_AGE.at(text, found.end("age")) and not _near(DEPENDANT, found):
            yield Span(*found.span("age"), "age", under_18=True)


def find_ages_with_sex(text: str) -> Iterator[Span]:
    """Ages as in "29F" and "29/f". A temperature, a floor and a flat are written so too."""
    for found in _SEX.re.finditer(text):
        start, end = found.span()
        if _years(found) >= YOUNGEST_BARE and not re.search(r"[A-Za-z] $", text[max(0, start - 2) : start]):
            own = not text[max(0, start - 20) : start].strip() or _near(PERSONAL, found)
            ends = AGE_ENDS.at(text, end) or text.startswith((" looking", " seeking"), end)
            if ends or (own and _years(found) >= ADULT):
                yield _age(found, own and not _is_of_another(text, start, ""))


def find_ages_after_names(text: str) -> Iterator[Span]:
    """Ages as in "Sasha (23)" and "Sasha, 23,", whatever the name."""
    for pattern in _AFTER_NAME:
        for found in pattern.finditer(text):
            start = found.start()
            if not text[max(0, start - 2) : start].strip()[-1:].isalpha() or NEXT_NUMBER.match(text, found.end()):
                continue
            named = _NAME.re.search(text, max(0, start - 24), start)
            if named and _is_name(named["name"]):
                yield _after_name(found, named.start("name"), named["name"])
            elif ENDS_IN_PERSON.before(text, start, 14):
                yield _age(found, not _is_of_another(text, start, "") and not _near(DEPENDANT, found))


def find_ages_after_given_names(text: str) -> Iterator[Span]:
    """After a known given name, looser forms count: "Mia 23", "Mia - 23", "Mia is 23"."""
    for found in _AFTER_GIVEN_NAME.re.finditer(text):
        if is_given_name(found["name"]) and _is_name(found["name"]) and not NOT_AN_AGE.at(text, found.end()):
            if AGE_ENDS.at(text, found.end()) and not NEXT_NUMBER.match(text, found.end()):
                yield _after_name(found, found.start(), found["name"])
            elif _years(found) >= ADULT and _starts_clause(text, found.start()):
                yield _age(found, False)


def _after_name(found: re.Match[str], start: int, name: str) -> Span:
    """Places and things are numbered so too: an alert needs an introduction, or a person in the first line."""
    text = found.string
    opens = start < 12 or text.find("\n", 0, 200) + 1 == start
    set_off = text[start + len(name) : found.start("age")] != " "
    personal = (is_given_name(name) and set_off) or _near(PERSONAL, found)
    own = INTRODUCTION.before(text, start, 12) or (opens and personal)
    of_another = _is_of_another(text, start, "") or _near(DEPENDANT, found) or _near(GOODS, found)
    return _age(found, own and not of_another and _years(found) >= YOUNGEST_BARE)


def _near(pattern: Pattern, found: re.Match[str]) -> bool:
    return pattern.re.search(found.string, max(0, found.start() - 60), found.end() + 60) is not None


def _is_name(word: str) -> bool:
    lower = word.lower()
    return not (lower in COMMON_WORDS or lower in THINGS or DEPENDANT.at(word, 0)) and (
        is_given_name(word) or not is_ordinary(word)
    )


def _years(found: re.Match[str]) -> int:
    return sum(int(NUMBER_WORDS.get(word, word)) for word in re.split("[ -]", found["age"].lower()))


def _age(found: re.Match[str], advertised: bool) -> Span:
    return Span(
        *found.span("age"), "age", under_18=advertised and _years(found) < ADULT, years=_years(found) * advertised
    )


def _starts_clause(text: str, start: int) -> bool:
    return not text[max(0, start - 3) : start].rstrip(" ")[-1:].isalnum()


def _is_of_another(text: str, start: int, subject: str) -> bool:
    """Whether the words before an age give it to a rule, a relative, a pet or a thing."""
    if subject.lower().startswith(("i", "tengo")):
        return re.search(r"(?i)\b(if|when|like) $", text[max(0, start - 6) : start]) is not None
    if subject:
        return DEPENDANT.before(text, start, 160) or GOODS.before(text, start, 80)
    return SOMEONE_ELSE.before(text, start) or DEPENDANT.before(text, start, 50)


def _with_years(found: re.Match[str]) -> Span | None:
    """An age such as "24 years old", unless it is a thing's."""
    text, (start, end) = found.string, found.span()
    if subject := SUBJECT.re.search(text, max(0, start - 40), start):
        own = not _is_of_another(text, subject.start(), subject[0])
        return _age(found, own and (_years(found) >= YOUNGEST_IN_YEARS or subject[0][0] in "iI"))
    is_person = PERSON_FOLLOWS.at(text, end)
    if not is_person and (
        DEPENDANT.re.search(text[end : end + 30].partition(".")[0]) or DEPENDANT.before(text, start, 25)
    ):
        return None
    named = NAME_IS.re.search(text, max(0, start - 30), start) or _NAME.re.search(text, max(0, start - 24), start)
    is_named = bool(named and _is_name(named["name"]))
    opens = not re.search(r"\w", text[max(0, start - 30) : start])
    personal = not _near(GOODS, found) and (
        opens or _near(PERSONAL, found) or bool(named and is_given_name(named["name"]))
    )
    if found["short"] and not (personal and (is_named or _starts_clause(text, start))):
        return None
    abbreviated = not re.search("(?i)year|yr|anos", found[0])
    personal |= abbreviated and not _near(GOODS, found) and not _near(DEPENDANT, found)
    stands_alone = (is_named or _starts_clause(text, start)) and (abbreviated or AGE_ENDS.at(text, end))
    described = is_person or ENDS_IN_PERSON.before(text, start, 16)
    # "17 years" alone is as likely a span of time.
    own = described or (stands_alone and personal and not (found["short"] and not is_named))
    someone_else = BOUND.at(text, end) or _is_of_another(text, start, "")
    return _age(found, own and not someone_else and _years(found) >= YOUNGEST_IN_YEARS)
