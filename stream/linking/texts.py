"""Keeps the texts in memory in step with the store, and finds each new text's candidates."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from adwatch.models.links.language import Language
from adwatch.models.links.sketch import TRAITS, Sketches, sketch
from adwatch.models.style.encoder import Encoder
from adwatch.models.words import Positions
from adwatch.schemas.enriched import EnrichedAd
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.linking.boilerplate import carriers_of, find_stock_texts, refresh_and_audit
from adwatch.stream.linking.index import signs_of
from adwatch.stream.linking.matcher import Matches, match_again, match_new
from adwatch.stream.linking.memory import CHECKPOINT_TEXTS, TextMemory, first_kept, last_checkpoint
from adwatch.stream.linking.shelf import shelve, unshelve
from adwatch.stream.linking.store import IN_LIST, Store, listed

LOADED_AT_ONCE = 8192


class Texts:
    def __init__(self, store: Store, encoder: Encoder, language: Language) -> None:
        self.store = store
        if store.setting("style") not in (None, encoder.fingerprint):
            raise AdwatchError(
                f"the store in {store.folder} was embedded with another style model. Give --models as before, or move"
                " the store to this model with `adwatch reindex`"
            )
        self.boilerplate = store.boilerplate()
        self.memory = TextMemory(encoder, language, self._fetch)
        self._load()

    def _load(self) -> None:
        last = self.store.setting("texts") or 0
        first_unfiled = unshelve(self.store, self.memory, first_kept(last))
        for numbers, sketches in self._fetch(np.arange(first_unfiled, last + 1)):
            self.memory.put(numbers, sketches)
            self.memory.index.add(numbers, signs_of(sketches.vectors))
        self.memory.resume(last_checkpoint(last))

    def _fetch(self, numbers: Positions) -> Iterator[tuple[Positions, Sketches]]:
        query = f"SELECT text, vector, words, traits FROM sketches WHERE text {IN_LIST} ORDER BY text"
        cursor = self.store.db.execute(query, (listed(numbers.tolist()),))
        while rows := cursor.fetchmany(LOADED_AT_ONCE):
            texts, vectors, words, traits = zip(*rows, strict=True)
            matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1)
            yield np.array(texts), Sketches(matrix, list(words), np.frombuffer(b"".join(traits), TRAITS))

    def forget_removed(self) -> None:
        """Drops the texts that another process has erased."""
        if removed := self.store.values("DELETE FROM removed_texts RETURNING number"):
            self.memory.remove(np.array(removed))
            self.memory.revise(np.array(removed))

    def add(self, first: int, ads: Sequence[EnrichedAd], asked: Collection[tuple[int, int]] = ()) -> Matches:
        """Takes in new texts, numbered from `first`, and matches each with the texts before it."""
        if first == 1:
            self.store.set("style", self.memory.encoder.fingerprint)
        sketches = sketch(ads, self.memory.encoder, self.boilerplate)
        matches = match_new(self.memory, first, sketches, asked)
        self._save(np.arange(first, first + len(ads)), sketches)
        return matches

    def pass_checkpoint(self) -> tuple[list[int], list[Matches]]:
        """Refreshes the statistics if that is due. Texts that turn out to hold boilerplate lose it.

        Returns those texts, and their matches without it.
        """
        checkpoint = last_checkpoint(self.store.setting("texts"))
        if checkpoint == self.memory.checkpoint:
            return [], []
        found = refresh_and_audit(self.store, self.memory, checkpoint)
        stock, passages = find_stock_texts(self.store, self.memory, self.boilerplate)
        found = np.union1d(found, passages)
        if filed := self.memory.index.compact():
            shelve(self.store, self.memory, filed)
        if not len(found):
            return [], []
        self.store.db.executemany("INSERT OR IGNORE INTO boilerplate VALUES (?)", found[:, None].tolist())
        self.boilerplate = self.store.boilerplate()
        carriers = np.union1d(carriers_of(self.memory, found, self.boilerplate), stock[stock >= first_kept(checkpoint)])
        parts = []
        for start in range(0, len(carriers), CHECKPOINT_TEXTS):
            numbers = carriers[start : start + CHECKPOINT_TEXTS]
            sketches = sketch(self.store.originals(numbers.tolist()), self.memory.encoder, self.boilerplate)
            self.memory.put(numbers, sketches)
            if filed := self.memory.index.replace(numbers, signs := signs_of(sketches.vectors)):
                shelve(self.store, self.memory, filed)
            parts.append((numbers, sketches, signs))
        matches = [match_again(self.memory, numbers, signs) for numbers, _, signs in parts]
        for numbers, sketches, _ in parts:
            self._save(numbers, sketches)
        self.memory.revise(carriers)
        return np.union1d(carriers, stock).tolist(), matches

    def _save(self, numbers: Positions, sketches: Sketches) -> None:
        traits, size = self.memory.traits(numbers).tobytes(), TRAITS.itemsize
        self.store.db.executemany(
            "INSERT OR REPLACE INTO sketches VALUES (?, ?, ?, ?)",
            [
                (number, vector.tobytes(), self.memory.words[number], traits[row * size : (row + 1) * size])
                for row, (number, vector) in enumerate(zip(numbers.tolist(), sketches.vectors, strict=True))
            ],
        )
