"""The phrase lists: those of the indicators, which a user can replace, and the words that state an origin."""

from pathlib import Path

import msgspec

from adwatch.schemas.errors import AdwatchError

DEFAULT_PHRASES = Path(__file__).with_name("phrases.toml")
_ORIGINS = Path(__file__).with_name("origins.txt")
_FLAG_LETTERS = [chr(point) for point in range(0x1F1E6, 0x1F200)]


class Phrases(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    third_person: list[str]
    first_person_plural: list[str]
    words_of_interest: list[str]
    countries_of_interest: list[str]
    several_people: list[str]
    website: list[str]
    spa: list[str]
    assurances: list[str]
    stop_words: list[str]
    more_origins: list[str] = []

    def origins(self) -> list[str]:
        """Every phrase that states a nationality or an ethnicity, plurals included."""
        lines = [line for line in _ORIGINS.read_text("utf-8").splitlines() if not line.startswith("#")]
        listed = [entry.replace("_", " ") for line in lines for entry in line.split()]
        listed += self.countries_of_interest + self.more_origins
        return listed + [f"{phrase}s" for phrase in listed if phrase[-3:].isalpha() and len(phrase) > 3] + _FLAG_LETTERS


def read_phrases(path: Path = DEFAULT_PHRASES) -> Phrases:
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=Phrases)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise AdwatchError(f"{path} is not a phrase file: {error}. Start from a copy of {DEFAULT_PHRASES}") from None
