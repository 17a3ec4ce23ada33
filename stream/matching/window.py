"""What the latest texts say of wording and of posters. It all follows from their sketches."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from adwatch.models.links.grams import PAIR, PASSAGE, Grams, Mask
from adwatch.models.links.language import Language
from adwatch.models.links.rarity import USES, Rarity
from adwatch.models.links.sketch import Traits
from adwatch.models.words import Positions
from adwatch.stream.matching.memory import TextMemory
from adwatch.stream.matching.pairing import paired, unpaired

# Counting the latest texts only keeps "rare" meaning the same in a store of any size, and follows a feed's drift.
WINDOW_TEXTS = 32_768
# The oldest leave this many at a time.
STEP_TEXTS = 1024
# A poster is known by this many of their latest other texts.
POSTER_TEXTS = 4
# The language at large hardly has an n-gram that so few of the link model's training posters used.
RARE_PRIOR = 3
# Set by judgement: a text has a site's wording where SITE_GRAMS of its rare n-grams are each in SITE_USES texts.
SITE_GRAMS = 10
SITE_USES = 20
# An n-gram proposes the latest text that had it, while this few texts have it and the language at large hardly does.
POINTING_USES = 24
POINTED_TEXTS = 2
_POINTER_BITS = 22


def _first_counted(last: int) -> int:
    return max(last - WINDOW_TEXTS, 0) // STEP_TEXTS * STEP_TEXTS + 1


class Window:
    """Wording is counted up to the text `counted`. Contacts are known for later texts too."""

    def __init__(self, memory: TextMemory, language: Language, counted: int = 0, last: int = 0) -> None:
        self._memory = memory
        self.rarity = Rarity(language)
        self.counted = counted
        self.hubs: set[int] = set()
        self._texts_of: dict[int, list[int]] = defaultdict(list)
        self._pointers = np.zeros(1 << _POINTER_BITS, np.int64)
        for start in range(_first_counted(counted), counted + 1, STEP_TEXTS):
            self._count(np.arange(start, min(start + STEP_TEXTS, counted + 1)))
        numbers = np.arange(_first_counted(counted), last + 1)
        self.note_contacts(numbers, memory.traits(numbers))

    def advance(self, last: int) -> None:
        """Counts the wording of the texts up to `last`, and lets the oldest go."""
        self._count(np.arange(self.counted + 1, last + 1))
        leaving = self._present(np.arange(_first_counted(self.counted), _first_counted(last)))
        if len(leaving):
            traits = self._memory.traits(leaving)
            self.rarity.count(self._memory.grams(leaving), traits, sign=-1)
            for contact in self._texts_of.keys() & traits["contacts"].ravel().tolist():
                texts = self._texts_of.pop(contact)
                if kept := texts[bisect_right(texts, leaving[-1]) :]:
                    self._texts_of[contact] = kept
        self.counted = last

    def _present(self, numbers: Positions) -> Positions:
        return numbers[np.array([bool(words) for words in self._memory.words(numbers)], bool)]

    def _count(self, numbers: Positions) -> None:
        numbers = self._present(numbers)
        grams, traits = self._memory.grams(numbers), self._memory.traits(numbers)
        self.rarity.count(grams, traits)
        hashes, rows = _pointing(grams, traits)
        # The highest wins a slot, and that is the latest text's.
        np.maximum.at(self._pointers, hashes % len(self._pointers), numbers.take(rows) << 10 | hashes >> _POINTER_BITS)

    def has_site_wording(self, texts: Positions) -> Mask:
        """Whether each has wording that many of the counted texts have, and the language at large hardly does."""
        grams, found = self._memory.grams(texts), np.zeros(len(texts))
        for family in (PAIR, PASSAGE):
            counts, prior = self.rarity.counts(grams[family])
            found += grams.total(np.flatnonzero((counts[:, USES] >= SITE_USES) & (prior <= RARE_PRIOR)))
        return found >= SITE_GRAMS

    def note_contacts(self, numbers: Positions, traits: Traits) -> list[int]:
        """Takes in the contacts of texts that are newer than all others. Returns how many earlier texts each has."""
        earlier = []
        for number, contacts in zip(numbers.tolist(), traits["contacts"].tolist(), strict=True):
            earlier.append(len(self.poster_texts(number, contacts, number)) if contacts[0] else 0)
            for contact in filter(None, contacts):
                self._texts_of[contact].append(number)
        return earlier

    def own_contacts(self, traits: Traits) -> np.ndarray:
        """Each text's contacts, with 0 in place of a hub."""
        return traits["contacts"] * ~np.isin(traits["contacts"], np.fromiter(self.hubs, np.uint32))

    def poster_texts(self, text: int, contacts: Iterable[int], last: int) -> list[int]:
        """The latest other texts, up to `last`, that have one of these contacts."""
        found: set[int] = set()
        for contact in contacts:
            if contact not in self.hubs and (texts := self._texts_of.get(contact)):
                end = bisect_right(texts, last)
                found.update(texts[max(end - POSTER_TEXTS - 1, 0) : end])
        found.discard(text)
        return sorted(found)[-POSTER_TEXTS:]

    def pointed_to(self, numbers: Positions, grams: Grams, traits: Traits) -> Positions:
        """For each of these texts, the earlier ones that most of its rare n-grams point to, as `paired` gives them."""
        hashes, rows = _pointing(grams, traits)
        pointers = self._pointers.take(hashes % len(self._pointers))
        texts = pointers >> 10
        at = np.flatnonzero(
            (pointers & 1023 == hashes >> _POINTER_BITS)
            & (texts >= _first_counted(self.counted))
            & (texts < numbers.take(rows))
        )
        counts, prior = self.rarity.counts(hashes.take(at).astype(np.uint32))
        at = at[(counts[:, USES] <= POINTING_USES) & (prior <= RARE_PRIOR)]
        pairs, votes = np.unique(paired(rows.take(at), texts.take(at)), return_counts=True)
        rows, _ = unpaired(pairs)
        return pairs.take(np.lexsort((-votes, rows)))[np.arange(len(pairs)) - rows.searchsorted(rows) < POINTED_TEXTS]


def _pointing(grams: Grams, traits: Traits) -> tuple[Positions, Positions]:
    """The hashes that may point to these texts, and the row of each one's text. Of n-grams, one in two is taken."""
    paged = np.flatnonzero(traits["page"])
    hashes, rows = [traits["page"].take(paged)], [paged]
    for family in (PAIR, PASSAGE):
        taken = np.flatnonzero(grams[family] >= 1 << 31)
        hashes.append(grams[family].take(taken))
        rows.append(grams.owners.take(taken))
    return np.concatenate(hashes).astype(np.int64), np.concatenate(rows)
