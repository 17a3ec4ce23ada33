"""A small number and a text's number in one integer, so that such pairs sort as an array."""

import numpy as np

from adwatch.models.words import Positions

_TEXT_BITS = 40


def paired(firsts: np.ndarray, texts: Positions) -> Positions:
    return firsts.astype(np.int64) << _TEXT_BITS | texts


def unpaired(pairs: Positions) -> tuple[Positions, Positions]:
    return pairs >> _TEXT_BITS, pairs & ((1 << _TEXT_BITS) - 1)
