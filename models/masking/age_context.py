"""What the words around a small number say of it: its unit, its subject, and signs of a thing or a limit."""

import re
from functools import cached_property

from adwatch.models.masking.age_signs import ANY_FOLLOWER, ANY_LEAD, Signs, signs_of
from adwatch.models.masking.spans import Regex
from adwatch.models.masking.vocabulary import (
    Phrases,
    is_native,
    languages_near,
    listed,
    one_of,
)
from adwatch.models.masking.wordlists import is_given_name, is_ordinary

ADULT = 18
# Below this, a bare "I'm 5" or "Name (2)" is a height, a distance or a count.
YOUNGEST_BARE = 12
MARK_OF_MEASURE = re.compile(r""" ?(?:['"″%+$£€°]|/(?:\d|[hndw]|mo)|- ?\d|x ?\d)""")
MEASURE = re.compile(rf"{MARK_OF_MEASURE.pattern}|[a-z]{{1,3}}\b")
WORD_BEFORE = re.compile(r"(?<![A-Za-z])([A-Za-z]{2,14})([^\w$£€#.&+]{0,4})\Z")
# How far a sign of a person or of a thing reaches, and how far a sign that the ad offers company does.
NEAR, PASSAGE, _AD = 60, 160, 600
SPACE = re.compile(" {1,2}")
TIGHT = re.compile("[ -]?")
AFTER_LABEL = re.compile(r" ?[:=-]?\s{0,2}")
SAME_CLAUSE = re.compile(r"\.?[^.!?\n,;:]{0,24}")
_SAME_SENTENCE = re.compile(r"[^.!?\n]{0,50}")
TWO_WORDS = re.compile(r" (?:[A-Za-z]+ ){0,2}")
NEXT_WORD = re.compile(r"[ ']([A-Za-z]+)")
_BOUND = re.compile(r" ?\+|s\b|-\d")
PHONE_FOLLOWS = r" \+?(?:\d[ .-]?){8}"
_CLAUSE_END = re.compile(rf""" ?(?:[^\w '"%+/$£€°-]|/ ?[A-Z]|\Z|- )|{PHONE_FOLLOWS}""")
# As in "17 going on 21".
_LAST_AGE = re.compile(r" [12]\d(?=[.,!\n]|\Z)")
_MILEAGE = re.compile(r"\d[., ]?\d{3} ?(?:km|miles|millas)", re.IGNORECASE)
AND = rf" ?(?:&|{one_of('words.and', 'words.or')}) ?"
FIRST_OF_PAIR = re.compile(rf"(?<!\d)\d\d?{AND}\Z", re.IGNORECASE)


def earliest(*positions: int | None) -> int | None:
    return min([position for position in positions if position is not None], default=None)


def skip_back(phrases: Phrases, text: str, position: int, most: int = 3) -> int:
    """The position before any of the phrases that lead up to it."""
    for _ in range(most):
        start = phrases.ending(text, position, SPACE)
        if start is None:
            break
        position = start
    return position


def starts_clause(text: str, start: int) -> bool:
    return not text[max(0, start - 3) : start].rstrip(" ")[-1:].isalnum()


class SmallNumber:
    """A number of one or two digits, in the language of the words beside it."""

    def __init__(self, text: str, start: int, end: int, years: int) -> None:
        self.text, self.start, self.end, self.years = text, start, end, years
        is_followed = self.after(ANY_FOLLOWER, end, TIGHT) is not None
        self.signs = signs = self._language(is_followed)
        kinds = (signs.years_old, signs.abbreviations, signs.years, signs.time_spans) if is_followed else ()
        units = {kind: self.after(kind, end, TIGHT) for kind in kinds}
        self.unit = max(units, key=lambda kind: units[kind] or 0) if any(units.values()) else None
        if self.unit is signs.abbreviations and self._is_word_of_its_own():
            self.unit = None
        # Where the age ends with its unit, and where it starts with words such as "only".
        self.last = (units[self.unit] if self.unit else None) or end
        self.lead = skip_back(signs.adverbs, text, self._start_of_pair())

    def _language(self, is_followed: bool) -> Signs:
        """That of the unit, else of the word before, else of the passage. Spanish and Portuguese share their unit."""
        ranked = [signs_of(language) for language in languages_near(self.text, self.start)]
        fitting = [signs for signs in ranked if is_followed and self.after(signs.followers, self.end, TIGHT)]
        if len(fitting) > 1:
            return max(fitting, key=lambda signs: len(signs.all.find(self.text, self.start - NEAR, self.end + NEAR)))
        if fitting or self.before(ANY_LEAD, self.start, AFTER_LABEL) is None:
            return (fitting or ranked)[0]
        return next(signs for signs in ranked if self.before(signs.leads, self.start, AFTER_LABEL) is not None)

    def after(self, phrases: Phrases, position: int, gap: Regex = SPACE) -> int | None:
        return phrases.starting(self.text, position, gap)

    def before(self, phrases: Phrases, position: int, gap: Regex = SPACE) -> int | None:
        return phrases.ending(self.text, position, gap)

    def near(self, phrases: Phrases, reach: int) -> int:
        return len(phrases.find(self.text, self.start - reach, self.last + reach))

    def _is_word_of_its_own(self) -> bool:
        """Whether "yo" is the Spanish for "I", and opens the next clause."""
        word = NEXT_WORD.match(self.text, self.end)
        return bool(word and NEXT_WORD.match(self.text, word.end()) and is_native(word[1], self.text, self.start))

    def _start_of_pair(self) -> int:
        """In "16 and 17 years old", the words before the first number tell of both."""
        number = FIRST_OF_PAIR.search(self.text, max(0, self.start - 9), self.start)
        return number.start() if number else self.start

    def subject(self, position: int) -> tuple[Phrases, int] | None:
        """The kind of subject that leads up to the position, and where it starts."""
        signs = self.signs
        position = skip_back(signs.adverbs, self.text, position)
        kinds = (signs.i_am, signs.i_have, signs.she_is, signs.she_has, signs.it_has)
        found = [(kind, start) for kind in kinds if (start := self.before(kind, position)) is not None]
        if not found:
            return None
        kind, start = min(found, key=lambda subject: subject[1])
        # "Im" is German too.
        word = self.text[start:position].strip().lower()
        language = languages_near(self.text, start, word)[0]
        is_foreign = signs is not signs_of(language) and word in listed("words.common", languages=(language,))
        return None if is_foreign and not self.unit else (kind, start)

    def is_said_afterwards(self, start: int) -> bool:
        """Whether a clause opens at `start`, and ends after the number with a word such as "tengo"."""
        end = self.after(self.signs.afterwards, self.last)
        return (
            end is not None
            and starts_clause(self.text, start)
            and (self.ends(end) or bool(_LAST_AGE.match(self.text, end)))
        )

    def tells_of_work(self) -> bool:
        """Whether a word such as "reparando" follows the years."""
        word = NEXT_WORD.match(self.text, self.last)
        lower = word[1].lower() if word else ""
        return (
            lower.endswith(self.signs.duration_endings) and lower not in self.signs.doing and not is_given_name(lower)
        )

    def goes_on_as_duration(self) -> bool:
        """Whether "I have 12 years" goes on to tell what they were spent on."""
        signs, text = self.signs, self.text
        if self.unit is signs.time_spans:
            return not self.ends(self.last) and not self.capital_follows()
        if self.tells_of_work():
            return True
        link = self.after(signs.duration_links, self.last)
        word = NEXT_WORD.match(text, link) if link else None
        return bool(word and word[1].islower() and is_ordinary(word[1]) and not self.offers_company)

    @cached_property
    def offers_company(self) -> bool:
        return 2 * self.near(self.signs.trade, _AD) > self.specifications

    @cached_property
    def specifications(self) -> int:
        mileage = _MILEAGE.search(self.text, max(0, self.start - PASSAGE), self.last + PASSAGE)
        return self.near(self.signs.specifications, PASSAGE) + bool(mileage)

    def is_things(self, start: int, selling: bool = False) -> bool:
        """Whether more speaks for a thing or an animal than for a person."""
        signs, text = self.signs, self.text
        if self.offers_company:
            return False
        # Where nothing speaks of a person, the goods may be named anywhere in the ad.
        reach = _AD if selling and not self.near(signs.people, _AD) else PASSAGE
        people = signs.people.find(text, start - reach, start)
        nouns = signs.things.find(text, people[-1][1] if people else start - reach, start)
        nouns += [
            noun for noun in signs.things.find(text, self.last, self.last + 20) if self.ends(noun[1], words=False)
        ]
        # "No pets" and "has a car" name nothing whose age follows.
        owners = [first for first, _ in nouns if self.before(signs.close_rules, first, TWO_WORDS) is None]
        others = self.near(signs.specifications, reach) + (selling and self.near(signs.selling, reach))
        count = len(owners) + max(self.specifications, others)
        return count > self.near(signs.looks, PASSAGE)

    def has_owner(self) -> bool:
        """Whether a word for a thing or a relative stands right beside the age, as in "12 year old scotch"."""
        signs = self.signs
        if self.after(signs.relatives, self.last, TWO_WORDS) or self.is_relatives(self.lead, 25):
            return True
        return self.after(signs.things, self.last, TWO_WORDS) is not None and not self.offers_company

    def is_relatives(self, start: int, reach: int) -> bool:
        """Whether the last person before the age is a child or a relative of the writer."""
        signs, text = self.signs, self.text
        relatives = signs.relatives.find(text, start - reach, start + 8)
        relatives = [relative for relative in relatives if relative[0] <= start]
        if not relatives:
            return False
        first, last = relatives[-1]
        if self.offers_company:
            # "No kids" is said in such ads too.
            mine = signs.my.find(text, first - 14, last)
            return bool(mine) and _SAME_SENTENCE.fullmatch(text, last, max(last, start)) is not None
        return last > start or not signs.people.find(text, last, start - 1)

    def is_ruled(self, start: int, mine: bool = True) -> bool:
        """Whether the words before make a limit, a range or a memory of the age."""
        signs, text = self.signs, self.text
        near = TWO_WORDS if self.offers_company else SAME_CLAUSE
        if self.before(signs.rules, start, near) is not None:
            return True
        article = self.before(signs.articles, start, TWO_WORDS)
        if any(self.before(signs.close_rules, at) is not None for at in {start, article or start}):
            return not (self.offers_company and self.unit and self.after(signs.people, self.last, TWO_WORDS))
        if mine and self.before(signs.my, start, TWO_WORDS) is not None and not self.offers_company:
            return self.before(signs.introductions, start, AFTER_LABEL) is None
        to = self.before(signs.to, start)
        is_range = re.search(r"\d ?[-,] ?\Z|[<>] ?\Z", text[max(0, start - 4) : start]) or (
            to and text[to - 2 : to - 1].isdigit()
        )
        return bool(is_range) and not self.offers_company

    def is_bound(self) -> bool:
        to = self.after(self.signs.to, self.last) or self.after(self.signs.or_, self.last)
        is_range = to is not None and self.text[to + 1 : to + 2].isdigit()
        return bool(_BOUND.match(self.text, self.last) or self.after(self.signs.bounds, self.last) or is_range)

    def ends(self, position: int, words: bool = True) -> bool:
        return bool(_CLAUSE_END.match(self.text, position) or (words and self.after(self.signs.ends, position)))

    def capital_follows(self) -> bool:
        word = NEXT_WORD.match(self.text, self.last)
        return bool(word and word[1].istitle())


def is_own(number: SmallNumber, kind: Phrases, start: int) -> bool | None:
    signs = number.signs
    if number.before(signs.unless, start) is not None:
        return False
    if kind in (signs.i_am, signs.i_have):
        return True
    if number.is_relatives(start, PASSAGE):
        return False
    if kind is signs.it_has:
        word = WORD_BEFORE.search(number.text, max(0, start - 20), start)
        if number.before(signs.people, start, TWO_WORDS) is not None or (word and is_given_name(word[1])):
            return None if number.is_things(start) else True
        # "La nevera tiene", whatever the noun.
        if word and word[2] == " " and not number.offers_company:
            determiner = earliest(number.before(signs.articles, word.start()), number.before(signs.my, word.start()))
            if determiner is not None and number.before(signs.children, start) is None:
                return None
    return None if number.is_things(start, selling=kind is signs.it_has) else True
