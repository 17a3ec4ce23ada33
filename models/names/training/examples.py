"""Masked texts with their names marked: the project's own ads, and labelled text from a user."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from adwatch.models.masking.text import mask_text
from adwatch.models.names.units import Units
from adwatch.models.places.gazetteer import locate
from adwatch.models.words import Words
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import MaskedText, Place, join_body
from adwatch.schemas.errors import RejectedRecord

CORPUS = Path(__file__).parents[2] / "corpus"
# Files of the corpus that no model learns labels from: for calibration, for measuring, and for the teachers to label.
TUNING, HELD_OUT, UNLABELLED = (
    ("tune-", "feed-4", "feed-8", "name-tuning"),
    ("held-", "scrape-4", "scrape-5"),
    ("crowd-", "mixed-1."),
)
UNKNOWN = -1


class Mention(NamedTuple):
    """A name's place in a text. `advertised` is None where the labels don't say."""

    start: int
    end: int
    advertised: bool | None = None


class Example(NamedTuple):
    """`offering` says whether the text is of the kind that offers people, if known. Unless `marked`, it may hold
    names that are not among its `mentions`.
    """

    text: MaskedText
    mentions: tuple[Mention, ...] = ()
    offering: bool | None = None
    marked: bool = True
    place: Place | None = None
    language: str = "en"


class _Marked(msgspec.Struct):
    start: int
    end: int
    field: str = "text"
    advertised: bool | None = None


def _marks(labels: Mapping[str, Any]) -> list[_Marked]:
    try:
        if labels.get("mentions") is not None:
            return msgspec.convert(labels["mentions"], list[_Marked])
        return [_Marked(*span) for span in msgspec.convert(labels.get("names"), list[tuple[int, int]])]
    except msgspec.ValidationError:
        expected = "`names` as [start, end] pairs, or `mentions` with field, start, end and advertised"
        raise RejectedRecord("labels", f"a labelled text needs {expected}") from None


def _is_tag(text: str, mark: _Marked) -> bool:
    """Some corpora mark @user and #TeamMia as people. To us they are a handle and a topic."""
    return text[mark.start] in "@#" or text[max(mark.start - 2, 0) : mark.start].rstrip(" ").endswith("@")


def masked_body(ad: Ad, region: str = "US") -> MaskedText:
    return join_body(mask_text(ad.title, region).text, mask_text(ad.text, region).text)


def place_of(ad: Ad, region: str) -> Place | None:
    return locate(ad.city, ad.country, ad.latitude, ad.longitude, region)[0]


def labelled_example(ad: Ad, labels: Mapping[str, Any], region: str = "US") -> Example:
    """Masks an ad, and moves its labels from raw to masked offsets. A name inside a contact goes with the contact."""
    raw = {"title": ad.title, "text": ad.text}
    masked = {field: mask_text(text, region) for field, text in raw.items()}
    body = join_body(masked["title"].text, masked["text"].text)
    shifts = {"title": 0, "text": len(body) - len(masked["text"].text)}
    mentions = []
    for mark in _marks(labels):
        text = raw.get(mark.field, "")
        if not 0 <= mark.start < mark.end <= len(text):
            raise RejectedRecord("labels", f"the name at {mark.start} to {mark.end} is outside its text")
        start, end = (masked[mark.field].offsets[at] + shifts[mark.field] for at in (mark.start, mark.end))
        if start < end and "[" not in body[start:end] and not _is_tag(text, mark):
            mentions.append(Mention(start, end, mark.advertised))
    mentions.sort(key=lambda mention: mention.start)
    offering = any(mention.advertised for mention in mentions) or None
    return Example(body, tuple(mentions), offering, place=place_of(ad, region))


def corpus_examples(paths: Iterable[Path]) -> list[Example]:
    examples = []
    for record in (msgspec.json.decode(line) for path in paths for line in path.read_bytes().splitlines()):
        ad = Ad(title=record["title"], text=record["text"], city=record.get("city"), country=record.get("country"))
        example = labelled_example(ad, record, ad.country or "US")._replace(language=record.get("lang", "en"))
        examples.append(example._replace(offering=record["kind"] != "seller") if "kind" in record else example)
    return examples


def corpus_part(prefixes: tuple[str, ...]) -> list[Example]:
    return corpus_examples(path for path in sorted(CORPUS.glob("*.jsonl")) if path.name.startswith(prefixes))


def training_ads() -> list[Example]:
    withheld = (*TUNING, *HELD_OUT, *UNLABELLED)
    return corpus_examples(path for path in sorted(CORPUS.glob("*.jsonl")) if not path.name.startswith(withheld))


def units_of(examples: Sequence[Example]) -> Units:
    return Units(Words([example.text for example in examples]))


def unit_ranges(examples: Sequence[Example], units: Units) -> Iterator[tuple[Mention, int, int]]:
    """Each mention with its first unit and the one after its last."""
    for example, offset in zip(examples, units.words.char_offsets.tolist(), strict=False):
        for mention in example.mentions:
            first = int(units.ends.searchsorted(offset + mention.start, "right"))
            yield mention, first, int(units.starts.searchsorted(offset + mention.end))


def unit_labels(examples: Sequence[Example], units: Units) -> NDArray[np.int8]:
    """For each unit: is it part of a name, does it begin one, is it advertised. Each is 0, 1 or UNKNOWN."""
    labels = np.full((len(units), 3), UNKNOWN, np.int8)
    labels[:, 0] = 0
    for mention, first, after in unit_ranges(examples, units):
        labels[first:after] = (1, 0, UNKNOWN if mention.advertised is None else mention.advertised)
        labels[first : min(first + 1, after), 1] = 1
    labels[np.array([not example.marked for example in examples], bool)[units.owners], 0] = UNKNOWN
    labels[np.array([example.offering is False for example in examples], bool)[units.owners], 2] = 0
    labels[~units.nameable] = UNKNOWN
    return labels
