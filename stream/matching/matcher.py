"""Finds each text's candidates among the earlier ones, and gathers the evidence on them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from adwatch.models.links.features import Pairs, Side, describe_pairs, share_any
from adwatch.models.links.grams import FAMILIES, Grams, GramSets, Mask, split
from adwatch.models.links.sketch import Sketches
from adwatch.models.links.wording import Evidence, Floats, Texts
from adwatch.models.words import Positions
from adwatch.stream.matching.index import NEIGHBOURS, TextIndex, signs_of
from adwatch.stream.matching.memory import TextMemory
from adwatch.stream.matching.pairing import paired, unpaired
from adwatch.stream.matching.window import POSTER_TEXTS, Window

# Of the neighbours that FAISS proposes, the closest few by exact cosine are weighed in full.
CANDIDATES = 6
# A third of the nearest texts are further than this, and one joining link in two hundred.
LEAST_COSINE = 0.2
# A candidate is also compared with this many of the text's nearest neighbours.
KIN = 3
# A text inherits the n-grams that it shares with a nearest neighbour this close: they were not brought anew.
PARENT_COSINE = 0.35
# Below this many words and marks, a text says too little of its author. A placeholder is three of them.
FEWEST_WORDS = 9


class Matches(NamedTuple):
    """Pairs of a text and an earlier one. Those of `one_poster` share a contact, and are weighed without it."""

    texts: Positions
    candidates: Positions
    one_poster: Mask
    evidence: Evidence


class Matcher:
    def __init__(self, memory: TextMemory, index: TextIndex, window: Window) -> None:
        self.memory, self.index, self.window = memory, index, window

    def match_new(self, numbers: Positions, sketches: Sketches) -> Matches:
        """Takes in texts that are newer than all others. Each is matched by what was known before it."""
        sketches.traits["earlier"] = self.window.note_contacts(numbers, sketches.traits)
        self.memory.put(numbers, sketches)
        signs = signs_of(sketches.vectors)
        neighbours, cosines = self._rank(numbers, self.index.search(signs, numbers))
        self.index.add(numbers, signs)
        grams = Grams(sketches.words)
        self._mark_fresh(numbers, grams, neighbours[:, 0] * (cosines[:, 0] >= PARENT_COSINE))
        return self._match(numbers, grams, neighbours, cosines, numbers[:0], numbers)

    def match_again(self, numbers: Positions, linked: Iterable[tuple[int, int]], last: int) -> Matches:
        """Matches sorted texts by all that is known up to the text `last`. The `linked` pairs are weighed again too."""
        sketches = self.memory.sketches(numbers)
        found = self.index.search(signs_of(sketches.vectors))
        neighbours, cosines = self._rank(numbers, found * (found != numbers[:, None]))
        texts, candidates = np.array(list(linked), np.intp).reshape(-1, 2).T
        asked = paired(numbers.searchsorted(texts), candidates)
        return self._match(numbers, Grams(sketches.words), neighbours, cosines, asked, np.full(len(numbers), last))

    def one_poster(self, texts: Positions, others: Positions) -> Mask:
        return share_any(*(self.window.own_contacts(self.memory.traits(side)) for side in (texts, others)))

    def _rank(self, numbers: Positions, neighbours: Positions) -> tuple[Positions, Floats]:
        cosines = self.memory.cosines(numbers, neighbours)
        order = np.argsort(-cosines, axis=1, kind="stable")[:, :NEIGHBOURS]
        neighbours, cosines = np.take_along_axis(neighbours, order, 1), np.take_along_axis(cosines, order, 1)
        self.memory.set_density(numbers, cosines[:, [0, CANDIDATES - 1, -1]])
        return neighbours, cosines

    def _mark_fresh(self, numbers: Positions, grams: Grams, parents: Positions) -> None:
        inherited = self.memory.grams(parents)
        codes = grams.codes.copy()
        for family in FAMILIES:
            codes |= (~GramSets(inherited, family).holds(grams.owners, grams)).astype(np.uint32) << family
        self.memory.set_words(numbers, split(codes, grams.offsets))

    def _match(
        self,
        numbers: Positions,
        grams: Grams,
        neighbours: Positions,
        cosines: Floats,
        asked: Positions,
        lasts: Positions,
    ) -> Matches:
        memory, window = self.memory, self.window
        earlier = (cosines >= LEAST_COSINE) & (neighbours < numbers[:, None])
        rows, columns = np.nonzero(earlier & (earlier.cumsum(axis=1) <= CANDIDATES))
        pointed = window.pointed_to(numbers, grams, memory.traits(numbers))
        rows, candidates = unpaired(
            np.unique(np.concatenate([paired(rows, neighbours[rows, columns]), asked, pointed]))
        )
        lengths = np.fromiter(map(len, memory.words(candidates)), np.intp) // 4
        kept = np.minimum(lengths, grams.lengths.take(rows)) >= FEWEST_WORDS
        rows, candidates = rows[kept], candidates[kept]

        texts, lasts = numbers.take(rows), lasts.take(rows)
        contacts, old_contacts = (window.own_contacts(memory.traits(side)) for side in (texts, candidates))
        one_poster = share_any(contacts, old_contacts)
        later = self._side(texts, contacts * ~one_poster[:, None], candidates, lasts)
        before = self._side(candidates, old_contacts * ~one_poster[:, None], texts, lasts)
        nearest = neighbours[rows, :KIN]
        around = memory.cosines(candidates, np.column_stack([texts, nearest]))
        counted = 1 * (texts <= window.counted) + (candidates <= window.counted)
        pairs = Pairs(
            texts=Texts(grams, memory.grams(candidates), rows, before.traits, counted),
            later=later,
            earlier=before,
            cosines=around[:, 0],
            neighbourhood=cosines[rows],
            kin=np.where(nearest == candidates[:, None], np.nan, around[:, 1:]),
        )
        return Matches(texts, candidates, one_poster, describe_pairs(pairs, window.rarity))

    def _side(self, texts: Positions, contacts: np.ndarray, across: Positions, lasts: Positions) -> Side:
        has_contact = contacts.max(axis=1) > 0
        rows = np.flatnonzero(has_contact)
        others = np.zeros((len(texts), POSTER_TEXTS), np.intp)
        if len(rows):
            found = map(self.window.poster_texts, texts[rows].tolist(), contacts[rows].tolist(), lasts[rows].tolist())
            others[rows] = [known + [0] * (POSTER_TEXTS - len(known)) for known in found]
        memory = self.memory
        cosines = memory.cosines(texts, others), memory.cosines(across, others)
        return Side(memory.traits(texts), has_contact, others > 0, memory.traits(others), *cosines)
