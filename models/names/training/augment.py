"""Variations of a labelled text, so that a model learns a name's context and not the name or its typography."""

import random
import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, pairwise

import wordfreq

from adwatch.models.languages import tables
from adwatch.models.names.evidence import NEAR_KM, kilometres_to
from adwatch.models.names.training.examples import Example, Mention
from adwatch.models.names.training.gazetteer import load_gazetteer
from adwatch.schemas.enriched import PLACEHOLDER, MaskedText, Place

_LEET = str.maketrans("aeioAEIO", "43104310")
_BOLD = {ord("A") + at: 0x1D400 + at for at in range(26)} | {ord("a") + at: 0x1D41A + at for at in range(26)}
# Public corpora put spaces around punctuation, which ads don't.
_LOOSE = re.compile(r" (?=[.,!?:;)%]|['’] ?(?:s|m|t|re|ve|ll|d)\b|n['’]t\b)|(?<=[(#@]) ")
_TIGHT = re.compile(r"(?<=\w)(?=[.,!?:;)'’])")
_WORD = re.compile(r"(?<![\w\[])[^\W\d_]{4,}(?![\w\]])")
_ONE_OR_TWO_WORDS = re.compile(r"(?=\b(([^\W\d_]{2,})(?:\.? [^\W\d_]+)?)\b)")
LANGUAGES = ("en", "es", "fr", "pt", "de")
# How often a name becomes an ordinary word (Pepper), a town becomes another (Madison), and a word that is no name
# becomes a rare or misspelt one. Each leaves only the context to tell the two kinds apart.
WORD_AS_NAME, OTHER_TOWN, RARE_WORD, MISSPELT = 0.04, 0.4, 0.03, 0.015
# How often a word of a longer ad becomes a ware: a companion may mention her piano.
STRAY_WARE = 0.01
# In a text that offers nobody, how often a capitalised word becomes a name, as makes and models are.
NAME_AS_WARE = 0.08
# How often an ad loses its title, and how often a text that offers nobody gains a contact, which listings never have.
UNTITLED, WITH_CONTACT = 0.1, 0.3
RENAMED_IN_ADS, RENAMED_ELSEWHERE = 0.65, 0.5
# How often a name in an ad grows into a list, all of whose names have its role, and how often a town does.
LISTED, TOWNS_LISTED = 0.1, 0.1
_JOINERS = [(", ", " and "), (", ", ", "), (", ", " or "), (", ", " & "), (" & ", " & "), (" n ", " n "), (" ", " ")]
_JOINERS += [(", ", f" {word} ") for word in ("y", "e", "et", "und")]
_JOINERS += [(sign, sign) for sign in (" ", ", ", "\n", "/", " / ", " - ", " + ", " | ", " • ", " 💕 ")]
# How often someone who is not advertised takes a name from the labelled text, where most are public figures.
FAMOUS = 0.25
_DECORATIONS = "✨💋🌹💕🔥⭐🌸💎♡★~*•|"


def _cased_like(model: str, name: str) -> str:
    return name.upper() if model.isupper() else name.lower() if model.islower() else name


def _keeping_placeholders(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: "".join(part if at % 2 else change(part) for at, part in enumerate(PLACEHOLDER.split(text)))


_CASINGS = [_keeping_placeholders(str.lower), str.upper, _keeping_placeholders(str.title)]


def _misspelt(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    slips = [
        word[:at] + word[at + 1 :],
        word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        word[: at + 1] + word[at:],
    ]
    slip = rng.choice([*slips, word.rstrip("sS") + _cased_like(word[-1], "z"), word + word[-1] * 2])
    return slip.capitalize() if rng.random() < 0.4 else slip


@cache
def _towns_in(text: str, place: Place) -> re.Pattern[str] | None:
    """Finds the towns near the ad's own that its text names."""
    found = {name for names in _ONE_OR_TWO_WORDS.findall(text) for name in names}
    near = [name for name in found if len(name) > 3 and kilometres_to(name.lower(), place) <= NEAR_KM]
    near = [name for name in near if not name.islower() or wordfreq.zipf_frequency(name, "en") < 4.5]
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(near, reverse=True)))})\b") if near else None


class Augmenter:
    def __init__(self, examples: Sequence[Example]) -> None:
        gazetteer = load_gazetteer()
        self.given, self.family = list(gazetteer.given), list(gazetteer.family)
        self.given_weights = list(accumulate(gazetteer.given.values()))
        self.towns = list(gazetteer.places)
        self.name_like_towns = [town for town in self.towns if town in gazetteer.given]
        named = {name.lower() for name in (*self.given, *self.family)}
        listed = [wordfreq.top_n_list(language, 25_000)[1000:] for language in LANGUAGES]
        words = [[word for word in common if word.isalpha() and word not in named] for common in listed]
        self.words = [word.title() for word in words[0] if not word.endswith(("s", "ed", "ing", "ly"))]
        self.rare_words = [word for common in words for word in common]
        self.wares = [ware for phrases in tables("classifieds.toml").values() for ware in phrases["wares"]]
        written = [(example.text[a:b], role) for example in examples for a, b, role in example.mentions]
        marked = {name for name, role in written if role}
        others = {name for name, role in written if role is None}
        self.famous = sorted(name for name in others if name.istitle() and name.replace(" ", "").isalpha())
        self.stage_names = sorted({name.title() for name in marked if name.isalpha()}) or self.given

    def _given_name(self, rng: random.Random, in_ad: bool) -> str:
        if in_ad and rng.random() < WORD_AS_NAME:
            return rng.choice(self.words)
        if in_ad and rng.random() < 0.5:
            return rng.choice(self.stage_names)
        name = rng.choices(self.given, cum_weights=self.given_weights)[0]
        if rng.random() < 0.12:
            # An invented name, which no list holds.
            name = name[: rng.randint(2, 4)] + rng.choice(self.stage_names)[-rng.randint(2, 4) :].lower()
        return name

    def _distort(self, name: str, rng: random.Random) -> str:
        at = rng.choice([len(name) - 1, rng.randrange(len(name))])
        return rng.choice(
            [
                rng.choice("  .-*_").join(rng.choice([name, name.upper()])),
                name[:at] + name[at] * rng.randint(2, 5) + name[at + 1 :],
                name[0] + name[1:].translate(_LEET),
                name.translate(_BOLD),
            ]
        )

    def _rename(self, name: str, in_ad: bool, swaps: dict[str, str], rng: random.Random) -> str:
        parts = name.split(" ")
        if not all(part.isalpha() and len(part) > 1 for part in parts):
            return name
        for at, part in enumerate(parts):
            if part.lower() not in swaps:
                is_family = at or (not in_ad and len(parts) == 1 and rng.random() < 0.3)
                swaps[part.lower()] = rng.choice(self.family) if is_family else self._given_name(rng, in_ad)
        return " ".join(_cased_like(part, swaps[part.lower()]) for part in parts)

    def _town(self, like: str, rng: random.Random) -> str:
        return _cased_like(like, rng.choice(self.name_like_towns if rng.random() < 0.3 else self.towns))

    def _reword(self, piece: str, example: Example, rng: random.Random) -> str:
        """Changes a stretch of an ad that holds no person's name."""

        def word(found: re.Match[str]) -> str:
            written, chance = found[0], rng.random()
            if chance < STRAY_WARE and len(example.text) > 80:
                return _cased_like(written, rng.choice(self.wares).title())
            if chance < RARE_WORD:
                return _cased_like(written, rng.choice(self.rare_words).title())
            if not example.offering and not written.islower() and rng.random() < NAME_AS_WARE:
                return _cased_like(written, self._given_name(rng, True))
            return _misspelt(written, rng) if chance > 1 - MISSPELT else written

        def town(found: re.Match[str]) -> str:
            towns = [self._town(found[0], rng) if rng.random() < OTHER_TOWN else found[0]]
            if rng.random() < TOWNS_LISTED:
                towns += [self._town(found[0], rng) for _ in range(rng.randint(1, 3))]
            return rng.choice([", ", ", ", " ", "/", " - "]).join(towns)

        towns = example.place and _towns_in(example.text, example.place)
        return _WORD.sub(word, towns.sub(town, piece) if towns else piece)

    def _recast(self, pieces: list[str], roles: list[bool | None], rng: random.Random) -> None:
        """Changes an ad's people in place. `pieces` has its names at the odd places, and `roles` one for each."""
        for number in reversed(range(len(roles))):
            at = 2 * number + 1
            if not roles[number] and self.famous and rng.random() < FAMOUS:
                pieces[at] = _cased_like(pieces[at], rng.choice(self.famous))
            elif pieces[at].isalpha() and rng.random() < LISTED:
                inner, last = rng.choice(_JOINERS)
                for joiner in [last, *[inner] * rng.randint(0, 3)]:
                    pieces[at + 1 : at + 1] = [joiner, _cased_like(pieces[at], self._given_name(rng, True))]
                    roles.insert(number, roles[number])
        for at in range(1, len(pieces), 2):
            if pieces[at].isalpha() and rng.random() < 0.04:
                pieces[at] = self._distort(pieces[at], rng)
            if rng.random() < 0.03:
                decoration = rng.choice(_DECORATIONS)
                pieces[at - 1] += decoration
                pieces[at + 1] = decoration + pieces[at + 1]

    def vary(self, example: Example, rng: random.Random) -> Example:
        edges = [0, *(at for mention in example.mentions for at in mention[:2]), len(example.text)]
        if edges != sorted(edges):
            return example
        pieces = [example.text[start:end] for start, end in pairwise(edges)]
        roles = [mention.advertised for mention in example.mentions]
        in_ad = example.offering is not None or any(role is not None for role in roles)
        if rng.random() < (RENAMED_IN_ADS if in_ad else RENAMED_ELSEWHERE):
            swaps: dict[str, str] = {}
            pieces[1::2] = [self._rename(name, in_ad, swaps, rng) for name in pieces[1::2]]
        if in_ad:
            pieces[::2] = [self._reword(piece, example, rng) for piece in pieces[::2]]
            self._recast(pieces, roles, rng)
            if rng.random() < UNTITLED:
                pieces[0] = pieces[0].split("\n", 1)[-1]
            if example.offering is False and rng.random() < WITH_CONTACT:
                pieces[-1] += " [PHONE]"
        if (spacing := rng.random()) < 0.35:
            pieces[::2] = [_LOOSE.sub("", piece) if spacing < 0.3 else _TIGHT.sub(" ", piece) for piece in pieces[::2]]
        if rng.random() < 0.25:
            pieces = list(map(rng.choices(_CASINGS, (6, 2, 1))[0], pieces))
        elif rng.random() < 0.05:
            pieces[1::2] = map(rng.choice([str.lower, str.upper]), pieces[1::2])
        ends = list(accumulate(map(len, pieces)))
        mentions = map(Mention, ends[::2], ends[1::2], roles)
        return example._replace(text=MaskedText("".join(pieces)), mentions=tuple(mentions))
