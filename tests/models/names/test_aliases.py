import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models.names.aliases import group_aliases


def people(*names, together=()):
    return sorted(map(sorted, group_aliases(dict.fromkeys(names, 1), map(frozenset, together))))


@pytest.mark.parametrize(
    "names",
    [
        ("mia", "miah", "miaaa", "m1a", "𝐦𝐢𝐚", "m i a", "miss mia"),
        ("kaylee", "kayleigh", "kailey"),
        ("sophia", "sofia", "sofija"),
        ("katelyn", "caitlin", "k8lyn"),
        ("zoe", "zoë", "zoey"),
        ("jasmine", "jazmin", "jasmyn", "ja$mine"),
        ("brittany", "britney", "britt"),
        ("mackenzie", "mckenzie", "kenzie"),
        ("jessica", "jess", "jessie"),
        ("elizabeth", "liz", "beth"),
        ("rosario", "charo", "señorita rosario"),
        ("eduarda", "duda"),
        ("marguerite", "margot"),
        ("ursula", "uschi"),
        ("ava sinclair", "ava", "ava s"),
    ],
)
def test_variants_and_short_forms_are_one_person(names):
    assert people(*names) == [sorted(names)]


@pytest.mark.parametrize(
    "names",
    [
        ("mia", "mila", "maya"),
        ("maria", "marta", "marina", "mariana"),
        ("lily", "lila", "lola"),
        ("kayla", "layla", "karla"),
        ("amy", "amina"),
        ("ava", "eva"),
        ("ava sinclair", "ava stone"),
        ("оля", "юля"),
    ],
)
def test_names_that_only_look_alike_are_different_people(names):
    assert len(people(*names)) == len(names)


def test_variants_offered_side_by_side_are_two_people():
    assert people("kayla", "kaila") == [["kaila", "kayla"]]
    assert people("kayla", "kaila", together=[("kayla", "kaila")]) == [["kaila"], ["kayla"]]


def test_a_short_form_joins_the_more_advertised_name_and_bridges_none():
    assert sorted(group_aliases({"sam": 1, "samantha": 2, "samira": 5})) == [["samantha"], ["samira", "sam"]]


@given(st.dictionaries(st.text("aeiklmsy1 .ë", max_size=8), st.integers(1, 9), max_size=12), st.data())
def test_every_name_is_in_one_person_whatever_the_order(counts, data):
    pair = frozenset(list(counts)[:2])
    grouped = group_aliases(counts, [pair])
    assert sorted(name for person in grouped for name in person) == sorted(counts)
    assert all(len(pair.intersection(person)) < 2 for person in grouped)
    assert group_aliases(dict(data.draw(st.permutations(list(counts.items())))), [pair]) == grouped
