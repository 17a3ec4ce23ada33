"""Names of people and places, from Faker's lists for every locale that has them in Latin letters."""

import importlib
import pkgutil
from collections import Counter
from functools import cache
from typing import NamedTuple

from adwatch.models.words import fold


class Gazetteer(NamedTuple):
    """For each name, the number of locales that list it."""

    given: Counter[str]
    family: Counter[str]
    places: Counter[str]


def _listed(kind: str, prefixes: tuple[str, ...]) -> Counter[str]:
    package = importlib.import_module(f"faker.providers.{kind}")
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
        given=_listed("person", ("first_name", "first_romanized")),
        family=_listed("person", ("last_name", "last_romanized")),
        places=_listed("address", ("cities", "city_names", "states", "provinces", "counties", "countries")),
    )
