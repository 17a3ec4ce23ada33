"""Finds stated ages, and tells whether one is an advertised person's.

Where the words could describe a person, the age is hers. It takes a sign of a thing, a limit or a span of time to say
otherwise, and no sign of a thing counts in an ad that offers somebody's company.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from adwatch.models.masking.age_signs import SUBJECT_KEYS, YEARS_KEYS, Signs, signs_of
from adwatch.models.masking.digits import NUMBER_WORDS
from adwatch.models.masking.runs import find_runs
from adwatch.models.masking.spans import Regex, Span
from adwatch.models.masking.vocabulary import (
    COMMON_WORDS,
    Phrases,
    is_native,
    languages_near,
    letters_of,
    listed,
    shape_of,
)
from adwatch.models.masking.wordlists import is_given_name, is_ordinary

ADULT = 18
# Below this, a bare "I'm 5" or "Name (2)" is a height, a distance or a count.
YOUNGEST_BARE = 12
# Below this, an age in years that is not the writer's own is a pet's, a thing's or that of a child of the house.
YOUNGEST_IN_YEARS = 10
_OLDEST_BARE = 69
# How far a sign of a person or of a thing reaches, and how far a sign that the ad offers company does.
_NEAR, _PASSAGE, _AD = 60, 160, 600

# In a text's shape: one or two figures that are no part of a price, a time or a decimal. A height may follow a comma.
_FIGURES = re.compile(r"0(?<![0$#].)(?<!0[.,:].)0?(?!0|[.:]0|,(?!0'|0[.,]?00)0)")
_WORDS = Phrases(word for word, digits in NUMBER_WORDS.items() if len(digits) == 2 and "10" <= digits < "70")
_UNITS = Phrases.of("numbers.units")
_SAYS_MINOR = Phrases(listed("ages.is_minor", "ages.minor"))
# The words that may stand right after and right before an age, in any language.
_AFTER = {letters_of(phrase).split()[0] for phrase in listed(*YEARS_KEYS, "ages.sexes")} | {b"f", b"m"}
_AFTER_STEMS = tuple(phrase[:-1].encode() for phrase in listed(*YEARS_KEYS) if phrase.endswith("*"))
_LEADS = (*SUBJECT_KEYS, "ages.labels", "ages.turned", "ages.adverbs", "ages.is", "ages.people")
_BEFORE = {letters_of(phrase).split()[-1] for phrase in listed(*_LEADS)}
_NO_NAMES = COMMON_WORDS | listed("ages.numbered", "ages.relatives", "ages.things", "dates.months", "dates.cues")

_SPACE = re.compile(" {1,2}")
_TIGHT = re.compile("[ -]?")
_LOOSE = re.compile(r"[^\w.!?]{0,3}")
_AFTER_LABEL = re.compile(r" ?[:=-]?\s{0,2}")
_SAME_CLAUSE = re.compile(r"\.?[^.!?\n,;:]{0,24}")
_SAME_SENTENCE = re.compile(r"[^.!?\n]{0,50}")
_TWO_WORDS = re.compile(r" (?:[A-Za-z]+ ){0,2}")
_NEXT_WORD = re.compile(r"[ ']([A-Za-z]+)")
_MEASURE = re.compile(r""" ?(?:['"%+$£€°]|/(?:\d|[hndw]|mo)|- ?\d|x ?\d)|[a-z]{1,3}\b""")
_BOUND = re.compile(r" ?\+|s\b|-\d")
_CLAUSE_END = re.compile(r""" ?(?:[^\w '"%+/$£€°-]|/ ?[A-Z]|\Z|- )""")
_NEXT_NUMBER = re.compile(r"(?:, ?| )\d\d+\b(?! ?(?:lb|kg|cm|[A-H]))(?![ .-]?\d)")
_SEX = re.compile(r"F\b(?![/-])| ?/ ?[fmFM]\b")
_WORD_BEFORE = re.compile(r"(?<![A-Za-z])([A-Za-z]{2,14})([^\w$£€#.&+]{0,4})\Z")
_NUMBER_BEFORE = re.compile(r"(?<!\d)\d\d? ?\Z")


def find_ages(text: str) -> Iterator[Span]:
    letters = letters_of(text)
    for start, end, years in _numbers(text):
        before, after = letters[max(0, start - 15) : start + 1].split(), letters[end + 1 : end + 12].split()
        has_unit = bool(after) and (after[0] in _AFTER or after[0].startswith(_AFTER_STEMS))
        is_bare = years >= YOUNGEST_BARE and before and _may_lead(before[-1], text, start, years)
        if has_unit or (is_bare and _UNITS.starting(text, end, _TIGHT) is None):
            yield from _Stated(text, start, end, years).spans()
    for start, end in _SAYS_MINOR.find(text):
        yield from _says_minor(text, start, end)


def _may_lead(word: bytes, text: str, start: int, years: int) -> bool:
    """Whether the word before a number may be a subject, a label or a name."""
    if word in _BEFORE or years == ADULT or is_given_name(word.decode()):
        return True
    return text[max(0, start - 2) : start].strip()[-1:] in (",", "(") or text.endswith(" - ", 0, start)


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
            lead = _skip(signs.adverbs, text, start)
            subject = _first(signs.i_am.ending(text, lead, _SPACE), signs.she_is.ending(text, lead, _SPACE))
        if subject is not None:
            word = _NEXT_WORD.match(text, end)
            ends = not word or signs.ends.starting(text, end, _SPACE) is not None
            denied = signs.unless.ending(text, subject, _SPACE) is not None
            if ends and not denied and not signs.relatives.find(text, subject - _NEAR, subject):
                yield Span(text.rfind(" ", 0, end) + 1, end, "age", under_18=True)
            return


def _first(*positions: int | None) -> int | None:
    return min([position for position in positions if position is not None], default=None)


def _skip(phrases: Phrases, text: str, position: int, most: int = 3) -> int:
    """The position before any of the phrases that lead up to it."""
    for _ in range(most):
        start = phrases.ending(text, position, _SPACE)
        if start is None:
            break
        position = start
    return position


class _Stated:
    """A number of one or two digits, in the language of the words beside it."""

    def __init__(self, text: str, start: int, end: int, years: int) -> None:
        self.text, self.start, self.end, self.years = text, start, end, years
        self.signs = signs = self._language()
        units = {
            kind: self._after(kind, end, _TIGHT)
            for kind in (signs.years_old, signs.abbreviations, signs.years, signs.time_spans)
        }
        self.unit = max(units, key=lambda kind: units[kind] or 0) if any(units.values()) else None
        if self.unit is signs.abbreviations and self._is_word_of_its_own():
            self.unit = None
        # Where the age ends with its unit, and where it starts with words such as "only".
        self.last = (units[self.unit] if self.unit else None) or end
        self.lead = _skip(signs.adverbs, text, self._start_of_pair())

    def _language(self) -> Signs:
        ranked = [signs_of(language) for language in languages_near(self.text, self.start)]
        for signs in ranked:
            after, before = signs.form
            if self._after(after, self.end, _TIGHT):
                return signs
        for signs in ranked:
            after, before = signs.form
            if self._before(before, self.start, _AFTER_LABEL) is not None:
                return signs
        return ranked[0]

    def _after(self, phrases: Phrases, position: int, gap: Regex = _SPACE) -> int | None:
        return phrases.starting(self.text, position, gap)

    def _before(self, phrases: Phrases, position: int, gap: Regex = _SPACE) -> int | None:
        return phrases.ending(self.text, position, gap)

    def _near(self, phrases: Phrases, reach: int) -> int:
        return len(phrases.find(self.text, self.start - reach, self.last + reach))

    def _is_word_of_its_own(self) -> bool:
        """Whether "yo" is the Spanish for "I", and opens the next clause."""
        word = _NEXT_WORD.match(self.text, self.end)
        return bool(word and _NEXT_WORD.match(self.text, word.end()) and is_native(word[1], self.text, self.start))

    def _start_of_pair(self) -> int:
        """In "16 and 17 years old", the words before the first number tell of both."""
        joiner = self._before(self.signs.and_, self.start)
        number = _NUMBER_BEFORE.search(self.text, max(0, joiner - 4), joiner) if joiner else None
        return number.start() if number else self.start

    def spans(self) -> Iterator[Span]:
        if self.years == ADULT and self._is_short_of_18():
            yield Span(self.start, self.end, "age", under_18=True, years=ADULT - 1)
            return
        own = self._with_unit() if self.unit else self._bare()
        if own is not None:
            yield Span(self.start, self.end, "age", under_18=own and self.years < ADULT, years=self.years * own)

    # Each reading below gives True for an advertised person's age, False for another age, and None for no age to mask.

    def _with_unit(self) -> bool | None:
        signs, sure = self.signs, self.unit in (self.signs.years_old, self.signs.abbreviations)
        if not sure and self._after(signs.durations, self.last):
            return None
        subject = self._subject(_skip(signs.articles, self.text, self.lead, 1))
        if subject:
            if not sure and self._goes_on_as_duration(subject[0]):
                return None
            own = self._is_own(*subject)
            return own and (self.years >= YOUNGEST_IN_YEARS or subject[0] in (signs.i_am, signs.i_have))
        if self.unit is signs.time_spans and not self._ends(self.last, words=False) and not self._capital_follows():
            return None
        own = self._labelled()
        if own is None:
            own = self._described()
        if own is None:
            own = self._named()
        if own is None:
            own = self._standing_alone()
        if own is None and sure and not self._has_owner():
            own = False
        return own and self.years >= YOUNGEST_IN_YEARS

    def _bare(self) -> bool | None:
        text, signs = self.text, self.signs
        if self.years < YOUNGEST_BARE:
            return None
        if _SEX.match(text, self.end) or self._after(signs.sexes, self.end):
            return self._with_sex()
        if _MEASURE.match(text, self.end) or self._after(signs.counted, self.end, _TIGHT) or self._is_bound():
            return None
        if subject := self._subject(self.lead):
            kind = subject[0]
            ends = self._ends(self.end) or self._after(signs.people, self.end, _TWO_WORDS) is not None
            if kind is signs.i_am:
                word = _NEXT_WORD.match(text, self.end)
                return self._is_own(*subject) if ends or not (word and word[1].endswith("s")) else None
            if kind is signs.she_is:
                return (ends or self._offers_company) and self._is_own(*subject)
            counts_goods = self._near(signs.selling, _PASSAGE) and not self._offers_company
            return self._is_own(*subject) if ends and not counts_goods and self.years <= _OLDEST_BARE else None
        own = self._labelled()
        if own is not None or self.years > _OLDEST_BARE or _NEXT_NUMBER.match(text, self.end):
            return own
        own = self._named()
        if own is None and self._before(signs.people, self.lead, _LOOSE) is not None:
            set_off = self.text[self.start - 2 : self.start].strip()[-1:] in (",", "(")
            if (set_off and self._ends(self.end, words=False)) or (self._offers_company and self._ends(self.end)):
                return self._described()
        return own

    def _subject(self, position: int) -> tuple[Phrases, int] | None:
        """The kind of subject that leads up to the position, and where it starts."""
        signs = self.signs
        position = _skip(signs.adverbs, self.text, position)
        kinds = (signs.i_am, signs.i_have, signs.she_is, signs.she_has, signs.it_has)
        found = [(kind, start) for kind in kinds if (start := self._before(kind, position)) is not None]
        if not found:
            return None
        kind, start = min(found, key=lambda subject: subject[1])
        # "Im" is German too.
        word = self.text[start:position].strip().lower()
        language = languages_near(self.text, start, word)[0]
        is_foreign = signs is not signs_of(language) and word in listed("words.common", languages=(language,))
        return None if is_foreign and not self.unit else (kind, start)

    def _is_own(self, kind: Phrases, start: int) -> bool | None:
        signs = self.signs
        if self._before(signs.unless, start) is not None:
            return False
        if kind in (signs.i_am, signs.i_have):
            return True
        if self._is_relatives(start, _PASSAGE):
            return False
        if kind is signs.it_has:
            word = _WORD_BEFORE.search(self.text, max(0, start - 20), start)
            if self._before(signs.people, start, _TWO_WORDS) is not None or (word and is_given_name(word[1])):
                return None if self._is_things(start) else True
            # "La nevera tiene", whatever the noun.
            if word and word[2] == " " and not self._offers_company:
                determiner = _first(self._before(signs.articles, word.start()), self._before(signs.my, word.start()))
                if determiner is not None and self._before(signs.children, start) is None:
                    return None
        return None if self._is_things(start, selling=kind is signs.it_has) else True

    def _goes_on_as_duration(self, subject: Phrases) -> bool:
        """Whether "I have 12 years" goes on to tell what they were spent on."""
        signs, text = self.signs, self.text
        if self.unit is signs.time_spans:
            return not self._ends(self.last) and not self._capital_follows()
        word = _NEXT_WORD.match(text, self.last)
        if word and word[1].lower().endswith(signs.duration_endings) and word[1].lower() not in signs.doing:
            return not is_given_name(word[1])
        link = self._after(signs.duration_links, self.last)
        word = _NEXT_WORD.match(text, link) if link else None
        return bool(word and word[1].islower() and is_ordinary(word[1]) and not self._offers_company)

    def _labelled(self) -> bool | None:
        """Ages as in "age: 31" and "just turned 24". Small print states a limit in the same words."""
        signs, text = self.signs, self.text
        start = _first(self._before(signs.labels, self.lead, _AFTER_LABEL), self._before(signs.turned, self.start))
        if start is None:
            return None
        if self._before(signs.things, start) is not None or self._is_bound():
            return False
        if self._before(signs.my, start) is not None:
            return not self._is_relatives(start, _NEAR)
        before = text[max(0, start - 30) : start]
        named = any(map(is_given_name, re.findall("[A-Za-z]+", before)))
        is_field = ":" in text[start : self.start] or not re.search(r"\w", before.rpartition("\n")[2])
        if not (named or is_field or self._near(signs.personal, _NEAR)):
            return self.years >= ADULT and not self._is_ruled(start)
        return not (self._is_ruled(start) or self._is_relatives(start, 50) or self._is_things(start, selling=not named))

    def _described(self) -> bool | None:
        """Ages as in "19 year old student" and "chica de 24 años"."""
        signs = self.signs
        link = self._before(signs.of, self.lead)
        gap = _LOOSE if link is None else _TWO_WORDS
        position = self.lead if link is None else link
        child = self._before(signs.children, position, gap)
        person = self._before(signs.people, position, gap)
        follows = self._after(signs.people, self.last, _TWO_WORDS) or self._after(signs.children, self.last, _TWO_WORDS)
        start = _first(person, child, self.lead if follows and self.unit else None)
        if start is None:
            return None
        if self._is_ruled(start) or self._is_relatives(start, 50):
            return False
        if self._offers_company:
            return True
        if self._is_bound() or (follows and self._after(signs.things, follows, _LOOSE)):
            return False
        if self._before(signs.things, start, _SAME_CLAUSE) is not None or self._sells_something(start):
            return False
        is_child = child is not None and person is None
        return not (is_child and (self._near(signs.things, _PASSAGE) or self._near(signs.specifications, _PASSAGE)))

    def _sells_something(self, start: int) -> bool:
        """Whether the words between "selling" and a word for a person name the goods, as in "vendo patines niña"."""
        sale = self._before(self.signs.selling, start, _SAME_CLAUSE)
        if sale is None:
            return False
        between = letters_of(self.text)[sale + 1 : start + 1].decode().split()[1:]
        return any(word not in COMMON_WORDS and not self.signs.personal.find(word) for word in between)

    def _named(self) -> bool | None:
        """Ages as in "Sasha (23)" and "Je suis Léa, 24 ans". Places and things are numbered so too."""
        signs, text = self.signs, self.text
        verb = _first(
            self._before(signs.is_, self.lead), self._before(signs.and_, self.lead), self._before(signs.of, self.lead)
        )
        position = self.lead if verb is None else verb
        word = _WORD_BEFORE.search(text, max(0, position - 20), position)
        if not word or ("\n" in word[2] and not self.unit):
            return None
        name, start = word[1], word.start()
        introduced = self._before(signs.introductions, start, _AFTER_LABEL) is not None
        given = is_given_name(name) and name.lower() not in _NO_NAMES
        coined = name[0].isupper() and name.lower() not in _NO_NAMES and not is_ordinary(name)
        opens_clause = _starts_clause(text, start) or self._before(signs.and_, start) is not None
        if self.unit:
            if not (introduced or given or (coined and opens_clause)):
                return None
        elif given:
            if not self._ends(self.end):
                return True if self.years >= ADULT and (introduced or opens_clause) else None
        elif not (
            coined
            and (introduced or opens_clause)
            and word[2].strip() in (",", "(")
            and self._ends(self.end, words=False)
        ):
            return None
        if self._is_ruled(start) or self._is_relatives(start, 50) or self._is_bound():
            return False
        if introduced and self._subject(start):
            return True
        if self._is_things(start, selling=not (given or introduced)):
            return False
        if introduced or self._offers_company or (self.unit and self.unit is not signs.time_spans):
            return True
        set_off = word[2] != " " or verb is not None or bool(self.unit)
        opens = start < 12 or text.find("\n", 0, 200) + 1 == start
        personal = (given and set_off) or bool(self._near(signs.personal, _NEAR))
        return personal and (opens or (given and self.years >= ADULT))

    def _standing_alone(self) -> bool | None:
        """An age in years that is a clause by itself."""
        signs, text = self.signs, self.text
        short = self.unit is signs.abbreviations
        if self._has_owner():
            return False if short else None
        if self.unit is signs.time_spans:
            # "17 years" alone is as likely a span of time.
            personal = self._offers_company or (self.years >= ADULT and self._near(signs.personal, _NEAR))
            return True if personal and _starts_clause(text, self.lead) and not self._is_ruled(self.lead) else None
        limit = self._is_ruled(self.lead) or self._is_bound() or self._is_relatives(self.lead, 50)
        if limit:
            return False if self.unit is not signs.years else None
        if self._offers_company and (self.years >= ADULT or self._before(signs.of, self.lead) is None):
            return True
        if self._is_things(self.lead, selling=True):
            return None
        personal = self._near(signs.personal, _NEAR)
        if short:
            return True
        if not (_starts_clause(text, self.lead) or self._before(signs.looks, self.lead) is not None):
            return True if self.years >= ADULT and personal else None
        opens = not re.search(r"\w", text[max(0, self.lead - 30) : self.lead])
        ends = self._ends(self.last) or self._after(signs.personal, self.last) is not None
        return True if ends and (opens or personal) else None

    def _with_sex(self) -> bool | None:
        """Ages as in "29F" and "29/f". A temperature, a floor and a flat are written so too."""
        text, start = self.text, self.start
        if re.search(r"[\w/-]\Z|[A-Za-z] \Z", text[max(0, start - 2) : start]) and not self._subject(self.lead):
            return None
        sex = _SEX.match(text, self.end)
        own = not text[max(0, start - 20) : start].strip() or bool(self._near(self.signs.personal, _NEAR))
        if self._ends(sex.end() if sex else self._after(self.signs.sexes, self.end) or 0) or (
            own and self.years >= ADULT
        ):
            return own and not self._is_ruled(start) and not self._is_relatives(start, 50)
        return None

    def _is_short_of_18(self) -> bool:
        """Ages as in "I'm almost 18", "not yet 18" and "turning 18 soon"."""
        signs, text = self.signs, self.text
        if _MEASURE.match(text, self.end) or (not self.unit and self._after(signs.counted, self.end, _TIGHT)):
            return False
        if self._after(signs.durations, self.last):
            return False
        nearly = self._before(signs.nearly, self.start)
        start = self._before(signs.not_yet, self.start)
        if start is None and self._after(signs.soon, self.last):
            start = self._before(signs.turning, self.start)
        lead = _first(nearly, start)
        if lead is None:
            return False
        if subject := self._subject(lead):
            return bool(self._is_own(*subject)) and not (
                self.unit is signs.years and self._goes_on_as_duration(subject[0])
            )
        word = _WORD_BEFORE.search(text, max(0, lead - 20), lead)
        opens = (
            _starts_clause(text, lead)
            or self._before(signs.and_, lead) is not None
            or (word and is_given_name(word[1]))
        )
        return bool(start is not None and opens and not self._is_relatives(lead, _NEAR) and not self._is_things(lead))

    @cached_property
    def _offers_company(self) -> bool:
        return self._near(self.signs.trade, _AD) > self._near(self.signs.specifications, _PASSAGE)

    def _is_things(self, start: int, selling: bool = False) -> bool:
        """Whether more speaks for a thing or an animal than for a person."""
        signs, text = self.signs, self.text
        if self._offers_company:
            return False
        people = signs.people.find(text, start - _PASSAGE, start)
        nouns = signs.things.find(text, people[-1][1] if people else start - _PASSAGE, start)
        count = (
            len(nouns) + self._near(signs.specifications, _PASSAGE) + (selling and self._near(signs.selling, _PASSAGE))
        )
        return count > self._near(signs.looks, _PASSAGE)

    def _has_owner(self) -> bool:
        """Whether a word for a thing or a relative stands right beside the age, as in "12 year old scotch"."""
        signs = self.signs
        if self._after(signs.relatives, self.last, _TWO_WORDS) or self._is_relatives(self.lead, 25):
            return True
        return self._after(signs.things, self.last, _TWO_WORDS) is not None and not self._offers_company

    def _is_relatives(self, start: int, reach: int) -> bool:
        """Whether the last person before the age is a child or a relative of the writer."""
        signs, text = self.signs, self.text
        relatives = signs.relatives.find(text, start - reach, start + 8)
        relatives = [relative for relative in relatives if relative[0] <= start]
        if not relatives:
            return False
        first, last = relatives[-1]
        if self._offers_company:
            # "No kids" is said in such ads too.
            mine = signs.my.find(text, first - 14, last)
            return bool(mine) and _SAME_SENTENCE.fullmatch(text, last, max(last, start)) is not None
        return last > start or not signs.people.find(text, last, start - 1)

    def _is_ruled(self, start: int) -> bool:
        """Whether the words before make a limit, a range or a memory of the age."""
        signs, text = self.signs, self.text
        near = _TWO_WORDS if self._offers_company else _SAME_CLAUSE
        if self._before(signs.rules, start, near) is not None:
            return True
        article = self._before(signs.articles, start, _TWO_WORDS)
        if any(self._before(signs.close_rules, at) is not None for at in {start, article or start}):
            return not (self._offers_company and self.unit and self._after(signs.people, self.last, _TWO_WORDS))
        if self._before(signs.my, start, _TWO_WORDS) is not None and not self._offers_company:
            return self._before(signs.introductions, start, _AFTER_LABEL) is None
        to = self._before(signs.to, start)
        is_range = re.search(r"\d ?[-,] ?\Z|[<>] ?\Z", text[max(0, start - 4) : start]) or (
            to and text[to - 2 : to - 1].isdigit()
        )
        return bool(is_range) and not self._offers_company

    def _is_bound(self) -> bool:
        to = self._after(self.signs.to, self.last)
        is_range = to is not None and self.text[to + 1 : to + 2].isdigit()
        return bool(_BOUND.match(self.text, self.last) or self._after(self.signs.bounds, self.last) or is_range)

    def _ends(self, position: int, words: bool = True) -> bool:
        return bool(_CLAUSE_END.match(self.text, position) or (words and self._after(self.signs.ends, position)))

    def _capital_follows(self) -> bool:
        word = _NEXT_WORD.match(self.text, self.last)
        return bool(word and word[1].istitle())


def _starts_clause(text: str, start: int) -> bool:
    return not text[max(0, start - 3) : start].rstrip(" ")[-1:].isalnum()
