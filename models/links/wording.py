"""What two texts share in words, each n-gram weighed by who else uses it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.grams import FAMILIES, PAIR, PASSAGE, WORD, Grams, GramSets, Mask, covered, read_grams, runs
from adwatch.models.links.rarity import LASTING, OWNERS, USES, WRITERS, Rarity
from adwatch.models.links.sketch import Traits
from adwatch.models.words import Positions
from adwatch.schemas.enriched import MaskedText

Floats = NDArray[np.floating]
Evidence = dict[str, Floats]

FEW_POSTERS = (1, 4)
# The opening of a text, and its close, where footers stand.
END_SHARE = 0.3
# Sums that are told as their logarithm, and those that are told as a mean by weight.
_AMOUNTS = ("weight", "novel", "seldom used", "seldom owned", "gathered", "before tail", "opening", "close")
_MEANS = ("repeated", "mean uses", "mean owners", "mean lasting")
_COLON = read_grams([MaskedText(":")])[WORD][0]


class Texts(NamedTuple):
    """Texts beside their candidates. `rows[i]` is the text of pair i, and `old` has one text for each pair.

    `counted` says for each pair how many of its two texts the counts of n-grams include.
    """

    new: Grams
    old: Grams
    rows: Positions
    old_traits: Traits
    counted: Positions


class Wording:
    def __init__(self, texts: Texts, rarity: Rarity) -> None:
        self._texts, self._rarity = texts, rarity
        new, old = texts.new, texts.old
        self._new_words, self._old_words = new.lengths.take(texts.rows) + 1.0, old.lengths + 1.0
        self._partners = np.repeat(texts.rows, old.lengths)
        self._shared: list[Mask] = [GramSets(new, family).holds(self._partners, old) for family in FAMILIES]
        self._copied = covered(old, self._shared[PASSAGE])
        self._copied_words = old.total(np.flatnonzero(self._copied))
        self._starts, self._ends = runs(self._shared[PASSAGE], old.owners)
        # Where the passage that both texts end in starts. Strangers paste notices there, and a template goes beyond it.
        self._tails = old.offsets[1:].copy()
        closing = self._ends == old.offsets.take(old.owners.take(self._starts) + 1)
        self._tails[old.owners.take(self._starts[closing])] = self._starts[closing]
        self._source_owners = rarity.owners_on(texts.old_traits["source"])

    def evidence(self) -> Evidence:
        old, shorter = self._texts.old, np.minimum(self._new_words, self._old_words)
        evidence: Evidence = {
            "shorter": np.log(shorter),
            "length ratio": np.log(self._new_words / self._old_words),
            "length gap": np.abs(np.log(self._new_words / self._old_words)),
            "copied share": self._copied_words / shorter,
            "tail": np.log1p(old.offsets[1:] - self._tails),
            "own words": np.log1p(np.maximum(shorter - self._copied_words, 0)),
            "passages": np.log1p(old.total(self._starts)),
            "long passages": np.log1p(old.total(self._starts, (self._ends - self._starts) ** 2.0)) / 2,
            "source owners": np.log1p(np.minimum(self._source_owners, 200)),
            "counted": self._texts.counted / 2,
        }
        for family in FAMILIES:
            evidence |= self._family(family)
        return evidence

    def _family(self, family: int) -> Evidence:
        new, old, rows, old_traits, _ = self._texts
        rarity, new_words, old_words = self._rarity, self._new_words, self._old_words
        at = np.flatnonzero(self._shared[family])
        bounds = at.searchsorted(old.offsets)
        shared = np.diff(bounds)
        sums = _sums(self._terms(family, at, shared), bounds)
        whole = _sums({"all": rarity.weights(rarity.posters(new[family]))}, new.offsets)["all"].take(rows) + 0.5
        weight = sums["weight"]
        evidence = {name: np.log1p(sums[name]) for name in _AMOUNTS if name in sums}
        evidence |= {name: sums[name] / (weight + 0.2) for name in _MEANS}
        evidence |= {name: np.sqrt(sums[name] / (weight + 0.2)) for name in ("of source", "of store")}
        evidence["overlap"] = np.sqrt(weight / whole * np.sqrt(new_words / old_words))
        evidence["share"] = shared / np.maximum(new_words, old_words)
        evidence["mean weight"] = np.sqrt(weight / (shared + 1))
        evidence["title"] = np.sqrt(sums["title"] / (old_traits["title_words"] + 1.0))
        if family != PASSAGE:
            evidence["rest"] = np.sqrt(sums["rest"] / (old_words - self._copied_words + 3))
        evidence = {f"{name} {family}": values for name, values in evidence.items()}
        evidence |= {f"rare {family} {few}": np.log1p(sums[f"rare {few}"]) for few in FEW_POSTERS}
        if family == PAIR:
            evidence["labels"] = np.log1p(sums["labels"])
        if family == PASSAGE:
            evidence["passage uses"] = sums["passage uses"] / (shared + 0.5)
            evidence["same form"] = sums["same form"] / (shared + 1)
        return evidence

    def _terms(self, family: int, at: Positions, shared: Positions) -> dict[str, NDArray]:
        """What each shared n-gram adds to each sum. `at` has their places in the earlier texts, so many for each."""
        _, old, rows, old_traits, counted = self._texts
        rarity, hashes = self._rarity, old[family].take(at)

        def each(values: NDArray) -> Floats:
            return values.astype(np.float32).repeat(shared)

        table, prior = rarity.counts(hashes)
        posters = table[:, WRITERS] + prior
        weights, counts = rarity.weights(posters), np.ascontiguousarray(table.T, np.float32)
        place = (at - old.offsets[:-1].repeat(shared)).astype(np.float32)
        # Other texts and other owners that have the n-gram, and how many of those texts are candidates too.
        uses, owners = np.maximum(counts[USES] - each(counted), 0), np.maximum(counts[OWNERS] - 1, 0)
        near = GramSets.repeats(rows.repeat(shared), hashes).astype(np.float32)
        terms = {
            "weight": weights,
            "title": weights * (place < each(old_traits["title_words"])),
            "novel": weights * (prior == 0),
            "seldom used": weights / np.square(1 + uses / 6),
            "seldom owned": weights / (1 + np.square(owners / 6)),
            "gathered": weights * np.square(np.minimum(near / (uses + 1), 1)),
            "repeated": weights * np.log(near),
            "mean uses": weights * np.log(1 + uses),
            "mean owners": weights * np.log(1 + owners),
            "mean lasting": weights * np.log(1 + counts[LASTING]),
            "of source": weights * np.minimum(owners / each(self._source_owners + 2), 1),
            "of store": weights * np.minimum(uses / (rarity.texts + 8), 1),
            **{f"rare {few}": posters <= few for few in FEW_POSTERS},
        }
        if family != PASSAGE:
            terms["rest"] = weights * ~self._copied.take(at)
        if family != WORD:
            terms["before tail"] = weights * (place < each(self._tails - old.offsets[:-1]))
            terms["opening"] = weights * (place < each(self._old_words * END_SHARE))
            terms["close"] = weights * (place > each(self._old_words * (1 - END_SHARE)))
        if family == PAIR:
            # A site's form shows in its labels, before any count does.
            follows = place + 1 < each(old.lengths)
            terms["labels"] = follows & (old[WORD].take(at + 1, mode="clip") == _COLON)
        if family == PASSAGE:
            terms |= {"passage uses": np.log(1 + counts[USES]), "same form": self._shared[PAIR].take(at)}
        return terms


def _sums(terms: Mapping[str, NDArray], bounds: Positions) -> Evidence:
    """Each term's sum over each stretch from one bound to the next."""
    filled = np.flatnonzero(np.diff(bounds))
    sums = np.zeros((len(terms), len(bounds) - 1))
    if len(filled):
        starts = bounds.take(filled)
        sums[:, filled] = [np.add.reduceat(values, starts, dtype=np.float32) for values in terms.values()]
    return dict(zip(terms, sums, strict=True))
