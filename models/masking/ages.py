"""Finds stated ages, and tells whether one is an advertised person's.

Where the words could describe a person, the age is hers. It takes a sign of a thing, a limit or a span of time to say
otherwise, and no sign of a thing counts in an ad that offers somebody's company.
"""

import re
from collections.abc import Iterator

from adwatch.models.masking.age_context import (
    ADULT,
    AFTER_LABEL,
    AND,
    FIRST_OF_PAIR,
    MARK_OF_MEASURE,
    MEASURE,
    NEAR,
    NEXT_WORD,
    PASSAGE,
    PHONE_FOLLOWS,
    SAME_CLAUSE,
    SPACE,
    TIGHT,
    TWO_WORDS,
    WORD_BEFORE,
    YOUNGEST_BARE,
    SmallNumber,
    earliest,
    is_own,
    skip_back,
    starts_clause,
)
from adwatch.models.masking.age_signs import LEAD_KEYS, YEARS_KEYS, signs_of
from adwatch.models.masking.birthdays import is_told_afterwards, is_yet_to_be
from adwatch.models.masking.digits import NUMBER_WORDS
from adwatch.models.masking.runs import find_runs
from adwatch.models.masking.spans import Span
from adwatch.models.masking.vocabulary import (
    COMMON_WORDS,
    Clues,
    languages_near,
    letters_of,
    listed,
    shape_of,
)
from adwatch.models.masking.wordlists import is_given_name, is_ordinary

# Below this, an age in years that is not the writer's own is a pet's, a thing's or that of a child of the house.
YOUNGEST_IN_YEARS = 10
_OLDEST_BARE = 69
# In a text's shape: one or two figures that are no part of a price, a time or a decimal. A height may follow a comma.
_FIGURES = re.compile(r"0(?<![0$#].)(?<!0[.,:].)0?(?!0|[.:]0|,(?!0'|0[.,]?00)0)")
_WORDS = Clues(word for word, digits in NUMBER_WORDS.items() if len(digits) == 2 and "10" <= digits < "70")
_UNITS = {unit.encode() for unit in listed("numbers.units")}
_SAYS_MINOR = Clues(listed("ages.is_minor", "ages.minor"))
# The words that may stand right after and right before an age, in any language.
_AFTER = {letters_of(phrase).split()[0] for phrase in listed(*YEARS_KEYS, "ages.sexes")} | {b"f", b"m"}
_AFTER_OPENING = {letters_of(phrase).split()[0] for phrase in listed("ages.afterwards", "ages.soon")}
_AFTER_STEMS = tuple(phrase[:-1].encode() for phrase in listed(*YEARS_KEYS) if phrase.endswith("*"))
_BEFORE = {letters_of(phrase).split()[-1] for phrase in listed(*LEAD_KEYS, "ages.is", "ages.people", "ages.periods")}
_PERSONAL_WORDS = listed("ages.looks", "ages.of")
_NUMBERED = listed("ages.numbered", "phones.numbered", "phones.lists")
_NO_NAMES = COMMON_WORDS | listed("ages.numbered", "ages.relatives", "ages.things", "dates.months", "dates.cues")
_LOOSE = re.compile(r"[^\w.!?]{0,3}")
_NEXT_NUMBER = re.compile(r"(?:, ?| )\d\d+\b(?! ?(?:lb|kg|cm|[A-H]))(?![ .-]?\d)")
_HEIGHT = re.compile(r"[ ,]{1,2}(?:[4-6]'\d|1[.,]?[4-9]\d ?c?m\b)")
_HEIGHT_OR_PHONE = re.compile(f"{_HEIGHT.pattern}|{PHONE_FOLLOWS}")
_SET_OFF = re.compile(r"[,.](?: ?[A-Za-z]|\s*\Z|\n)")
_NUMBER_AND_MARK = re.compile(r"\d\W{1,2}\Z|[:#/-] ?\Z")
_SEX = re.compile(r"F\b(?![/-])| ?/ ?[fmFM]\b")
_NAME_AND = re.compile(rf"\b([A-Z][a-z]+){AND}\Z")
_SECOND = re.compile(rf"{AND}\d\d\b")
# As written to get past a site's filter.
_SPACED_TEEN = re.compile(r"1(?<= 1) [3-7](?![ .,:/-]?\d)")


def find_ages(text: str) -> Iterator[Span]:
    letters = letters_of(text)
    for start, end, years in _numbers(text):
        word = next(iter(letters[end + 1 : end + 12].split()), b"")
        has_unit = word in _AFTER or word.startswith(_AFTER_STEMS)
        if has_unit or (years >= YOUNGEST_BARE and _may_be_bare_age(word, text, start, end, years)):
            yield from _spans(SmallNumber(text, start, end, years))
    for found in _SPACED_TEEN.finditer(text):
        number = SmallNumber(text, *found.span(), int(found[0].replace(" ", "")))
        if number.subject(number.lead):
            yield from _spans(number)
    for start, end in _SAYS_MINOR.find(text):
        yield from _says_minor(text, start, end)


def _may_be_bare_age(next_word: bytes, text: str, start: int, end: int, years: int) -> bool:
    """A quick look, which spares most numbers the reading of their language."""
    if (next_word in _UNITS and text[end : end + 2].strip(" -")[:1].isalpha()) or MARK_OF_MEASURE.match(text, end):
        return False
    if next_word in _AFTER_OPENING and years <= ADULT and starts_clause(text, start):
        return True
    before = letters_of(text)[max(0, start - 15) : start + 1].split()
    return bool(before) and _may_lead(before[-1], text, start, end)


def _may_lead(word: bytes, text: str, start: int, end: int) -> bool:
    """Whether the word before a number may be a subject, a label or a name."""
    if word in _BEFORE or is_given_name(word.decode()) or FIRST_OF_PAIR.search(text, max(0, start - 9), start):
        return True
    if text[max(0, start - 1 - len(word))].isupper() and text[start : start + 2] > str(ADULT):
        return True
    set_off = starts_clause(text, start) and not NEXT_WORD.match(text, end)
    return set_off or word.decode() in _PERSONAL_WORDS or _HEIGHT.match(text, end) is not None


def _numbers(text: str) -> Iterator[tuple[int, int, int]]:
    for found in _FIGURES.finditer(shape_of(text)):
        start, end = found.span()
        if text[start] != "0" and text[start - 1 : start] not in ("£", "€"):
            yield start, end, int(text[start:end])
    done = 0
    for start, end in sorted(_WORDS.find(text)):
        piece = next(find_runs(text, start, end + 12), [None])[0] if start >= done else None
        if piece and piece.start == start and len(piece.digits) == 2:
            done = piece.end
            yield start, piece.end, int(piece.digits)


def _says_minor(text: str, start: int, end: int) -> Iterator[Span]:
    """Statements such as "I'm underage". The last word is masked."""
    for language in languages_near(text, start):
        signs, phrase = signs_of(language), letters_of(text)[start + 1 : end + 1].decode()
        if phrase in {letters_of(one).strip().decode() for one in listed("ages.is_minor", languages=(language,))}:
            subject: int | None = start
        else:
            lead = skip_back(signs.adverbs, text, start)
            subject = earliest(signs.i_am.ending(text, lead, SPACE), signs.she_is.ending(text, lead, SPACE))
        if subject is not None:
            word = NEXT_WORD.match(text, end)
            ends = not word or signs.ends.starting(text, end, SPACE) is not None
            denied = signs.unless.ending(text, subject, SPACE) is not None
            if ends and not denied and not signs.relatives.find(text, subject - NEAR, subject):
                yield Span(text.rfind(" ", 0, end) + 1, end, "age", under_18=True)
            return


def _spans(number: SmallNumber) -> Iterator[Span]:
    if YOUNGEST_BARE < number.years <= ADULT and is_yet_to_be(number):
        yield Span(number.start, number.end, "age", under_18=True, years=number.years - 1)
        return
    own = is_told_afterwards(number) or (_with_unit(number) if number.unit else _bare(number))
    if own is not None:
        yield Span(number.start, number.end, "age", under_18=own and number.years < ADULT, years=number.years * own)


# Each reading below gives True for an advertised person's age, False for another age, and None for no age to mask.


def _with_unit(number: SmallNumber) -> bool | None:
    signs, sure = number.signs, number.unit in (number.signs.years_old, number.signs.abbreviations)
    if not sure and number.after(signs.durations, number.last):
        return None
    subject = number.subject(skip_back(signs.articles, number.text, number.lead, 1))
    if (
        number.after(signs.things, number.last)
        and not number.offers_company
        and not (subject and subject[0] in (signs.i_am, signs.i_have))
    ):
        return None
    if subject:
        if not sure and number.goes_on_as_duration():
            return None
        own = is_own(number, *subject)
        return own and (number.years >= YOUNGEST_IN_YEARS or subject[0] in (signs.i_am, signs.i_have))
    ends = number.ends(number.last, words=False) or number.after(signs.and_, number.last)
    if ends and number.years >= YOUNGEST_BARE and number.before(signs.has_years, number.lead) is not None:
        return not number.is_things(number.lead, selling=True)
    if number.unit is signs.time_spans and not number.ends(number.last, words=False) and not number.capital_follows():
        return None
    own = _labelled(number)
    if own is None:
        own = _described(number)
    is_plain = own is None and number.unit is signs.years and not number.offers_company
    if is_plain and number.goes_on_as_duration() and not number.near(signs.looks, NEAR):
        return None
    if own is None:
        own = _named(number)
    if own is None:
        own = _standing_alone(number)
    if own is None and sure and not number.has_owner():
        own = False
    return own and number.years >= YOUNGEST_IN_YEARS


def _bare(number: SmallNumber) -> bool | None:
    text, signs = number.text, number.signs
    if number.years < YOUNGEST_BARE:
        return None
    if _SEX.match(text, number.end) or number.after(signs.sexes, number.end):
        return _with_sex(number)
    if MEASURE.match(text, number.end) or number.after(signs.counted, number.end, TIGHT) or number.is_bound():
        return None
    if subject := number.subject(number.lead):
        kind = subject[0]
        ends = number.ends(number.end) or number.after(signs.people, number.end, TWO_WORDS) is not None
        if kind is signs.i_am:
            word = NEXT_WORD.match(text, number.end)
            return is_own(number, *subject) if ends or not (word and word[1].endswith("s")) else None
        if kind is signs.she_is:
            return (ends or number.offers_company) and is_own(number, *subject)
        counts_goods = number.near(signs.selling, PASSAGE) and not number.offers_company
        return is_own(number, *subject) if ends and not counts_goods and number.years <= _OLDEST_BARE else None
    own = _labelled(number)
    if (
        own is not None
        or number.years > _OLDEST_BARE
        or (_NEXT_NUMBER.match(text, number.end) and not _HEIGHT.match(text, number.end))
    ):
        return own
    own = _named(number)
    verb = number.before(signs.is_, number.lead)
    if own is None and verb is not None and (person := number.before(signs.people, verb)) is not None:
        return is_own(number, signs.she_is, person) if number.ends(number.end) else None
    return _among_looks(number) if own is None else own


def _among_looks(number: SmallNumber) -> bool | None:
    """A bare number in a person's description: "latina 26", "Tamara, 36, 5'7" and "Educated, 41, tall"."""
    signs, text = number.signs, number.text
    position = skip_back(signs.of, text, number.lead, 1)
    described = earliest(*(number.before(words, position, _LOOSE) for words in (signs.people, signs.looks)))
    set_off, has_height = starts_clause(text, number.start), _HEIGHT.match(text, number.end) is not None
    stands_alone = set_off and _SET_OFF.match(text, number.end) is not None
    # A price or a time is a round number more often than an age is.
    is_round = number.years % 5 == 0 and number.years not in (25, 35)
    if has_height:
        meant = set_off or described is not None or number.years >= ADULT
    elif described is not None:
        ends = number.ends(number.end)
        is_aside = text[max(0, number.start - 2) : number.start].strip()[-1:] in (",", "(")
        meant = (is_aside and number.ends(number.end, words=False)) or (ends and number.offers_company)
        meant |= number.years >= ADULT and (ends or not is_round)
    elif stands_alone and not is_round and not _NUMBER_AND_MARK.search(text, max(0, number.start - 4), number.start):
        word = WORD_BEFORE.search(text, max(0, number.start - 20), number.start)
        looks_follow = number.after(signs.looks, number.end, _LOOSE) is not None
        under_name = word and "\n" in word[2] and is_given_name(word[1]) and word[1].lower() not in _NO_NAMES
        adult = ADULT < number.years < 60 and (number.offers_company or number.near(signs.personal, NEAR))
        meant = bool(looks_follow or under_name or (adult and not (word and word[1].lower() in _NUMBERED)))
    else:
        # "Only 17" is a price too.
        is_clause = number.lead < number.start and starts_clause(text, number.lead) and number.ends(number.end)
        meant = is_clause and (number.offers_company or len(text.strip()) < number.end - number.lead + 3)
    start = number.start if described is None else described
    if not meant or number.is_ruled(start, mine=False) or number.is_relatives(start, 50):
        return None
    return not number.is_things(start, selling=not has_height)


def _labelled(number: SmallNumber) -> bool | None:
    """Ages as in "age: 31" and "just turned 24". Small print states a limit in the same words."""
    signs, text = number.signs, number.text
    start = earliest(number.before(signs.labels, number.lead, AFTER_LABEL), number.before(signs.turned, number.start))
    if start is None:
        return None
    if number.before(signs.things, start) is not None or number.is_bound():
        return False
    if number.before(signs.my, start) is not None:
        return not number.is_relatives(start, NEAR)
    before = text[max(0, start - 30) : start]
    named = any(map(is_given_name, re.findall("[A-Za-z]+", before)))
    is_field = ":" in text[start : number.start] or not re.search(r"\w", before.rpartition("\n")[2])
    if not (named or is_field or number.near(signs.personal, NEAR)):
        return number.years >= ADULT and not number.is_ruled(start)
    return not (number.is_ruled(start) or number.is_relatives(start, 50) or number.is_things(start, selling=not named))


def _described(number: SmallNumber) -> bool | None:
    """Ages as in "19 year old student" and "chica de 24 años"."""
    signs = number.signs
    link = number.before(signs.of, number.lead)
    gap = _LOOSE if link is None else TWO_WORDS
    position = number.lead if link is None else link
    child = number.before(signs.children, position, gap)
    person = number.before(signs.people, position, gap)
    follows = number.after(signs.people, number.last, TWO_WORDS) or number.after(signs.children, number.last, TWO_WORDS)
    start = earliest(person, child, number.lead if follows and number.unit else None)
    if start is None:
        return None
    goes_on = NEXT_WORD.match(number.text, number.last) and not number.ends(number.last)
    if goes_on and number.before(signs.with_, number.lead) is not None and not number.offers_company:
        return None
    if link is None and not follows and number.tells_of_work() and not number.offers_company:
        return None
    if number.is_ruled(start, mine=person is None and not follows) or number.is_relatives(start, 50):
        return False
    if number.offers_company:
        return True
    if number.is_bound() or (follows and number.after(signs.things, follows, _LOOSE)):
        return False
    if number.before(signs.things, start, SAME_CLAUSE) is not None or _sells_something(number, start):
        return False
    signs_of_things = number.near(signs.things, PASSAGE) + number.specifications
    if person is not None or child is None:
        return number.specifications < 2 + number.near(signs.looks, PASSAGE)
    return not signs_of_things and not _follows_goods(number, child)


def _follows_goods(number: SmallNumber, child: int) -> bool:
    """Whether a word for a child gives the size of the word before it, as in "pijama de niña"."""
    signs, text = number.signs, number.text
    position = skip_back(signs.of, text, child, 1)
    word = WORD_BEFORE.search(text, max(0, position - 20), position)
    if not word or word[2] != " " or word[1].lower() in COMMON_WORDS or is_given_name(word[1]):
        return False
    return earliest(number.before(signs.personal, position), number.before(signs.selling, position)) is None


def _sells_something(number: SmallNumber, start: int) -> bool:
    """Whether the words between "selling" and a word for a person name the goods, as in "vendo patines niña"."""
    sale = number.before(number.signs.selling, start, SAME_CLAUSE)
    if sale is None:
        return False
    between = letters_of(number.text)[sale + 1 : start + 1].decode().split()[1:]
    return any(word not in COMMON_WORDS and not number.signs.personal.find(word) for word in between)


def _named(number: SmallNumber) -> bool | None:
    """Ages as in "Sasha (23)" and "Je suis Léa, 24 ans". Places and things are numbered so too."""
    signs, text = number.signs, number.text
    verb = earliest(
        number.before(signs.is_, number.lead),
        number.before(signs.and_, number.lead),
        number.before(signs.of, number.lead),
    )
    position = number.lead if verb is None else verb
    word = WORD_BEFORE.search(text, max(0, position - 20), position)
    if not word or (not number.unit and ("\n" in word[2] or not word[2])):
        return None
    name, start = word[1], word.start()
    if not number.unit and number.before(signs.streets, start) is not None and not number.offers_company:
        return None
    introduced = number.before(signs.introductions, start, AFTER_LABEL) is not None
    may_be_name = name.lower() not in _NO_NAMES and not signs.things.find(text, start, start + len(name))
    coined = may_be_name and name[0].isupper() and not is_ordinary(name)
    is_second = name.istitle() and _is_second_of_two(number, start)
    given = may_be_name and (is_given_name(name) or is_second)
    opens_clause = starts_clause(text, start) or number.before(signs.and_, start) is not None
    if number.unit:
        has_years = number.before(signs.with_, number.lead) is not None
        if not (introduced or given or (coined and opens_clause and not has_years)):
            return None
    elif given:
        if not (number.ends(number.end) or number.after(signs.personal, number.end) or _HEIGHT.match(text, number.end)):
            return True if number.years >= ADULT and (introduced or opens_clause or number.offers_company) else None
    elif number.years > ADULT and word[2] == " " and (introduced or (coined and opens_clause)):
        # Goods are named and numbered so too.
        personal = number.offers_company or number.near(signs.personal, NEAR)
        return True if personal and name[0].isupper() and number.years % 10 and not number.is_things(start) else None
    elif not (
        coined
        and (introduced or opens_clause)
        and word[2].strip() in (",", "(")
        and number.ends(number.end, words=False)
    ):
        return None
    if number.is_ruled(start) or number.is_relatives(start, 50) or number.is_bound():
        return False
    if introduced and number.subject(start):
        return True
    if number.is_things(start, selling=not (given or introduced)):
        return False
    if introduced or number.offers_company or (number.unit and number.unit is not signs.time_spans):
        return True
    set_off = word[2] != " " or verb is not None or bool(number.unit or _HEIGHT_OR_PHONE.match(text, number.end))
    set_off |= is_second
    opens = (start < 12 and not re.search(r"\d", text[:start])) or text.find("\n", 0, 200) + 1 == start
    personal = (given and set_off) or bool(number.near(signs.personal, NEAR))
    if number.years >= ADULT:
        return given or personal or opens
    return personal and opens


def _is_second_of_two(number: SmallNumber, start: int) -> bool:
    """Whether a word is the second of two names with two numbers, as in "Mia and Ysolde, 24 and 26"."""
    text = number.text
    is_pair = FIRST_OF_PAIR.search(text, max(0, number.start - 9), number.start) or _SECOND.match(text, number.end)
    first = _NAME_AND.search(text, max(0, start - 24), start) if is_pair else None
    return bool(first and is_given_name(first[1]) and first[1].lower() not in _NO_NAMES)


def _standing_alone(number: SmallNumber) -> bool | None:
    """An age in years that is a clause by itself."""
    signs, text = number.signs, number.text
    short = number.unit is signs.abbreviations
    if number.has_owner():
        return False if short else None
    if number.unit is signs.time_spans:
        # "17 years" alone is as likely a span of time.
        personal = number.offers_company or (number.years >= ADULT and number.near(signs.personal, NEAR))
        return True if personal and starts_clause(text, number.lead) and not number.is_ruled(number.lead) else None
    limit = number.is_ruled(number.lead) or number.is_bound() or number.is_relatives(number.lead, 50)
    if limit:
        return False if number.unit is not signs.years else None
    if number.offers_company and (number.years >= ADULT or number.before(signs.of, number.lead) is None):
        return True
    if number.is_things(number.lead, selling=True):
        return None
    personal = number.near(signs.personal, NEAR)
    if short:
        return True
    if not (starts_clause(text, number.lead) or number.before(signs.personal, number.lead) is not None):
        return True if number.years >= ADULT and (personal or number.ends(number.last, words=False)) else None
    opens = not re.search(r"\w", text[max(0, number.lead - 30) : number.lead])
    ends = number.ends(number.last) or number.after(signs.personal, number.last) is not None
    return True if ends and (opens or personal) else None


def _with_sex(number: SmallNumber) -> bool | None:
    """Ages as in "29F" and "29/f". A temperature, a floor and a flat are written so too."""
    text, start = number.text, number.start
    if re.search(r"[\w/-]\Z|[A-Za-z] \Z", text[max(0, start - 2) : start]) and not number.subject(number.lead):
        return None
    sex = _SEX.match(text, number.end)
    own = not text[max(0, start - 20) : start].strip() or bool(number.near(number.signs.personal, NEAR))
    if number.ends(sex.end() if sex else number.after(number.signs.sexes, number.end) or 0) or (
        own and number.years >= ADULT
    ):
        return own and not number.is_ruled(start) and not number.is_relatives(start, 50)
    return None
