"""Links by text: keeps the matcher in step with the store, and has the link model score what it finds."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from adwatch.models.links.features import share_any
from adwatch.models.links.grams import PASSAGE
from adwatch.models.links.judge import DOUBTFUL, JOINING, Judge
from adwatch.models.links.rarity import OWNERS, WRITERS
from adwatch.models.links.sketch import Sketches, hash_of
from adwatch.models.words import Positions
from adwatch.stream.matching.boilerplate import BOILERPLATE_POSTERS
from adwatch.stream.matching.index import signs_of
from adwatch.stream.matching.index_file import IndexFile
from adwatch.stream.matching.matcher import Matcher, Matches
from adwatch.stream.matching.memory import TextMemory
from adwatch.stream.matching.schedule import LATER_TEXTS_OF_NOBODY, YOUNG_TEXTS, due_texts
from adwatch.stream.matching.window import POSTER_TEXTS, Window
from adwatch.stream.store.models import embedding_of
from adwatch.stream.store.records import StoredLink
from adwatch.stream.store.store import Store

# The share of the shorter text that is copied, from which a link is a template and no longer style.
TEMPLATE_SHARE = 0.25
# No text is as sure as a shared phone.
MOST_STRENGTH = 0.98
# A link is kept from this chance up, since it may be judged higher when more is known.
LEAST_STRENGTH = 0.2
# A new score that is this near the old one, and means the same, is not worth rebuilding a cluster for.
SAME_STRENGTH = 0.03
# Losing a link means rebuilding its cluster, so the links of a larger one are not reviewed.
MAX_REJUDGED_ADS = 1000
MATCHED_AT_ONCE = 256


class Rejudged(NamedTuple):
    """`gained` has the links that are new or have changed. The others have, as they were, the joining links that are
    now weaker, and those that join no longer."""

    gained: list[StoredLink]
    weakened: list[StoredLink]
    lost: list[StoredLink]


class TextLinker:
    """Use it inside a transaction. After one that failed it is ahead of the store, and must be made again."""

    def __init__(self, store: Store, judge: Judge) -> None:
        self.store, self.judge = store, judge
        embedding = embedding_of(store)
        assert embedding is not None
        self.memory = TextMemory(embedding.dimensions, embedding.scale, store.texts.sketches)
        self._removals = store.setting("removals")
        self._file = IndexFile(store)
        self.index = self._file.load()
        grown = False
        for numbers, sketches in store.texts.sketches(np.arange(self.index.first_recent, self._last + 1)):
            self.index.add(numbers, signs_of(sketches.vectors))
            grown |= self.index.compact()
        if grown:
            self._file.save(self.index)
        self.window = Window(self.memory, judge.language, store.setting("counted"), self._last)
        self._matcher = Matcher(self.memory, self.index, self.window)

    @property
    def _last(self) -> int:
        return self.store.setting("sketched")

    def is_current(self) -> bool:
        """Whether no text has left the store since it was made."""
        return self._removals == self.store.setting("removals")

    def add(self, numbers: Positions, sketches: Sketches) -> list[StoredLink]:
        """Takes in new texts. Returns their links, for the caller to store as it comes to each ad."""
        self._prepare()
        matches = self._matcher.match_new(numbers, sketches)
        self.store.texts.put_sketches(numbers, self.memory.sketches(numbers))
        self.store.set("sketched", int(numbers[-1]))
        return list(self._score(matches).values())

    def _prepare(self) -> None:
        self.memory.trim()
        self.window.hubs = set(map(hash_of, self.store.identifiers.hubs()))

    def learn(self) -> set[int]:
        """Counts the wording of the texts since the last call. Returns the texts whose links are due to be judged
        again: those of a certain age, and those that touch a poster who has posted since."""
        before, last = self.window.counted, self._last
        numbers = np.arange(before + 1, last + 1)
        self.window.advance(last)
        self.store.set("counted", last)
        passages = self.memory.grams(numbers)[PASSAGE]
        counts, _ = self.window.rarity.counts(passages)
        common = np.maximum(counts[:, OWNERS], counts[:, WRITERS]) >= BOILERPLATE_POSTERS
        self.store.texts.add_boilerplate(np.unique(passages[common]))
        if self.index.compact():
            self._file.save(self.index, only_if_stale=True)
        self._prepare()
        # Once a poster is known by as many texts as are read, one more tells little.
        traits = self.memory.traits(numbers)
        telling = (traits["earlier"] > 0) & (traits["earlier"] < POSTER_TEXTS)
        posters = {
            text
            for number, contacts in zip(numbers[telling].tolist(), traits["contacts"][telling].tolist(), strict=True)
            for text in self.window.poster_texts(number, contacts, last)
        }
        due = {*due_texts(before, last), *posters, *self.store.links.texts_linking_to(posters)}
        return self._in_question(due, due_texts(before, last, LATER_TEXTS_OF_NOBODY))

    def _in_question(self, texts: Collection[int], even_of_nobody: Sequence[int]) -> set[int]:
        """Those of the texts that have a link on which something may turn: one between two posters."""
        rows = np.array(self.store.links.pairs_from(texts, MAX_REJUDGED_ADS)).reshape(-1, 3)
        later, earlier = rows[:, :2].astype(np.intp).T
        traits = [self.memory.traits(side) for side in (later, earlier)]
        somebody = np.logical_or(*(side["names"][:, 0] | side["age"] for side in traits))
        one_person = share_any(*(side["names"] for side in traits)) & (rows[:, 2] >= MOST_STRENGTH)
        others = np.isin(later, even_of_nobody) & (rows[:, 2] >= JOINING)
        if self._last > YOUNG_TEXTS:
            others[others] = self.window.has_site_wording(later[others])
        matters = (somebody & ~one_person) | others
        return set(later[matters & ~self._matcher.one_poster(later, earlier)].tolist())

    def judge_again(self, texts: Iterable[int]) -> Rejudged:
        """Matches stored texts with all that is now known, and replaces their links to earlier ones."""
        self._prepare()
        links, rejudged = self.store.links, Rejudged([], [], [])
        numbers = np.array(sorted(self.store.ads.originals(texts)), np.intp)
        for start in range(0, len(numbers), MATCHED_AT_ONCE):
            part = numbers[start : start + MATCHED_AT_ONCE]
            before = links.by_text(part.tolist())
            matches = self._matcher.match_again(part, before, self._last)
            after = self._score(matches)
            # A contact joins these, whatever their texts say.
            settled = zip(*(side[matches.one_poster].tolist() for side in matches[:2]), strict=True)
            self.store.texts.put_traits(part, self.memory.traits(part))
            changes = [(before.get(pair), after.get(pair)) for pair in sorted({*before, *after}.difference(settled))]
            changes = [(old, new) for old, new in changes if not (old and new and _means_the_same(old, new))]
            links.delete(old for old, _ in changes if old)
            links.put(new for _, new in changes if new)
            rejudged.gained.extend(new for _, new in changes if new)
            for old, new in changes:
                if old and old.strength >= JOINING and not (new and new.strength > old.strength):
                    (rejudged.weakened if new and new.strength >= JOINING else rejudged.lost).append(old)
            self.memory.trim()
        return rejudged

    def _score(self, matches: Matches) -> dict[tuple[int, int], StoredLink]:
        chances = np.minimum(self.judge.chances(matches.evidence), MOST_STRENGTH)
        kept = chances >= LEAST_STRENGTH
        copied = matches.evidence["copied share"] >= TEMPLATE_SHARE
        texts, others, chances, copies = (
            c[kept].tolist() for c in (matches.texts, matches.candidates, chances, copied)
        )
        ads = self.store.ads.originals({*texts, *others})
        return {
            (text, other): StoredLink(ads[text], ads[other], "template" if is_copy else "style", chance)
            for text, other, chance, is_copy in zip(texts, others, chances, copies, strict=True)
        }


def _means_the_same(old: StoredLink, new: StoredLink) -> bool:
    same_side = all((old.strength >= bar) == (new.strength >= bar) for bar in (DOUBTFUL, JOINING))
    return same_side and abs(old.strength - new.strength) < SAME_STRENGTH
