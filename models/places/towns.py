"""The shipped table of towns, looked up by name or by position."""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from adwatch.models.folders import SHIPPED
from adwatch.models.words import hashes_of
from adwatch.schemas.enriched import Place

FOLDER = SHIPPED / "places"
# Coordinates are stored as whole thousandths of a degree.
STEPS_PER_DEGREE = 1000
KILOMETRES_PER_DEGREE = 111.195
# A position further than this from every town is in none.
FARTHEST_TOWN_KM = 80


class Town(NamedTuple):
    """`area` is a country and its first-level division, as "US.TX". `renown` counts the town's names in GeoNames."""

    place: Place
    area: str
    population: int
    renown: int

    @property
    def radius(self) -> float:
        return float(_radius(self.population))

    def lies_in(self, areas: Sequence[str]) -> bool:
        return self.area in areas or self.place.country in areas


def _radius(population: "int | np.ndarray") -> np.ndarray:
    """About how many kilometres a town reaches from its centre: 2 for ten thousand people, 11 for a million."""
    return 1 + np.sqrt(population) / 100


class Towns:
    """Rows stand in order of latitude. `keys` holds the sorted hashes of all names, and `rows` the town of each."""

    def __init__(self, folder: Path) -> None:
        with np.load(folder / "towns.npz") as file:
            self._columns = dict(file)
        self._names = self._columns["names"].tobytes()
        self._name_starts = np.flatnonzero(self._columns["names"] == ord("\n")) + 1
        described = json.loads((folder / "areas.json").read_bytes())
        self._area_codes: list[str] = described["codes"]
        self.countries: dict[str, str] = described["countries"]
        self.divisions: dict[str, list[str]] = described["divisions"]

    def areas(self, key: str) -> list[str]:
        """The countries and divisions with that name or code: "ca" gives Canada and California."""
        return [*self.divisions.get(key, ()), *([self.countries[key]] if key in self.countries else ())]

    def named(self, keys: Sequence[str]) -> list[list[tuple[Town, bool]]]:
        """For each key the towns that go by it, and whether it is the town's main name."""
        hashes, columns = hashes_of(keys), self._columns
        firsts, lasts = columns["keys"].searchsorted(hashes), columns["keys"].searchsorted(hashes, "right")
        return [
            [(self._town(columns["rows"][entry]), bool(columns["main"][entry])) for entry in range(first, last)]
            for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True)
        ]

    def around(self, latitude: float, longitude: float) -> Town | None:
        """The town that a position lies in or near. A city reaches further than a village."""
        columns, reach = self._columns, FARTHEST_TOWN_KM / KILOMETRES_PER_DEGREE
        band = (np.array([latitude - reach, latitude + reach]) * STEPS_PER_DEGREE).astype(np.int32)
        rows = slice(*columns["latitudes"].searchsorted(band))
        north = columns["latitudes"][rows] / STEPS_PER_DEGREE - latitude
        east = (columns["longitudes"][rows] / STEPS_PER_DEGREE - longitude + 180) % 360 - 180
        distances = np.hypot(north, east * math.cos(math.radians(latitude))) * KILOMETRES_PER_DEGREE
        near = np.flatnonzero(distances <= FARTHEST_TOWN_KM)
        if not len(near):
            return None
        return self._town(rows.start + near[np.argmin(distances[near] / _radius(columns["populations"][rows][near]))])

    def names_in(self, countries: Sequence[str], least_population: int) -> list[str]:
        in_countries = np.array([code[:2] in countries for code in self._area_codes])[self._columns["areas"]]
        rows = np.flatnonzero(in_countries & (self._columns["populations"] >= least_population))
        return [self._name(row) for row in rows.tolist()]

    def _name(self, row: int) -> str:
        return self._names[self._name_starts[row] : self._name_starts[row + 1] - 1].decode()

    def _town(self, row: int) -> Town:
        number, latitude, longitude, area, population, renown = (
            self._columns[column].item(row)
            for column in ("ids", "latitudes", "longitudes", "areas", "populations", "renown")
        )
        code = self._area_codes[area]
        place = Place(number, self._name(row), code[:2], latitude / STEPS_PER_DEGREE, longitude / STEPS_PER_DEGREE)
        return Town(place, code, population, renown)


@cache
def load_towns() -> Towns:
    return Towns(FOLDER)
