"""The shipped outlines of countries, states and lakes, cut to a view. scripts/build_outlines.py makes their file."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from adwatch.schemas.enriched import Place

FILE = Path(__file__).with_name("outlines.npz")
# In the order of drawing. The subunits are the states of the US, Canada, Brazil and Australia.
LAYERS = ("countries", "subunits", "lakes")
STEPS_PER_DEGREE = 100
WIDTH, HEIGHT = 520, 320
# Closer than this, the outlines would be too coarse to tell where one is.
LEAST_DEGREES_HIGH = 5
# The share of the view that the places may fill, which leaves room for their names.
FILLED = 0.7
# An outline has one point for each square of this many pixels.
GRAIN = 2


class Frame(NamedTuple):
    """A flat view of the world, true to shape at its centre. `scale` is in pixels for a degree of latitude."""

    latitude: float
    longitude: float
    scale: float

    @classmethod
    def around(cls, places: Sequence[Place]) -> "Frame":
        latitudes, longitudes = [one.latitude for one in places], [one.longitude for one in places]
        latitude, longitude = ((min(each) + max(each)) / 2 for each in (latitudes, longitudes))
        high = max(latitudes) - min(latitudes)
        wide = (max(longitudes) - min(longitudes)) * math.cos(math.radians(latitude))
        return cls(latitude, longitude, HEIGHT / max(high / FILLED, wide / FILLED * HEIGHT / WIDTH, LEAST_DEGREES_HIGH))

    def project(self, degrees: np.ndarray) -> np.ndarray:
        """Pixels for pairs of longitude and latitude."""
        stretch = np.array([math.cos(math.radians(self.latitude)), -1]) * self.scale
        return (degrees - (self.longitude, self.latitude)) * stretch + (WIDTH / 2, HEIGHT / 2)


class _Rings(NamedTuple):
    points: list[np.ndarray]
    layers: np.ndarray
    north_west: np.ndarray
    south_east: np.ndarray


@cache
def load_rings() -> _Rings:
    with np.load(FILE) as file:
        points = np.cumsum(file["steps"], axis=0, dtype=np.int16) / STEPS_PER_DEGREE
        ends, layers = np.cumsum(file["sizes"]), file["layers"]
    starts = np.append(0, ends[:-1])
    (west, south), (east, north) = np.minimum.reduceat(points, starts).T, np.maximum.reduceat(points, starts).T
    return _Rings(np.split(points, ends[:-1]), layers, np.column_stack([west, north]), np.column_stack([east, south]))


@lru_cache(64)
def outlines_in(frame: Frame) -> dict[str, str]:
    """An SVG path for each layer."""
    rings = load_rings()
    first, last = frame.project(rings.north_west), frame.project(rings.south_east)
    shown = (last > 0).all(1) & (first < (WIDTH, HEIGHT)).all(1) & ((last - first).max(1) > 2 * GRAIN)
    return {
        name: "".join(_path(frame.project(rings.points[at])) for at in np.flatnonzero(shown & (rings.layers == layer)))
        for layer, name in enumerate(LAYERS)
    }


def _path(points: np.ndarray) -> str:
    """It leaves out the points that share a grain with the one before, and those amid a stretch out of view."""
    side = (points > (WIDTH + GRAIN, HEIGHT + GRAIN)).astype(int) - (points < -GRAIN)
    crosses = (side != np.roll(side, 1, axis=0)).any(1)
    grains = points // GRAIN
    moves = (grains != np.roll(grains, 1, axis=0)).any(1)
    kept = points[crosses | np.roll(crosses, -1) | (moves & ~side.any(1))]
    return f"M{' '.join(map(str, kept.round(1).ravel().tolist()))}Z" if len(kept) > 2 else ""
