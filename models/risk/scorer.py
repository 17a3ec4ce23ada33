"""Scores how much an ad deserves review, and says why."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from adwatch.models.folders import model_folder
from adwatch.models.names.tagger import Names, NameTagger
from adwatch.models.risk.indicators import COLUMN, COMMON_PHRASES, INDICATORS
from adwatch.models.risk.model import Model
from adwatch.models.risk.people import several_names
from adwatch.models.risk.reader import Floats, Reading, Shown
from adwatch.models.words import Words

# Most ads have some term that raises the score a little. The wording is a reason where it multiplies the odds by five,
# or helps to take them past even.
NOTABLE_WORDING = float(np.log(5))
QUOTED_TERMS = 3
# Enough to rank ads by, and the same on every processor.
DECIMALS = 6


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
        self._models = models
        self._terms = [term.upper() if term.startswith("[") else term for term in self.model.terms]
        self._term_weights = np.array([weight for _, weight in self.model.terms.values()])
        self._weights = [self.model.indicators[name] for name in COLUMN]
        self._reasons = [indicator.reason for indicator in INDICATORS]
        for name, phrase in zip(COMMON_PHRASES, self.model.common_phrases, strict=False):
            self._reasons[COLUMN[name]] += f": “{phrase}”"
        self._weigh = lru_cache(None)(self._weigh_indicators)

    @classmethod
    def load(cls, models: Path | None = None) -> "RiskScorer":
        return cls(model_folder("risk", models), models)

    @cached_property
    def tagger(self) -> NameTagger:
        return NameTagger.load(self._models)

    def read(self, masked: Sequence[Scored], words: Words, names: Sequence[Names]) -> Reading:
        reading = self.reader.read(words)
        several = several_names(reading.terms, reading.origin, names, lambda again: self.tagger.find(again))
        reading.add(several, [ad.disguised_phone for ad in masked])
        return reading

    def score(self, masked: Sequence[Scored], words: Words, names: Sequence[Names]) -> list[Priority]:
        return self.judge(self.read(masked, words, names))

    def judge(self, reading: Reading) -> list[Priority]:
        """Reasons are what raised the score: the indicators, weightiest first, and then the wording."""
        weighed = list(map(self._weigh, (reading.shown @ (1 << np.arange(len(INDICATORS)))).tolist()))
        shares = reading.values * self._term_weights.take(reading.columns)
        wording = np.bincount(reading.rows, shares, len(weighed))
        odds = wording + [odds for odds, _ in weighed]
        scores = (0.5 + 0.5 * np.tanh(odds / 2)).round(DECIMALS).tolist()
        priorities = [Priority(score, [*reasons]) for score, (_, reasons) in zip(scores, weighed, strict=True)]
        notable = (wording >= NOTABLE_WORDING) | ((wording > 0) & (odds >= 0))
        for ad, terms in self._weightiest(reading, shares, notable).items():
            priorities[ad].reasons.append(f"Worded like ads that were labelled of interest: “{'”, “'.join(terms)}”")
        return priorities

    def _weigh_indicators(self, shown: int) -> tuple[float, tuple[str, ...]]:
        """The log-odds and the reasons for a set of indicators, given as one bit each."""
        weighed = sorted(
            ((weight, self._reasons[bit]) for bit, weight in enumerate(self._weights) if shown >> bit & 1), reverse=True
        )
        odds = self.model.bias + sum(weight for weight, _ in weighed)
        return odds, tuple(reason for weight, reason in weighed if weight > 0)

    def _weightiest(self, reading: Reading, shares: Floats, notable: Shown) -> dict[int, list[str]]:
        at = np.flatnonzero(notable.take(reading.rows) & (shares > 0))
        at = at.take(np.lexsort((-shares.take(at), reading.rows.take(at))))
        rows = reading.rows.take(at)
        leading = np.ones(len(at), bool)
        leading[QUOTED_TERMS:] = rows[QUOTED_TERMS:] != rows[:-QUOTED_TERMS]
        quoted: dict[int, list[str]] = {}
        for ad, column in zip(rows[leading].tolist(), reading.columns.take(at[leading]).tolist(), strict=True):
            quoted.setdefault(ad, []).append(self._terms[column])
        return quoted
