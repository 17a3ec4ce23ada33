"""Decides which of a record's columns fill which fields."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.records.basic import BasicStep, basic_steps
from adwatch.stream.records.nesting import INDEX, STEP
from adwatch.stream.records.vocabulary import (
    CONTACT_FIELDS,
    LONGEST_NAME,
    Meaning,
    is_made_of,
    listed,
    meaning_of,
    plain_name,
    words_in,
)

# Keys beyond these count only under their basic names.
MAX_COLUMNS = 1000
# An age under this name is a person's, whatever the other records hold.
PERSON_AGE = "person_age"
# What only adwatch writes.
OWN_KEYS = ("former_reading", "date_is_estimate", "photo_hashes", "hash_kind")
# These serve other fields: the state joins the city, and relative dates count from the time of scraping.
FIELDS = (*(field for field in Ad.__struct_fields__ if field not in OWN_KEYS), "state", "scraped_at")
_AD_KEYS = frozenset((*Ad.__struct_fields__, PERSON_AGE))
_FIELD_OF_PLAIN = {plain_name(field): field for field in FIELDS}
_PATH_MARK = re.compile(rf"[./{STEP}]")

# The columns that the user has named for each field. An empty list means none.
Chosen = Mapping[str, Sequence[str]]


class Column(NamedTuple):
    """`keys` has one key, or one for each place of a flattened list. A column that the user chose has no `meaning`."""

    name: str
    keys: tuple[str, ...]
    meaning: Meaning | None


class Plan(NamedTuple):
    """How to read every record that has the same keys."""

    columns: dict[str, list[Column]]
    basic: list[BasicStep]
    # The fields of the basic reading, if it takes the right columns for all. And whether it leaves nothing to read.
    basic_fields: frozenset[str]
    is_basic: bool
    may_have_age: bool
    # The keys that are worth opening, should they hold objects.
    openable: frozenset[str]
    dropped: frozenset[str]
    # The keys that only a vehicle, an animal or a building has.
    thing_keys: tuple[str, ...]

    @property
    def has_body(self) -> bool:
        return any(not _is_name(column) for field in ("text", "title") for column in self.columns.get(field, ()))


def choose(pairs: Iterable[tuple[str, str]]) -> Chosen:
    chosen: dict[str, list[str]] = {}
    for name, column in pairs:
        field = _FIELD_OF_PLAIN.get(plain_name(name))
        if not field:
            raise AdwatchError(f"--field {name}=…: an ad has no such field. It has {', '.join(FIELDS)}")
        columns = chosen.setdefault(field, [])
        if column.strip() and column not in columns:
            columns.append(column)
    return chosen


def column_name(key: str) -> str:
    """A key without its places in lists."""
    return INDEX.sub("", key)


def make_plan(keys: tuple[str, ...], chosen: Chosen, refused: frozenset[str] = frozenset()) -> Plan:
    """`refused` names columns that only `chosen` may take."""
    basic = basic_steps(keys)
    grouped = _group([*keys[:MAX_COLUMNS], *(key for key, _, _ in basic if key not in keys[:MAX_COLUMNS])])
    picked = {field: [c for name in names for c in _find(grouped, name, field)] for field, names in chosen.items()}
    # A record may lack the chosen column, being another producer's or written by `ingest`. It keeps what it says.
    may_yield = FIELDS if _AD_KEYS.issuperset(keys) else ("text", "title", *CONTACT_FIELDS)
    picked = {field: found for field, found in picked.items() if found or not chosen[field] or field not in may_yield}
    spoken_for = refused.union(column.name for columns in picked.values() for column in columns)
    free = {name: keys for name, keys in grouped.items() if name not in spoken_for}
    columns = _by_name(free, [key for key, _, _ in basic])
    if "text" not in columns and "title" not in columns and (wrapper := _wrapper(free)):
        columns |= _by_name({name: keys for name, keys in free.items() if name.startswith(wrapper)}, [], len(wrapper))
    if "phone" in picked:  # A handle needs its column's name, to tell which network it is on.
        named = [column._replace(meaning=_meaning(column.name)) for column in picked["phone"]]
        picked["handle"] = [column for column in named if column.meaning and column.meaning.field == "handle"]
    columns = {field: found for field, found in (columns | picked).items() if found}
    if "title" in columns and "text" not in columns and any(map(_names_a_price, free)):
        columns["title"] = list(map(_as_name_of_goods, columns["title"]))

    taken = {field: [key for column in found for key in column.keys] for field, found in columns.items()}
    taken_keys = {key for found in taken.values() for key in found}
    has_text = "text" in columns and not chosen
    openable = frozenset(key for key in keys[:MAX_COLUMNS] if not has_text or key in taken_keys or _may_lead_on(key))
    taken_basically = defaultdict(list)
    for key, field, _ in basic:
        taken_basically[field].append(key)
    # The basic reading stops at a field's first column, where every column of contacts counts.
    joined = {field for field in CONTACT_FIELDS if len(taken.get(field, ())) > 1}
    same = (
        frozenset(field for field, found in taken_basically.items() if taken.get(field) == found) - joined - {*picked}
    )
    may_nest = "text" not in columns or any(map(_may_lead_on, openable - taken_keys))
    is_basic = same == taken_basically.keys() == taken.keys() - {"category", "scraped_at"} and not (
        may_nest or chosen or len(basic) > len(same) or any(key in keys for key in OWN_KEYS)
    )
    things = listed("words", "thing_columns")
    return Plan(
        columns,
        basic,
        basic_fields=same if same == taken_basically.keys() else frozenset(),
        is_basic=is_basic,
        may_have_age=may_nest or "age" in columns or any(_leaf(key) in listed("qualifiers", "any") for key in openable),
        openable=openable,
        dropped=frozenset(keys).difference(taken_keys, OWN_KEYS),
        thing_keys=tuple(key for key in keys[:MAX_COLUMNS] if "age" in columns and _leaf(key) in things),
    )


def names_other_things(name: str) -> bool:
    """Whether a column is one of prices, ids, images or the like."""
    return not listed("words", "other").isdisjoint(words_in(name))


def _group(keys: Sequence[str]) -> dict[str, tuple[str, ...]]:
    groups = defaultdict(list)
    for key in keys:
        groups[column_name(key)].append(key)
    # Some exports sort their columns as text, with 10 before 2.
    return {name: tuple(sorted(keys, key=_indexes)) for name, keys in groups.items()}


def _indexes(key: str) -> list[int]:
    return list(map(int, INDEX.findall(key)))


def _by_name(grouped: Mapping[str, tuple[str, ...]], basic: list[str], skip: int = 0) -> dict[str, list[Column]]:
    """Each field's columns, the best first. `skip` is the length of a wrapper's name."""
    columns = defaultdict(list)
    for name, keys in grouped.items():
        if meaning := _meaning(keys[0][skip:]):
            columns[meaning.field].append(Column(name, keys, meaning))

    def rank(column: Column) -> tuple[bool, int, Meaning]:
        assert column.meaning
        return (
            column.meaning.last_resort,
            basic.index(column.name) if column.name in basic else len(basic),
            column.meaning,
        )

    if "title" in columns and not all(map(_is_name, columns["title"])):
        columns["title"] = [column for column in columns["title"] if not _is_name(column)]
    return {field: sorted(found, key=rank) for field, found in columns.items()}


def _is_name(column: Column) -> bool:
    """Whether a column stands in for the title under a name such as `name`, which may be the poster's."""
    return bool(column.meaning and column.meaning.field == "title" and column.meaning.last_resort)


def _names_a_price(name: str) -> bool:
    return not listed("words", "prices").isdisjoint(words_in(name))


def _as_name_of_goods(column: Column) -> Column:
    return column._replace(meaning=column.meaning._replace(last_resort=False)) if column.meaning else column


@lru_cache(maxsize=8192)
def _meaning(key: str) -> Meaning | None:
    meaning = meaning_of(plain_name(column_name(key)))
    if meaning and meaning.field == "age" and _leaf(key).replace(meaning.name, "") in listed("words", "ageing"):
        return None
    if meaning and (index := INDEX.search(key)) and meaning.field not in (*CONTACT_FIELDS, "age", "images"):
        # `description/0/text` is a paragraph of this ad, and `data/0/text` is the text of another.
        whole_list = meaning_of(plain_name(key[: index.start()]))
        if not whole_list or (whole_list.field != meaning.field and whole_list.field != "city"):
            return None
    return meaning


def _wrapper(grouped: Mapping[str, tuple[str, ...]]) -> str | None:
    """The start of the shortest path that leads to a text or a title, as `payload.` does in `payload.title`."""
    wrappers = []
    for name, keys in grouped.items():
        leaf = _PATH_MARK.split(name)[-1]
        wrapper, meaning = name.removesuffix(leaf), meaning_of(plain_name(leaf))
        if wrapper and keys == (name,) and meaning and meaning.field in ("text", "title") and not meaning.last_resort:
            wrappers.append(wrapper)
    posters = listed("qualifiers", "poster")
    fit = (wrapper for wrapper in wrappers if not names_other_things(wrapper) and posters.isdisjoint(words_in(wrapper)))
    return min(fit, key=lambda wrapper: len(_PATH_MARK.findall(wrapper)), default=None)


def _find(grouped: Mapping[str, tuple[str, ...]], wanted: str, field: str) -> list[Column]:
    """The column that the user means, or else the columns inside the object that they mean."""
    every = [(name, keys) for name, keys in grouped.items()]
    every += [(key, (key,)) for name, keys in grouped.items() for key in keys if key != name]
    for spell in (lambda name: name.replace(STEP, ".")), plain_name:
        if found := [Column(name, keys, None) for name, keys in every if spell(name) == spell(wanted) != ""]:
            return found
    inside = [
        Column(name, keys, None)
        for name, keys in grouped.items()
        if any(plain_name(name[: mark.start()]) == plain_name(wanted) for mark in _PATH_MARK.finditer(name))
    ]
    named = [column for column in inside if (meaning := meaning_of(_leaf(column.name))) and meaning.field == field]
    return named or inside


def _leaf(key: str) -> str:
    return plain_name(_PATH_MARK.split(key)[-1])


def _may_lead_on(key: str) -> bool:
    """Whether a key could be the start of a field's name, as `seller` is of `seller.phone`."""
    name = plain_name(key)
    return 0 < len(name) <= LONGEST_NAME and is_made_of(name, None)
