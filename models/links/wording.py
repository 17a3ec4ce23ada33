"""What two texts share in words, each n-gram weighed by who else uses it."""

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
        new, old, rows, old_traits, counted = self._texts
        rarity, old_words = self._rarity, self._old_words
        at = np.flatnonzero(self._shared[family])
        pairs, hashes = old.owners.take(at), old[family].take(at)
        counts, prior = rarity.counts(hashes)
        posters = counts[:, WRITERS] + prior
        weights = rarity.weights(posters)

        def total(values: NDArray | None) -> Floats:
            return np.bincount(pairs, values, len(old)).astype(float, copy=False)

        whole = np.bincount(new.owners, rarity.weights(rarity.posters(new[family])), len(new)).take(rows) + 0.5
        weight, shared = total(weights), total(None)
        in_title = total(weights * (at < (old.offsets[:-1] + old_traits["title_words"]).take(pairs)))
        # Other texts and other owners that have the n-gram, and how many of those texts are candidates too.
        own = counted.take(pairs).astype(np.int32)
        uses = np.maximum(counts[:, USES] - own, 0).astype(np.float32)
        owners = np.maximum(counts[:, OWNERS] - 1, 0).astype(np.float32)
        near = GramSets.repeats(rows.take(pairs), hashes).astype(np.float32)
        log_uses, gathered = np.log1p(uses), np.minimum(near / (uses + 1), 1)
        of_source = total(weights * np.minimum(owners / (self._source_owners.take(pairs) + 2), 1))
        evidence = {
            "weight": np.log1p(weight),
            "overlap": np.sqrt(weight / whole * np.sqrt(self._new_words / old_words)),
            "share": shared / np.maximum(self._new_words, old_words),
            "mean weight": np.sqrt(weight / (shared + 1)),
            "title": np.sqrt(in_title / (old_traits["title_words"] + 1.0)),
            "novel": np.log1p(total(weights * (prior == 0))),
            "seldom used": np.log1p(total(weights / (1 + uses / 6) ** 2)),
            "seldom owned": np.log1p(total(weights / (1 + (owners / 6) ** 2))),
            "gathered": np.log1p(total(weights * gathered**2)),
            "repeated": total(weights * np.log(near)) / (weight + 0.2),
            "mean uses": total(weights * log_uses) / (weight + 0.2),
            "mean owners": total(weights * np.log1p(owners)) / (weight + 0.2),
            "mean lasting": total(weights * np.log1p(counts[:, LASTING].astype(np.float32))) / (weight + 0.2),
            "of source": np.sqrt(of_source / (weight + 0.2)),
            "of store": np.sqrt(total(weights * np.minimum(uses / (rarity.texts + 8), 1)) / (weight + 0.2)),
        }
        if family != PASSAGE:
            rest = total(weights * ~self._copied.take(at))
            evidence["rest"] = np.sqrt(rest / (old_words - self._copied_words + 3))
        if family != WORD:
            place = (at - old.offsets.take(pairs)) / old_words.take(pairs)
            evidence["before tail"] = np.log1p(total(weights * (at < self._tails.take(pairs))))
            evidence["opening"] = np.log1p(total(weights * (place < END_SHARE)))
            evidence["close"] = np.log1p(total(weights * (place > 1 - END_SHARE)))
        evidence = {f"{name} {family}": values for name, values in evidence.items()}
        evidence |= {f"rare {family} {few}": np.log1p(total(posters <= few)) for few in FEW_POSTERS}
        if family == PAIR:
            # A site's form shows in its labels, before any count does.
            evidence["labels"] = np.log1p(total(old[WORD].take(at + 1, mode="clip") == _COLON))
        if family == PASSAGE:
            evidence["passage uses"] = total(np.log1p(counts[:, USES].astype(np.float32))) / (shared + 0.5)
            evidence["same form"] = total(self._shared[PAIR].take(at)) / (shared + 1)
        return evidence
