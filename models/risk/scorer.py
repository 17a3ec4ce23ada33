"""Scores how much an ad deserves review, and says why."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress, count
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from adwatch.models.folders import model_folder
from adwatch.models.names.tagger import Names, NameTagger
from adwatch.models.risk.indicators import (
    COLUMN,
    DISGUISED_PHONE_REASON,
    INDICATORS,
    SEVERAL_NAMES_REASON,
    WORDING_REASON,
)
from adwatch.models.risk.model import Model
from adwatch.models.risk.people import People, Places
from adwatch.models.risk.quotes import Quoter, quote
from adwatch.models.risk.reader import Reading
from adwatch.models.words import Words

# Most ads have some term that raises the score a little. The wording is a reason where it multiplies the odds by five,
# or where a high score has no other.
NOTABLE_WORDING = float(np.log(5))
HIGH_SCORE = 0.4
# Enough to rank ads by, and the same on every processor.
DECIMALS = 6

_SEVERAL, _DISGUISED = COLUMN["several_people"], COLUMN["disguised_phone"]


class Scored(Protocol):
    """What the priority reads of a masked ad, apart from its words."""

    @property
    def disguised_phone(self) -> bool: ...


class Priority(NamedTuple):
    score: float
    reasons: list[str]


class RiskScorer:
    def __init__(self, folder: Path, models: Path | None = None) -> None:
        self.model, phrases = Model.load(folder)
        self.reader = self.model.reader(phrases)
        self.people = People(phrases, lambda words, places: self.tagger.find(words, places))
        self._models = models
        idf, self._term_weights = np.array([*self.model.terms.values()]).reshape(-1, 2).T
        self._gains = np.zeros(len(self.reader.dictionary))
        self._gains[1 : len(idf) + 1] = idf * self._term_weights
        self._is_stop_word = self.reader.dictionary.marks(self.reader.stop_terms)
        self._weights = np.array([self.model.indicators.get(name, 0.0) for name in COLUMN])
        self._is_reason = (self._weights > 0) & [bool(reason) for _, reason in INDICATORS]
        self._ranks = np.argsort(-self._weights, kind="stable").argsort().tolist()

    @classmethod
    def load(cls, models: Path | None = None) -> "RiskScorer":
        return cls(model_folder("risk", models), models)

    @cached_property
    def tagger(self) -> NameTagger:
        return NameTagger.load(self._models)

    def score(
        self, masked: Sequence[Scored], words: Words, names: Sequence[Names], places: Places = None
    ) -> list[Priority]:
        reading = self.reader.read(words)
        people = self.people.without_origins(reading.terms, reading.unread, names, places)
        several = [len(found.advertised) > 1 for found in people]
        reading.add(several, [ad.disguised_phone for ad in masked])
        quoter = Quoter(reading, self._is_stop_word)
        signs = self._signs(reading, quoter, several)

        explained = np.bincount([ad for ad, _ in signs], [self._weights[column] for _, column in signs], len(words))
        wording = np.bincount(reading.rows, reading.values * self._term_weights.take(reading.columns), len(words))
        unexplained = (reading.shown * self._weights).sum(axis=1) - explained + wording
        if limit := self.model.unexplained_limit:
            unexplained = np.minimum(unexplained, limit * np.tanh(unexplained / limit))
        scores = (0.5 + 0.5 * np.tanh((self.model.bias + explained + unexplained) / 2)).round(DECIMALS)

        reasons: list[list[str]] = [[] for _ in names]
        for (ad, column), quoted in signs.items():
            # The tagger may find a second name only once the origin is cut out. No reason claims more than it reports.
            if column == _SEVERAL and several[ad] and len(names[ad].advertised) > 1:
                reasons[ad].append(f"{SEVERAL_NAMES_REASON}: {', '.join(map(quote, _as_written(people[ad])))}")
            elif column == _DISGUISED:
                reasons[ad].append(DISGUISED_PHONE_REASON)
            elif quoted:
                reasons[ad].append(f"{INDICATORS[column].reason}: {quoted}")
        notable = np.minimum(wording, unexplained) >= NOTABLE_WORDING
        notable |= (scores >= HIGH_SCORE) & np.array([not given for given in reasons], bool)
        if notable.any():
            for ad, quoted in quoter.wording(notable, self._gains, self._is_reason).items():
                reasons[ad].append(f"{WORDING_REASON}: {quoted}")
        return list(map(Priority, scores.tolist(), reasons))

    def _signs(self, reading: Reading, quoter: Quoter, several: Sequence[bool]) -> dict[tuple[int, int], str]:
        """For each ad, the indicators that are reasons, weightiest first, each with the quote of its phrase if any."""
        quotes = {(ad, _SEVERAL): "" for ad in compress(count(), several)}
        quotes |= {(ad, _DISGUISED): "" for ad in np.flatnonzero(reading.shown[:, _DISGUISED]).tolist()}
        quotes |= {(ad, COLUMN["low_weight"]): quote(words) for ad, words in reading.low_weights.items()}
        quotes |= quoter.phrases(self._is_reason)
        signs = [sign for sign in quotes if self._is_reason[sign[1]]]
        return {sign: quotes[sign] for sign in sorted(signs, key=lambda sign: self._ranks[sign[1]])}


def _as_written(names: Names) -> list[str]:
    written = {mention.casefold(): mention for mention in reversed(names.mentions)}
    return [written.get(name, name) for name in names.advertised]
