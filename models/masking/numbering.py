"""Which strings of digits are phone numbers, by the world's numbering plans. `phonenumbers` loads at first need."""

from functools import lru_cache
from typing import NamedTuple

from adwatch.schemas.errors import AdwatchError


class Number(NamedTuple):
    """A number of a length that its country uses. It is `assigned` if its prefix is in service too."""

    e164: str
    assigned: bool
    country_code: str


def check_region(region: str) -> str:
    region = region.strip().upper()
    if region != "US":
        import phonenumbers

        if region not in phonenumbers.SUPPORTED_REGIONS:
            raise AdwatchError(f"--region: {region!r} is not a two-letter country code, such as US, GB or AU")
    return region


def is_north_american(digits: str) -> bool:
    """Whether the digits have the form of an area code, an exchange and a line."""
    return len(digits) == 10 and digits[0] > "1" and digits[3] > "1"


@lru_cache(4096)
def parse_number(digits: str, region: str) -> Number | None:
    """The number that these digits dial from the region. They may start with a plus."""
    import phonenumbers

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
