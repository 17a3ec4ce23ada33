"""Names of people, from Faker's lists for every locale that has them in Latin letters, and names of towns."""

import importlib
import pkgutil
from collections import Counter
from functools import cache
from typing import NamedTuple

from adwatch.models.places.towns import load_towns
from adwatch.models.words import fold

TOWN_COUNTRIES = ("US", "CA", "GB", "IE", "AU", "NZ", "ES", "MX", "CO", "AR", "FR", "BE", "PT", "BR", "DE", "AT", "CH")
SMALLEST_TOWN = 4000


class Gazetteer(NamedTuple):
    """For each name, the number of locales that list it, or of towns that bear it."""

    given: Counter[str]
    family: Counter[str]
    places: Counter[str]


def _listed(prefixes: tuple[str, ...]) -> Counter[str]:
    package = importlib.import_module("faker.providers.person")
    counts: Counter[str] = Counter()
    for locale in pkgutil.iter_modules(package.__path__):
        provider = importlib.import_module(f"{package.__name__}.{locale.name}").Provider
        lists = [names for field, names in vars(provider).items() if field.startswith(prefixes)]
        entries = {name for names in lists if isinstance(names, tuple | list | dict) for name in names}
        counts.update(sorted(name for name in entries if isinstance(name, str) and name.isalpha() and len(name) > 1))
    return Counter({name: count for name, count in counts.items() if name.istitle() and fold(name).isascii()})


@cache
def load_gazetteer() -> Gazetteer:
    return Gazetteer(
        given=_listed(("first_name", "first_romanized")),
        family=_listed(("last_name", "last_romanized")),
        places=Counter(load_towns().names_in(TOWN_COUNTRIES, SMALLEST_TOWN)),
    )
