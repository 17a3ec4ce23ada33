"""Finds each text's candidates among the others, and gathers the exact evidence on them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from adwatch.models.links.features import Floats, Pairs, describe_pairs
from adwatch.models.links.grams import FAMILIES, PASSAGE, Grams, GramSets, split
from adwatch.models.links.sketch import Sketches
from adwatch.models.words import Positions
from adwatch.stream.linking.index import Signs, signs_of
from adwatch.stream.linking.memory import TextMemory

# FAISS proposes this many neighbours, and the closest few by exact cosine are weighed in full.
NEIGHBOURS = 24
CANDIDATES = 6
# A text inherits the n-grams that it shares with a nearest neighbour this close: they were not brought anew.
PARENT_COSINE = 0.35
# A passage proposes a candidate only while this few posters use it.
POINTING_POSTERS = 3
# Below this many words, a text says too little of its author.
FEWEST_WORDS = 6


class Matches(NamedTuple):
    """Pairs of a text and a candidate. `asked` marks those that the caller asked for and no search proposed.

    `seconds_apart` is 0 where a date is missing.
    """

    texts: Positions
    candidates: Positions
    asked: np.ndarray
    seconds_apart: Floats
    evidence: dict[str, Floats]


def match_new(memory: TextMemory, first: int, sketches: Sketches, asked: Collection[tuple[int, int]] = ()) -> Matches:
    """Takes in new texts, numbered from `first`, and matches each with the texts before it."""
    numbers = np.arange(first, first + len(sketches.words))
    memory.put(numbers, sketches)
    signs = signs_of(sketches.vectors)
    neighbours = memory.index.search(signs, NEIGHBOURS, numbers)
    memory.index.add(numbers, signs)
    return _match(memory, numbers, neighbours, asked)


def match_again(memory: TextMemory, numbers: Positions, signs: Signs) -> Matches:
    """Matches texts that are already in the index with all the others."""
    neighbours = memory.index.search(signs, NEIGHBOURS)
    return _match(memory, numbers, neighbours * (neighbours != numbers[:, None]), ())


def _match(
    memory: TextMemory, numbers: Positions, neighbours: Positions, asked: Collection[tuple[int, int]]
) -> Matches:
    memory.recall(neighbours)
    cosines = memory.cosines(numbers, neighbours)
    order = np.argsort(-cosines, axis=1, kind="stable")
    neighbours, cosines = np.take_along_axis(neighbours, order, 1), np.take_along_axis(cosines, order, 1)
    memory.note_density(numbers, cosines[:, [0, CANDIDATES - 1, -1]])
    new = memory.grams(numbers)
    is_parent = (cosines >= PARENT_COSINE) & (neighbours < numbers[:, None])
    _mark_fresh(memory, numbers, new, (neighbours * is_parent)[np.arange(len(numbers)), is_parent.argmax(axis=1)])

    rows = np.repeat(np.arange(len(numbers)), CANDIDATES)
    proposed = dict.fromkeys(zip(rows.tolist(), neighbours[:, :CANDIDATES].ravel().tolist(), strict=True), False)
    proposed |= dict.fromkeys(_by_passage(memory, new), False)
    row_of = {number: row for row, number in enumerate(numbers.tolist())}
    proposed = {(row_of[text], candidate): True for text, candidate in asked} | proposed
    memory.recall(np.fromiter((candidate for _, candidate in proposed), np.intp))
    words, own = memory.words, numbers.tolist()
    kept = [
        (row, candidate, was_asked)
        for (row, candidate), was_asked in proposed.items()
        if candidate != own[row] and min(len(words.get(candidate, b"")), len(words[own[row]])) >= 4 * FEWEST_WORDS
    ]
    rows, candidates, was_asked = np.array(kept, np.intp).reshape(-1, 3).T
    texts = numbers.take(rows)
    pairs = Pairs(
        new=new,
        old=memory.grams(candidates),
        rows=rows,
        new_traits=memory.traits(numbers),
        old_traits=memory.traits(candidates),
        cosines=memory.cosines(texts, candidates[:, None])[:, 0],
        neighbourhood=cosines[rows],
    )
    apart = np.nan_to_num(np.abs(pairs.new_traits["posted_at"].take(rows) - pairs.old_traits["posted_at"]))
    return Matches(texts, candidates, was_asked, apart, describe_pairs(pairs, memory.rarity))


def _mark_fresh(memory: TextMemory, numbers: Positions, new: Grams, parents: Positions) -> None:
    inherited = memory.grams(parents)
    codes = new.codes.copy()
    for family in FAMILIES:
        codes |= (~GramSets(inherited, family).holds(new.owners, new)).astype(np.uint32) << family
    memory.words.update(zip(numbers.tolist(), split(codes, new.offsets), strict=True))


def _by_passage(memory: TextMemory, new: Grams) -> list[tuple[int, int]]:
    """For each new text, the earlier one that most of its rare passages point to."""
    positions, texts = memory.pointed_to(new[PASSAGE])
    rare = memory.rarity.posters(new[PASSAGE].take(positions)) <= POINTING_POSTERS
    pairs, votes = np.unique(new.owners.take(positions[rare]) << 40 | texts[rare], return_counts=True)
    pairs = pairs.take(np.argsort(votes, kind="stable"))
    return list(dict(zip((pairs >> 40).tolist(), (pairs & ((1 << 40) - 1)).tolist(), strict=True)).items())
