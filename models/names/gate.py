"""The tagger's first stage: a sum of a few table entries for each unit, which picks the few that may be names."""

import numpy as np
from numpy.typing import NDArray

from adwatch.models.names.units import Features
from adwatch.models.words import Positions

# The columns of a cue: a unit's own score in each of three cases, its say on the units at these distances, and
# its share in the text's topic. The topic's first column shifts every score, and the network reads all of it. Its
# first columns are means over the text, and any further ones are peaks, so that one word such as "sofa" can tell.
CASES = 3
REACHES = (-2, -1, 1, 2)
TOPIC = CASES + len(REACHES)
MEANS = 5
# Cues are stored as whole numbers, so their sums are exact in any batch.
CUE_UNIT = 1 / 12
TOPIC_GAIN = 4
# Added to a text's length, so that a text of a few words has a faint topic.
TOPIC_DAMPING = 4


class Gate:
    def __init__(self, word_cues: NDArray[np.int8], shape_cues: NDArray[np.int8], threshold: float) -> None:
        self.word_cues = word_cues
        self.shape_cues = shape_cues.astype(np.int16)
        self.threshold = threshold

    def scores(self, features: Features) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Each unit's log-odds of being a name, and each text's topic."""
        units = features.units
        cues = self.shape_cues.take(features.shapes, axis=0)
        cues += self.word_cues.take(features.rows, axis=0)
        scores = cues.ravel().take(np.arange(0, cues.size, cues.shape[1]) + features.cases)
        for column, reach in enumerate(REACHES, CASES):
            earlier, later = slice(None, -abs(reach)), slice(abs(reach), None)
            source, target = (earlier, later) if reach > 0 else (later, earlier)
            scores[target] += cues[source, column] * (units.owners[earlier] == units.owners[later])
        topics = np.zeros((len(units.sizes), cues.shape[1] - TOPIC), np.float32)
        filled = units.sizes > 0
        firsts = units.offsets[:-1][filled]
        topics[filled, :MEANS] = np.add.reduceat(cues[:, TOPIC : TOPIC + MEANS], firsts, dtype=np.int32)
        topics[:, :MEANS] *= (TOPIC_GAIN * CUE_UNIT / (units.sizes[:, None] + TOPIC_DAMPING)).astype(np.float32)
        topics[filled, MEANS:] = np.maximum.reduceat(cues[:, TOPIC + MEANS :], firsts).clip(0) * np.float32(CUE_UNIT)
        return scores * np.float32(CUE_UNIT) + topics[:, 0].repeat(units.sizes), topics

    def candidates(self, features: Features) -> tuple[Positions, NDArray[np.float32]]:
        """The units that may be names, and the topic of each one's text."""
        scores, topics = self.scores(features)
        candidates = np.flatnonzero((scores > self.threshold) & features.units.nameable)
        return candidates, topics[features.units.owners.take(candidates)]
