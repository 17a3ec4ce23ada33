"""SWEET's metric: precision, recall and F1 over the lower-cased words of each text's names."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from adwatch.models.names.mentions import Names
from adwatch.models.names.spelling import readings
from adwatch.models.names.training.examples import Example, labelled_example, masked_body, place_of
from adwatch.models.names.units import Units
from adwatch.models.words import Words, fold
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import MaskedText, Place
from adwatch.schemas.errors import RejectedRecord


class Truth(NamedTuple):
    """A text's names as written, and those of them that it advertises. None where the labels don't say."""

    text: MaskedText
    names: list[str] | None
    advertised: list[str] | None
    place: Place | None = None


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


class _Person(msgspec.Struct):
    surface: str


def truth_of(ad: Ad, labels: Mapping[str, Any], region: str = "US") -> Truth:
    """Reads spans, or else a feed's list of the people advertised."""
    listed = labels.get("names")
    if labels.get("mentions") is None and isinstance(listed, list) and any(isinstance(name, dict) for name in listed):
        try:
            people = msgspec.convert(listed, list[_Person])
        except msgspec.ValidationError:
            raise RejectedRecord("labels", "each of the people in `names` needs a `surface`") from None
        return Truth(masked_body(ad, region), None, [person.surface for person in people], place_of(ad, region))
    return marked_truth(labelled_example(ad, labels, region))


def marked_truth(example: Example) -> Truth:
    text, mentions = example.text, example.mentions
    offered = [text[start:end] for start, end, advertised in mentions if advertised]
    with_roles = all(mention.advertised is not None for mention in mentions)
    return Truth(text, [text[start:end] for start, end, _ in mentions], offered if with_roles else None, example.place)


def _words(names: Iterable[str]) -> set[str]:
    units = Units(Words([MaskedText("\n".join(names))]))
    return {fold(units.written(unit)) for unit in range(len(units)) if units.nameable[unit]}


def _score(found: Iterable[list[str]], expected: Iterable[list[str] | None]) -> Score | None:
    """A word matches as written or in a plain spelling: kaylee is right for K4YLEE. None unless all texts say."""
    right = given = recalled = wanted = 0
    for names, truth in zip(found, expected, strict=True):
        if truth is None:
            return None
        words, spellings = _words(names), [{word, *readings(word)} for word in _words(truth)]
        right += len(words & set().union(*spellings))
        recalled += sum(not words.isdisjoint(options) for options in spellings)
        given, wanted = given + len(words), wanted + len(spellings)
    precision, recall = right / max(given, 1), recalled / max(wanted, 1)
    return Score(precision, recall, 2 * precision * recall / (precision + recall) if right else 0.0)


def score_names(found: Sequence[Names], truths: Sequence[Truth]) -> Score | None:
    return _score((names.mentions for names in found), (truth.names for truth in truths))


def score_advertised(found: Sequence[Names], truths: Sequence[Truth]) -> Score | None:
    return _score((names.advertised for names in found), (truth.advertised for truth in truths))
