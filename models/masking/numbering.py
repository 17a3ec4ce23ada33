"""Which strings of digits are phone numbers, by the world's numbering plans. `phonenumbers` loads at first need."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from adwatch.schemas.errors import AdwatchError

# A local number, and the limit of E.164 with an exit code.
MIN_DIGITS, MAX_DIGITS = 7, 17
# Mexico's mobile prefixes were dropped in 2019, but people and WhatsApp still write them.
_OLD_MEXICAN = re.compile(r"\A(\+52)1(?=\d{10}\Z)")
_OLD_MEXICAN_AT_HOME = re.compile(r"\A(?:04[45]|01|521)(?=\d{10}\Z)")


class Number(NamedTuple):
    """A number of a length that its country uses. It is `assigned` if its prefix is in service too."""

    e164: str
    assigned: bool
    country_code: str


class Plan(NamedTuple):
    """How a country's usual mobile and fixed numbers are written at home: their lengths, and whether a zero leads."""

    country: str
    code: str
    shapes: frozenset[tuple[int, bool]]
    shortest: int = MIN_DIGITS

    @property
    def is_north_american(self) -> bool:
        return self.code == "1"

    def fits(self, digits: str) -> bool:
        return (len(digits), digits[0] == "0") in self.shapes


@cache
def plan_of(country: str) -> Plan:
    if country == "US":
        # Spares most runs the import.
        return Plan(country, "1", frozenset({(10, False)}))
    import phonenumbers

    kinds = (phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE)
    examples = filter(None, [phonenumbers.example_number_for_type(country, kind) for kind in kinds])
    written = [phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL) for number in examples]
    shapes = {(len(digits), digits[0] == "0") for digits in map(phonenumbers.normalize_digits_only, written)}
    shortest = min([MIN_DIGITS, *(length for length, _ in shapes)])
    return Plan(country, str(phonenumbers.country_code_for_region(country)), frozenset(shapes), shortest)


def check_region(region: str) -> str:
    region = region.strip().upper()
    if not plan_of(region).shapes:
        raise AdwatchError(f"--region: {region!r} is not a two-letter country code, such as US, GB or AU")
    return region


def calling_codes() -> list[int]:
    import phonenumbers

    return sorted(phonenumbers.supported_calling_codes())


def is_north_american(digits: str) -> bool:
    """Whether the digits have the form of an area code, an exchange and a line."""
    return len(digits) == 10 and digits[0] > "1" and digits[3] > "1"


def without_old_prefix(international: str) -> str:
    return _OLD_MEXICAN.sub(r"\1", international)


@lru_cache(4096)
def parse_number(digits: str, region: str) -> Number | None:
    """The number that these digits dial from the region. They may start with a plus."""
    import phonenumbers

    digits = without_old_prefix(_OLD_MEXICAN_AT_HOME.sub("", digits) if region == "MX" else digits)
    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    if number.country_code == 1 and not is_north_american(phonenumbers.national_significant_number(number)):
        return None
    e164 = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return Number(e164, phonenumbers.is_valid_number(number), str(number.country_code))
