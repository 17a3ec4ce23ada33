"""Tells a person's age from the age of an ad, a car or a pet, which scrapers also call `age`."""

import re
from collections import Counter
from functools import lru_cache

from adwatch.stream.records.vocabulary import listed, words_in

ADULT = 18
# Under the bare name `age`, a number outside these is taken for days or for a thing's years.
YOUNGEST, OLDEST = 10, 120
# People's forms hold a little junk. Ages of ads that are spread evenly over 90 days have 10% under 10.
_JUNK_SHARE = 0.05
# With this many ages, a column that is mostly under 18 is not of people on a site for adults.
_MANY = 20
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_ROUGH_AGE = re.compile(r"\D*\d0'?s|\d\d \w{1,3} \d\d")


@lru_cache(maxsize=1024)
def years_in(written: str) -> int | None:
    """The number in `23`, `23 años` or `Age: 23`, and the top of a range. None for `3 days`, or with no number."""
    numbers = _NUMBER.findall(written[:100])
    if not 0 < len(numbers) <= 2 or not listed("words", "years").issuperset(words_in(written)):
        return None
    return max(int(float(number.replace(",", "."))) for number in numbers)


class AgeColumn:
    """The values seen so far in a column that is called just `age`."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def add(self, written: str) -> None:
        years = years_in(written)
        if years is None:
            self._seen["impossible"] += bool(_NUMBER.search(written)) and not _looks_like_a_range(written)
        elif years == 0:
            self._seen["zero"] += 1
        else:
            self._seen["impossible" if not YOUNGEST <= years <= OLDEST else "minor" if years < ADULT else "adult"] += 1

    @property
    def is_of_people(self) -> bool:
        """In doubt it is, since a missed minor costs more than a false alarm."""
        minors, adults, impossible = self._seen["minor"], self._seen["adult"], self._seen["impossible"]
        if adults < minors:  # Among adults, 0 is a form left empty.
            impossible += self._seen["zero"]
        total = minors + adults + impossible
        if impossible >= max(2, _JUNK_SHARE * total) or impossible > adults:
            return False
        return total < _MANY or adults >= minors


def _looks_like_a_range(written: str) -> bool:
    """`25 to 30` and `30s` are people's ages, though no exact ones."""
    return bool(_ROUGH_AGE.fullmatch(written[:100]))
