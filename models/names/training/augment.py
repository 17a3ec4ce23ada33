"""Variations of a labelled text, so that a model learns a name's context and not the name or its typography."""

import random
import re
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import wordfreq

from adwatch.models.names.training.examples import Example, Mention
from adwatch.models.names.training.gazetteer import load_gazetteer
from adwatch.schemas.enriched import PLACEHOLDER, MaskedText

_LEET = str.maketrans("aeioAEIO", "43104310")
_BOLD = {ord("A") + at: 0x1D400 + at for at in range(26)} | {ord("a") + at: 0x1D41A + at for at in range(26)}
# Public corpora put spaces around punctuation, which ads don't.
_LOOSE = re.compile(r" (?=[.,!?:;)%]|['’] ?(?:s|m|t|re|ve|ll|d)\b|n['’]t\b)|(?<=[(#@]) ")
_TIGHT = re.compile(r"(?<=\w)(?=[.,!?:;)'’])")
_PLACE = re.compile(r"(?<=\b(?:in|In) )[A-Z][a-z]{3,}|(?:(?<=\b[nN]ear )|(?<=\b[vV]isiting ))[A-Z][a-z]{3,}")
_LONG_WORD = re.compile(r"\b[A-Za-z][a-z]{4,}\b")
# How often a name becomes an ordinary word (Pepper), a place takes a person's name (in Madison), and a word that is no
# name becomes a rare one. Each leaves only the context to tell the two kinds apart.
WORD_AS_NAME, NAME_AS_PLACE, RARE_WORD = 0.06, 0.3, 0.02
RENAMED_IN_ADS, RENAMED_ELSEWHERE = 0.8, 0.5
# How often a name in an ad grows into a list, all of whose names have its role.
LISTED = 0.05
_JOINERS = [(", ", " and "), (", ", ", "), (", ", " or "), (", ", " & "), (" & ", " & "), (" n ", " n ")]
_JOINERS += [(sign, sign) for sign in ("/", " / ", " + ", " | ", " • ", " 💕 ")]
# How often someone who is not advertised takes a name from the labelled text, where most are public figures.
FAMOUS = 0.25
_DECORATIONS = "✨💋🌹💕🔥⭐🌸💎♡★~*•|"


def _cased_like(model: str, name: str) -> str:
    return name.upper() if model.isupper() else name.lower() if model.islower() else name


def _keeping_placeholders(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: "".join(part if at % 2 else change(part) for at, part in enumerate(PLACEHOLDER.split(text)))


_CASINGS = [_keeping_placeholders(str.lower), str.upper, _keeping_placeholders(str.title)]


class Augmenter:
    def __init__(self, examples: Sequence[Example]) -> None:
        gazetteer = load_gazetteer()
        self.given, self.family = list(gazetteer.given), list(gazetteer.family)
        self.given_weights = list(accumulate(gazetteer.given.values()))
        self.places = list(gazetteer.places)
        named = {name.lower() for name in (*self.given, *self.family)}
        words = [word for word in wordfreq.top_n_list("en", 25_000)[2000:] if word.isalpha() and word not in named]
        self.words = [word.title() for word in words if not word.endswith(("s", "ed", "ing", "ly"))]
        foreign = (word for language in ("es", "pt", "fr") for word in wordfreq.top_n_list(language, 3000, "small"))
        self.rare_words = words[::2] + [word for word in foreign if word.isalpha() and word not in named]
        marked = {text[start:end] for text, mentions in examples for start, end, offered in mentions if offered}
        others = {text[start:end] for text, mentions in examples for start, end, offered in mentions if offered is None}
        self.famous = sorted(name for name in others if name.istitle() and name.replace(" ", "").isalpha())
        self.stage_names = sorted({name.title() for name in marked if name.isalpha()}) or self.given

    def _given_name(self, rng: random.Random, in_ad: bool) -> str:
        if in_ad and rng.random() < WORD_AS_NAME:
            return rng.choice(self.words)
        if in_ad and rng.random() < 0.4:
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
                swaps[part.lower()] = rng.choice(self.family) if at else self._given_name(rng, in_ad)
        return " ".join(_cased_like(part, swaps[part.lower()]) for part in parts)

    def _reword(self, text: str, rng: random.Random) -> str:
        def rare(found: re.Match[str]) -> str:
            return _cased_like(found[0], rng.choice(self.rare_words).title()) if rng.random() < RARE_WORD else found[0]

        def place(found: re.Match[str]) -> str:
            return rng.choice(rng.choice([self.stage_names, self.places])) if rng.random() < NAME_AS_PLACE else found[0]

        return _PLACE.sub(place, _LONG_WORD.sub(rare, text))

    def _recast(self, pieces: list[str], roles: list[bool | None], rng: random.Random) -> None:
        """Changes an ad's people in place. `pieces` has its names at the odd places, and `roles` one for each."""
        pieces[::2] = [self._reword(piece, rng) for piece in pieces[::2]]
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
        in_ad = any(role is not None for role in roles)
        if rng.random() < (RENAMED_IN_ADS if in_ad else RENAMED_ELSEWHERE):
            swaps: dict[str, str] = {}
            pieces[1::2] = [self._rename(name, in_ad, swaps, rng) for name in pieces[1::2]]
        if in_ad:
            self._recast(pieces, roles, rng)
        if (spacing := rng.random()) < 0.35:
            pieces[::2] = [_LOOSE.sub("", piece) if spacing < 0.3 else _TIGHT.sub(" ", piece) for piece in pieces[::2]]
        if rng.random() < 0.25:
            pieces = list(map(rng.choices(_CASINGS, (6, 2, 1))[0], pieces))
        elif rng.random() < 0.05:
            pieces[1::2] = map(rng.choice([str.lower, str.upper]), pieces[1::2])
        ends = list(accumulate(map(len, pieces)))
        mentions = map(Mention, ends[::2], ends[1::2], roles)
        return Example(MaskedText("".join(pieces)), tuple(mentions))
