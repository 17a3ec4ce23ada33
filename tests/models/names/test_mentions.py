import numpy as np
import pytest

from adwatch.models.names.evidence import PRIOR_WEIGHTS
from adwatch.models.names.mentions import collect_names, decided_tags
from adwatch.models.names.units import Units
from adwatch.models.words import UPPER, Words


def advertised(text):
    """Takes every capitalised word for an advertised name, and two in a row for one name."""
    units = Units(Words([text]))
    named = np.flatnonzero((units.first_kinds == UPPER) & (units.last_kinds != UPPER))
    tags = decided_tags(named, np.zeros(len(named), bool), np.ones(len(named), bool))
    return collect_names(units, tags, {}, None, PRIOR_WEIGHTS)[0].advertised


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Britney 🏀 game night\nhit up Britt", ["britney"]),
        ("Jessica, Jess to friends", ["jessica"]),
        ("Jessica (or Jess)", ["jessica"]),
        ("Ava Sinclair. ask for Ava, or ms Sinclair", ["ava sinclair"]),
        ("Mia and Mila", ["mia", "mila"]),
        ("Kayla & Kaila", ["kayla", "kaila"]),
        ("Sam [AGE] and her friend Samantha", ["sam", "samantha"]),
        ("Alex [AGE] | Alexis [AGE] | Mia [AGE]", ["alex", "alexis", "mia"]),
        ("Mia Rose and Rose", ["mia rose", "rose"]),
        ("Привет, это Zoë", ["zoë"]),
        ("Mary-Jane here", ["mary-jane"]),
    ],
)
def test_each_person_is_advertised_once(text, expected):
    assert advertised(text) == expected
