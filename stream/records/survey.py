"""Looks at a sample of records: which columns are taken, which dropped, and whether a dropped one should not be."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from adwatch.stream.records.columns import FIELDS, MAX_COLUMNS, OWN_KEYS, column_name, names_other_things
from adwatch.stream.records.decoding import Record
from adwatch.stream.records.fields import READERS
from adwatch.stream.records.nesting import STEP, items_in
from adwatch.stream.records.reader import RecordReader
from adwatch.stream.records.row import Row
from adwatch.stream.records.shown import field_option, shown
from adwatch.stream.records.vocabulary import CONTACT_FIELDS, listed, meaning_of, plain_name, words_in

# Of each value, this much is looked at.
_CHARACTERS = 2000
# The shortest real bodies, such as "Oak table, call me", have this many words. Labels and names have fewer.
_TEXT_WORDS, _LONG_TEXT_WORDS = 4, 15
# A column with words that the ad lacks is its text if they outnumber the ad's own by this much.
_LONGER = 1.5
# The share of a column's values that must be contacts. Bare digits may be anything, so nearly all must look the part.
_CONTACT_SHARE, _BARE_SHARE = 0.2, 0.8
# A column that fewer of the records fill is a stray note. It is named as dropped, and stops nothing unless its ads
# have no other text.
_STRAY_SHARE = 0.01
# An id is no id if this share of different texts has to share one.
_SHARED_IDS = 0.1
_SHOWN_COLUMNS = 30

_NOT_WORDS = re.compile(r"<[^<>]*>|(?:https?:)?//\S+|(?<!\S)\S*[/_=]\S*")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_]{2,}")
_UNSPACED = re.compile(r"[\u3040-\u9fff]")
_PAGE = re.compile(r"\s*<(?:!doctype|html)", re.IGNORECASE)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@(?!\dx\.)[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b", re.IGNORECASE)
_HANDLE = re.compile(r"(?:^@|\b(?:wa\.me|t\.me)/|\btel:)\+?[\w.-]{4,}")
_LINK = re.compile(r"(?:https?:)?//\S+")
_PHONE = re.compile(r"(?<![\w.,:/$€£-])(?:\+|\(\+?)?\d(?:[ ().\xa0-]{0,2}\d){7,14}(?![\w:/-]|[.,]\d| ?[$€£])")
_NO_PHONE = re.compile(
    r"(?:\d{4}[.-]\d\d?[.-]\d\d?|\d\d?[.-]\d\d?[.-]\d{4}).*"  # a date
    r"|\d+\.\d+(?:[ -]+\d+\.\d+)?|\d{1,3}(?:\.\d{1,3}){3}|\d{5}-\d{4}|\d{4} ?- ?\d{4}"  # degrees, an IP, a ZIP, years
    r"|.*000|1\d{9}|\d{13,}|(?:19|20)\d\d[01]\d[0-3]\d+"  # a price, or a time as a count or as digits
)


class Doubt(NamedTuple):
    """A dropped column that looks like a field. `taken` has the columns that fill the field now.

    It `replaces` them if it is a fuller text for the same ads.
    """

    field: str
    column: str
    taken: list[str]
    replaces: bool = False

    def __str__(self) -> str:
        looks = "the ads' text" if self.field == "text" else "contacts"
        kept = [] if self.replaces else self.taken
        return (
            f"the column {shown(self.column)} looks like {looks}, and no field takes it. "
            f"To read it, pass {field_option(self.field, [*kept, self.column])}. "
            f"To leave it out, pass {field_option(self.field, self.taken)}"
        )


class _Tally:
    """What a dropped column's values hold that their ads don't."""

    def __init__(self) -> None:
        self.values = self.words = self.new_words = self.words_in_ads = 0
        self.different: set[int] = set()
        self.contacts = {"phone": 0, "email": 0}
        self.bare_numbers = 0

    def add(self, value: str, ad: "_Known", is_annotation: bool) -> None:
        self.values += 1
        self.different.add(hash(value))
        words = [] if ad.text_words and _PAGE.match(value) else _words(value)
        self.words += len(words)
        self.new_words += sum(word not in ad.words for word in words) if len(words) >= _TEXT_WORDS else len(words)
        self.words_in_ads += ad.text_words
        if is_annotation:
            return
        self.contacts["email"] += "@" in value and any(mail.lower() not in ad.lower for mail in _EMAIL.findall(value))
        numbers = [number for number in _PHONE.findall(_LINK.sub(" ", value)) if not _NO_PHONE.fullmatch(number)]
        new = [number for number in numbers if re.sub(r"\D", "", number)[-7:] not in ad.digits]
        if value.removesuffix(".0").isdigit():
            self.bare_numbers += bool(new)
        else:
            self.contacts["phone"] += bool(new) or any(
                found.lower() not in ad.lower for found in _HANDLE.findall(value)
            )

    def is_text(self) -> bool:
        # A notice that every ad carries is no text.
        is_varied = len(self.different) > 1 or self.values == 1
        is_long = self.words >= _TEXT_WORDS * self.values
        return is_varied and is_long and self.new_words > max(_LONGER * self.words_in_ads, self.words / 2)

    def contact_field(self) -> str | None:
        if self.bare_numbers >= _BARE_SHARE * self.values:
            return "phone"
        field = max(self.contacts, key=self.contacts.__getitem__)
        return field if self.contacts[field] >= _CONTACT_SHARE * self.values else None


class _Known:
    """What the taken columns of one record say."""

    def __init__(self, row: Row) -> None:
        text, title = row.first("text") or "", row.first("title") or ""
        self.text_words = len(
            _WORD.findall(text[:_CHARACTERS]) if _UNSPACED.search(text) else text[:_CHARACTERS].split()
        )
        self.lower = f"{title} {text} {row.joined(*CONTACT_FIELDS)} {row.first('id')} {row.first('url')}".lower()

    @cached_property
    def words(self) -> set[str]:
        return set(_WORD.findall(self.lower))

    @cached_property
    def digits(self) -> str:
        return re.sub(r"\D", "", self.lower)


class Survey:
    """`known` names top-level keys that need no looking at."""

    def __init__(self, reader: RecordReader, records: Iterable[Record], known: Iterable[str] = ()) -> None:
        self._reader = reader
        self._settled = {field for field, columns in reader.chosen.items() if not columns}
        self._known = frozenset(known)
        # Dictionaries, as sets that keep the order of the file.
        self._taken: dict[str, dict[str, None]] = defaultdict(dict)
        self._names: dict[str, None] = {}
        self._tallies: dict[str, _Tally] = defaultdict(_Tally)
        self._texts_of_id: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._records = 0
        for record in records:
            self._records += 1
            plan = reader.plan(tuple(record))
            # A usual record of a usual file shows nothing after the first.
            if plan.dropped or not plan.is_basic or not self._is_familiar(record):
                self._add(reader.row(record))

    @property
    def taken(self) -> dict[str, list[str]]:
        """Each field's columns."""
        served = {"phone": "handle", "latitude": "coordinates", "longitude": "coordinates"}
        found = {field: [*self._taken[field], *self._taken[served.get(field, "")]] for field in FIELDS}
        return {field: names for field, names in found.items() if names}

    @property
    def names(self) -> list[str]:
        return list(self._names)

    @property
    def dropped(self) -> list[str]:
        taken = {name for names in self.taken.values() for name in names}
        return [name for name in self._names if name not in taken and name not in OWN_KEYS]

    def describe(self) -> str | None:
        """None where there is nothing to tell: each column is the field of its name."""
        if not self.dropped and all(names == [field] for field, names in self.taken.items()):
            return None
        took = ", ".join(
            field if names == [field] else f"{field} from {' and '.join(map(shown, names[:_SHOWN_COLUMNS]))}"
            for field, names in self.taken.items()
        )
        return f"took {took or 'nothing'}. Dropped {list_columns(self.dropped) or 'nothing'}"

    def doubts(self) -> list[Doubt]:
        """At most one for the text. A field is settled if the user has chosen no column for it, or one that exists."""
        taken = self.taken
        fewest = _STRAY_SHARE * self._records
        tallies = {
            name: tally for name, tally in self._tallies.items() if tally.values >= fewest or not tally.words_in_ads
        }
        texts = [name for name, tally in tallies.items() if _may_be_text(name, tally, taken)]
        text = max(texts, key=lambda name: self._tallies[name].new_words, default=None)
        doubts = []
        if text and "text" not in self._settled:
            doubts.append(Doubt("text", text, taken.get("text", []), replaces=self._tallies[text].words_in_ads > 0))
        for name, tally in tallies.items():
            is_settled = _is_beyond_doubt(name) or name == text or (name in texts and "text" in self._settled)
            if not is_settled and (field := tally.contact_field()) and field not in self._settled:
                doubts.append(Doubt(field, name, taken.get(field, [])))
        return doubts

    def false_ids(self) -> set[str]:
        """The columns that were taken for the id, though different ads share their values."""
        counts: dict[str, list[int]] = defaultdict(list)
        for (name, _), texts in self._texts_of_id.items():
            counts[name].append(len(texts))
        return {name for name, each in counts.items() if sum(each) - len(each) > max(1, _SHARED_IDS * sum(each))}

    def _is_familiar(self, record: Record) -> bool:
        taken = {name for names in self._taken.values() for name in names}
        return all(key in taken and type(value) in (str, int) for key, value in record.items())

    def _add(self, row: Row) -> None:
        self._settled.update(field for field, columns in row.plan.columns.items() if not columns[0].meaning)
        for field in row.plan.columns.keys() & READERS.keys() - {"category"}:
            if field in (*CONTACT_FIELDS, "state", "images"):
                list(row.values(field))
            elif field == "age":
                if not self._reader.age_in(row, row.first("source")):
                    row.used = [use for use in row.used if use[0] != "age"]
            elif (value := row.first(field)) and field == "id":
                self._note_id(row, value)
        for field, name in row.used:
            self._taken[field][name] = None
        used = {name for _, name in row.used}
        cells: dict[str, list[str]] = defaultdict(list)
        for key, value in row.record.items():
            name = column_name(key)
            if name in self._names or len(self._names) < MAX_COLUMNS:
                self._names[name] = None
                if name not in used and key.partition(STEP)[0] not in self._known:
                    cells[name] += [str(item).strip()[:_CHARACTERS] for item in items_in(value) if str(item).strip()]
        if any(cells.values()):
            self._tally(cells, _Known(row))

    def _note_id(self, row: Row, value: str) -> None:
        column = row.used[-1][1]
        if row.plan.columns["id"][0].meaning and all(key != column for key, _, _ in row.plan.basic):
            self._texts_of_id[column, f"{row.first('source')}:{value}"].add(
                hash(row.first("title") or row.first("text"))
            )

    def _tally(self, cells: dict[str, list[str]], ad: _Known) -> None:
        # An object that quotes the text, as a list of labelled spans does, says nothing that the text doesn't.
        quoting = {
            name.partition(STEP)[0]
            for name, values in cells.items()
            if STEP in name and any(len(value) > 6 and value.lower() in ad.lower for value in values)
        }
        for name, values in cells.items():
            if values and not (ad.text_words and _is_beyond_doubt(name)):
                self._tallies[name].add("\n".join(values)[:_CHARACTERS], ad, name.partition(STEP)[0] in quoting)


def list_columns(names: list[str]) -> str:
    more = f" and {len(names) - _SHOWN_COLUMNS:,} more" if len(names) > _SHOWN_COLUMNS else ""
    return ", ".join(map(shown, names[:_SHOWN_COLUMNS])) + more


def _may_be_text(name: str, tally: _Tally, taken: Container[str]) -> bool:
    if _is_beyond_doubt(name):  # `comments` is seldom the text, but it is where it is long and there is no other.
        return "text" not in taken and tally.is_text() and tally.words >= _LONG_TEXT_WORDS * tally.values
    if "text" in taken:  # A seller's profile may be longer than the ad.
        return tally.is_text() and listed("qualifiers", "poster").isdisjoint(words_in(name))
    return tally.is_text() or ("title" not in taken and tally.words > tally.values)


def _words(value: str) -> list[str]:
    return _WORD.findall(_NOT_WORDS.sub(" ", value).lower())


@lru_cache(maxsize=4096)
def _is_beyond_doubt(name: str) -> bool:
    """Whether the name says that the column holds something else."""
    meaning = meaning_of(plain_name(name))
    if meaning:
        return meaning.field not in ("text", "title", *CONTACT_FIELDS)
    return names_other_things(name) or plain_name(name).endswith("id")
