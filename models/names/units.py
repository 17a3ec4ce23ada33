"""What the tagger reads: the words of a batch, with spaced letters joined and distorted spellings resolved."""

import re

import numpy as np
from numpy.typing import NDArray

from adwatch.models.names.lexicon import ENDING_ROWS, Lexicon, keys_of
from adwatch.models.words import DIGIT, LOWER, SYMBOL, UPPER, Positions, Words

# A shape is the kinds of a unit's first and last character, the gap before it, and whether it is distorted.
SHAPES = 4 * 4 * 3 * 2
AFFIX_ROWS = 4096
AFFIX_LENGTHS = np.arange(1, 5)
# Units on each side of a candidate that the network reads.
RADIUS = 10
# No name is longer, even spaced out. Longer units are never candidates.
LONGEST_NAME = 40

# A sign is a letter only where it can't be itself: not in "Mia@Hilton", "hi!call me" or "NEW!JADE".
_SIGNED = re.compile(
    r"""(?: [a-z]{1,12} (?<![aeou]) @ (?-i: [a-z]{0,12} ) | [a-z]{1,2} @ [a-z]{1,12}
          | [a-z]{1,12} \$\$? [a-z]{0,12} | \$ [a-z]{3,12}
          | [a-z]{1,2} (?<![aeiou]) ! [a-z]{1,12} | [a-z]{1,12} (?<![aeiou]) ! (?-i: [a-z]{1,2} )
        ) (?!\w)""",
    re.IGNORECASE | re.VERBOSE,
)


def _spaced_runs(words: Words) -> tuple[Positions, Positions]:
    """The first and last word of each run of three single letters or more, evenly parted: J a d e, M.I.A, Z✨O✨E."""
    single = np.flatnonzero(words.ends - words.starts == 1)
    single = single[words.kinds.take(words.starts.take(single)) >= LOWER]
    places = words.starts.take(single)
    steps = np.diff(places)
    parting = words.chars.take(places[:-1] + 1)
    linked = (steps <= 4) & (np.diff(single) <= 2) & (np.diff(words.owners.take(single)) == 0)
    linked &= ~np.isin(words.folded_chars.take(places[:-1] + 1), (ord("'"), ord(","))) & (parting != ord("\n"))
    linked &= (np.diff(single) == 1) | (words.kinds.take(words.starts.take(single[:-1] + 1)) == SYMBOL)
    even = linked[:-1] & linked[1:] & (steps[:-1] == steps[1:]) & (parting[:-1] == parting[1:])
    edges = np.flatnonzero(np.diff(even, prepend=False, append=False))
    return single.take(edges[::2]), single.take(edges[1::2] + 1)


def _signed_runs(words: Words) -> tuple[Positions, Positions]:
    """The first and last word of each run that has signs for letters: M@ddie, Je$$ica, $tella, Ti@, p!per."""
    chars, kinds = words.chars, words.kinds
    signs = np.flatnonzero((chars == ord("@")) | (chars == ord("$")) | (chars == ord("!")))
    before, after = kinds.take(signs - 1) >= LOWER, kinds.take(signs + 1) >= LOWER
    holders = words.starts.searchsorted(signs) - before
    holders = holders[after | (before & (chars.take(signs) != ord("!")))]
    found = (_SIGNED.match(words.joined, start) for start in words.starts.take(holders).tolist())
    starts, ends = np.array([match.span() for match in found if match], np.intp).reshape(-1, 2).T
    return words.starts.searchsorted(starts), words.ends.searchsorted(ends)


def _joined_runs(words: Words) -> tuple[Positions, Positions]:
    firsts, lasts = np.hstack([_spaced_runs(words), _signed_runs(words)])
    order = firsts.argsort(kind="stable")
    firsts, lasts = firsts[order], lasts[order]
    apart = firsts > np.maximum.accumulate(np.append(-1, lasts))[:-1]
    return firsts[apart], lasts[apart]


class Units:
    """Unit i is `words.joined[starts[i]:ends[i]]`, and text t has the units from `offsets[t]`."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.starts, self.ends, self.hashes = words.starts, words.ends, words.folded
        # Units of several words, whose hash is only their first word's.
        self.spaced = np.zeros(len(self.starts), bool)
        firsts, lasts = _joined_runs(words)
        if len(firsts):
            depth = np.zeros(len(self.starts) + 1, np.int8)
            depth[firsts + 1] += 1
            depth[lasts + 1] -= 1
            kept = depth.cumsum()[:-1] == 0
            self.spaced[firsts] = True
            self.ends = self.ends[np.append(kept[1:], True)]
            self.starts, self.hashes, self.spaced = self.starts[kept], self.hashes[kept], self.spaced[kept]
        self.offsets = np.searchsorted(self.starts, words.char_offsets)
        self.sizes = np.diff(self.offsets)
        self.owners = np.repeat(np.arange(len(words)), self.sizes)
        self.first_kinds = words.kinds.take(self.starts)
        self.last_kinds = words.kinds.take(self.ends - 1)
        lengths = self.ends - self.starts
        self.nameable = (np.maximum(self.first_kinds, self.last_kinds) >= LOWER) & (lengths <= LONGEST_NAME)

    def __len__(self) -> int:
        return len(self.starts)

    def written(self, unit: int) -> str:
        return self.words.joined[self.starts[unit] : self.ends[unit]]


class Features:
    """Each unit's row in the lexicon and its shape. `plain` has the plain spelling of each distorted unit."""

    def __init__(self, units: Units, lexicon: Lexicon) -> None:
        self.units = units
        self.padding_row = lexicon.padding_row
        words = units.words
        self.rows = lexicon.rows(keys_of(units.hashes))
        self.rows[units.spaced] = -1
        unknown = np.flatnonzero(self.rows < 0)
        self.plain: dict[int, str] = {}
        for unit in self._distorted(unknown[units.nameable.take(unknown)]).tolist():
            self.plain[unit], self.rows[unit] = lexicon.read(units.written(unit))
        unknown = unknown[self.rows.take(unknown) < 0]
        ends = units.ends.take(unknown)
        endings = words.hash_folded_span(np.maximum(ends - 2, units.starts.take(unknown)), ends)
        self.rows[unknown] = len(lexicon.keys) + (endings % ENDING_ROWS).astype(np.intp)

        # The character before the first unit wraps round to the batch's last, which is a line break too.
        before = words.chars.take(units.starts - 1)
        gaps = (words.kinds.take(units.starts - 1) < SYMBOL).view(np.uint8) + (before == ord("\n"))
        styled = words.chars.take(units.starts) > 0x24F
        styled[list(self.plain)] = True
        self.shapes = (((units.first_kinds - SYMBOL) * 4 + units.last_kinds - SYMBOL) * 3 + gaps) * 2 + styled
        # 0 for lower case, 1 for a capital first, 2 for all capitals.
        self.cases = (units.first_kinds == UPPER) * (1 + (units.last_kinds == UPPER).view(np.uint8))

    def _distorted(self, unknown: Positions) -> Positions:
        """Those of the units that are spaced, or hold a letter three times running, or mix a few digits in."""
        units, words = self.units, self.units.words
        starts = units.starts.take(unknown)
        lengths = units.ends.take(unknown) - starts
        owners = np.repeat(np.arange(len(unknown)), lengths)
        places = np.arange(len(owners)) + (starts - lengths.cumsum() + lengths).take(owners)
        chars = words.folded_chars.take(places)
        digits = np.bincount(owners[words.kinds.take(places) == DIGIT], minlength=len(unknown))
        odd = units.spaced.take(unknown) | ((digits > 0) & (digits * 2 <= lengths) & (lengths > 2))
        odd &= (units.first_kinds.take(unknown) != DIGIT) | ((digits < 3) & (lengths > 3))
        odd[owners[2:][(chars[2:] == chars[1:-1]) & (chars[2:] == chars[:-2]) & (owners[2:] == owners[:-2])]] = True
        return unknown[odd]

    def windows(self, candidates: Positions) -> dict[str, NDArray[np.intp]]:
        """The network's inputs: the units around each candidate, never from another text, and its own affixes."""
        units = self.units
        owners = units.owners.take(candidates)[:, None]
        around = candidates[:, None] + np.arange(-RADIUS, RADIUS + 1)
        outside = (around < units.offsets.take(owners)) | (around >= units.offsets.take(owners + 1))
        rows, shapes = self.rows.take(around, mode="clip"), self.shapes.take(around, mode="clip").astype(np.intp)
        rows[outside], shapes[outside] = self.padding_row, SHAPES
        starts, ends = units.starts.take(candidates)[:, None], units.ends.take(candidates)[:, None]
        reach = np.minimum(AFFIX_LENGTHS, ends - starts)
        prefixes = units.words.hash_folded_span(starts, starts + reach)
        suffixes = units.words.hash_folded_span(ends - reach, ends) >> np.uint64(20)
        affixes = np.hstack([prefixes, suffixes, (ends - starts).astype(np.uint64)]) % AFFIX_ROWS
        return {"rows": rows, "shapes": shapes, "affixes": affixes.astype(np.intp)}
