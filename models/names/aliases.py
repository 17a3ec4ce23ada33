"""Groups the names of a cluster into people: spelling variants and short forms are one person."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from adwatch.models import languages
from adwatch.models.names.spelling import readings
from adwatch.models.words import fold

# Applied in order, these leave one spelling for each sound: Kaylee, Kayleigh and Kailey; Sophia and Sofia.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"[^\w]", ""),
        (r"(\w)\1{2,}", r"\1\1"),
        (r"^mc", "mac"),
        (r"ph", "f"),
        (r"(?<=\w\w)j(?=a$)", "i"),
        (r"ch(?=[rl])|ck|cqu|que?$|c(?![eiyh])", "k"),
        (r"c(?=[eiy])|z", "s"),
        (r"x+", "ks"),
        (r"(?<=\w\w)(?:eigh|ee|ey|ie|y)$", "i"),
        (r"(?<=[oa])e$", "i"),
        (r"ee|y", "i"),
        (r"ae", "ai"),
        (r"(?<=^\w)ait(?=l)", "ate"),
        (r"(?<=[aeiou])h(?![aeiou])|(?<=[rtkj])h", ""),
        (r"(\w)\1", r"\1"),
        (r"(?<=[aeiou]\w)e$(?<=[nktl]e)(?<!ane|ine|ate|ale|ole)", ""),
    ]
]
# A vowel that writers drop or mistake: one between consonants after the first syllable, or a silent e.
_WEAK_VOWEL = re.compile(r"(?<=\w[^aeiou])(?:[aeiou](?=[^aeiou]\w)|e$)")
# A clipped name stops at a consonant, or at i or o: Steph, Cami, Caro. Maria is no short form of Mariana.
_CLIP = re.compile(r"\w{2,}[^aeiou]|\w{3,}[io]")
_TITLES = {"miss", "ms", "mrs", "mr", "mistress", "madam", "madame", "lady", "goddess", "lil", "baby"}
_TITLES |= {"senorita", "srta", "senora", "dona", "mlle", "mademoiselle", "maitresse", "frau", "herrin"}
# From this many sounds on, one slip inside a name leaves it the same name. Mia and Mila, Maria and Marta are shorter.
SLIP_LENGTH = 6
# A name is tried with so many of the people that it may belong to, which bounds the work on thousands of look-alikes.
MOST_TRIES = 16


class _Name(NamedTuple):
    """A given name's spellings share one of their `variants`. Its short forms sound like one of its `clips`."""

    sound: str
    family: str
    variants: tuple[str, ...]
    clips: tuple[str, ...]


class _Person(NamedTuple):
    """`lists` numbers the sets of names offered side by side that the person is in."""

    names: list[str]
    families: set[str]
    lists: set[int]


def _sound(word: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return word


def _slips(sound: str) -> list[str]:
    """A long name without one weak vowel: Destiny and Destany meet there, and Brittany finds Britney."""
    vowels = _WEAK_VOWEL.finditer(sound, 2) if len(sound) >= SLIP_LENGTH else ()
    return [sound[: found.start()] + sound[found.end() :] for found in vowels]


@lru_cache(1)
def _listed_clips() -> dict[str, list[str]]:
    """The short forms that are more than a name's first letters. Each language lists them as "name: short short"."""
    clips: dict[str, list[str]] = defaultdict(list)
    listed = (
        line for path in languages.files("short-forms.txt").values() for line in path.read_text("utf-8").splitlines()
    )
    for long, *shorts in (fold(line).replace(":", " ").split() for line in listed if line):
        for variant in (sound := _sound(long), *_slips(sound)):
            clips[variant] += map(_sound, shorts)
    return clips


@lru_cache(100_000)
def _parse(name: str) -> _Name:
    parts = (name.lower() if name.isascii() else fold(name)).replace(".", " ").split() or [""]
    if len(parts) > 2 and all(len(part) == 1 for part in parts):
        parts = ["".join(parts)]
    given, *rest = parts[1:] if parts[0] in _TITLES and len(parts) > 1 else parts
    sounds = [_sound(reading) for reading in readings(given)]
    sound = sounds[0] or name
    variants = (*dict.fromkeys([sound, *filter(None, sounds)]), *_slips(sound))
    listed = [clip for variant in variants for clip in _listed_clips().get(variant, ())]
    clips = dict.fromkeys([*listed, *filter(_CLIP.fullmatch, (sound[:end] for end in range(len(sound) - 1)))])
    return _Name(sound, _sound(rest[-1]) if rest else "", variants, tuple(clips))


def sounds_of(name: str) -> tuple[tuple[str, ...], str]:
    """The sounds of a given name, of which its other spellings share one, and the sound of its family name if any."""
    parsed = _parse(name)
    return parsed.variants, parsed.family


def _accepts(person: _Person, lists: set[int], family: str) -> bool:
    """Ava S. may be Ava Sinclair. Ava Stone is not, and neither is an Ava who was offered beside her."""
    return lists.isdisjoint(person.lists) and all(
        family.startswith(other) or other.startswith(family) for other in person.families
    )


def group_aliases(counts: Mapping[str, int], together: Iterable[frozenset[str]] = ()) -> list[list[str]]:
    """The people behind the names, each as its spellings, the most used first.

    `counts` has each name's number of ads, and `together` the sets of names that one ad offered side by side.
    A short form joins one person and never bridges two: Sam goes to Samantha or to Samira, and those stay apart.
    """
    lists: dict[str, set[int]] = defaultdict(set)
    for number, names in enumerate(together):
        for name in names:
            lists[name].add(number)
    parsed = {name: _parse(name) for name in counts}
    shortened = {clip for name in parsed.values() for clip in name.clips}
    people: list[_Person] = []
    by_variant: dict[str, list[_Person]] = defaultdict(list)
    by_clip: dict[str, list[_Person]] = defaultdict(list)

    def fullest_first(name: str) -> tuple[bool, int, bool, int, str]:
        sound, family, *_ = parsed[name]
        return sound in shortened, -len(sound), not family, -counts[name], name

    for name in sorted(counts, key=fullest_first):
        sound, family, variants, clips = parsed[name]
        likely = [person for variant in variants for person in by_variant.get(variant, ())[:MOST_TRIES]]
        likely += sorted(by_clip.get(sound, ())[:MOST_TRIES], key=lambda person: -counts[person.names[0]])
        person = next((person for person in likely if _accepts(person, lists[name], family)), None)
        if person is None:
            people.append(person := _Person([], set(), set()))
            for clip in clips:
                by_clip[clip].append(person)
        person.names.append(name)
        person.lists.update(lists[name])
        if family:
            person.families.add(family)
        for variant in variants:
            by_variant[variant].append(person)
    return [sorted(person.names, key=lambda name: (-counts[name], name)) for person in people]
