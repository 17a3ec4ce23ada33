"""Small feeds on which adwatch once gave a wrong lead or missed one, run whole."""

from pathlib import Path

import pytest

import adwatch

FEEDS = Path(__file__).with_name("reported")


def scan(name):
    with adwatch.Monitor() as monitor:
        return monitor.process(adwatch.read(FEEDS / name)), monitor.clusters()


@pytest.mark.parametrize("name", ["site-form", "greeting-only", "site-navigation-link", "recycled-phone"])
def test_strangers_are_not_linked(name):
    assert scan(f"{name}.jsonl") == ([], [])


@pytest.mark.parametrize("name", ["labels-as-people", "spanish-nouns", "car-makes", "one-person-three-names"])
def test_one_poster_with_at_most_one_person_raises_no_alert(name):
    alerts, clusters = scan(f"{name}.jsonl")
    assert alerts == [] and {len(cluster.people) <= 1 for cluster in clusters} == {True}


@pytest.mark.parametrize(
    ("name", "people"),
    [
        ("four-people-one-text.jsonl", 4),
        ("towns-in-one-county.jsonl", 3),
        ("scraper-columns.csv", 3),
        ("near-copies.jsonl", 4),
    ],
)
def test_a_group_is_a_lead(name, people):
    alerts, [cluster] = scan(name)
    assert (cluster.level, len(cluster.people), alerts[-1].level) == ("lead", people, "lead")
    assert cluster.kind != "spam"


def test_a_group_in_the_towns_of_one_county_keeps_the_priority_of_its_last_alert():
    alerts, [cluster] = scan("towns-in-one-county.jsonl")
    assert cluster.priority == alerts[-1].priority > 0.15


def test_unnamed_people_on_one_phone_alert():
    _, [cluster] = scan("no-names.jsonl")
    assert cluster.level in ("notice", "lead") and cluster.unnamed_people > 2


def test_a_national_number_links_in_a_store_of_several_countries():
    _, clusters = scan("national-phone.jsonl")
    assert [cluster.ad_count for cluster in clusters] == [len(list(adwatch.read(FEEDS / "national-phone.jsonl")))]


def test_one_city_in_three_spellings_is_one_place():
    _, [cluster] = scan("one-city-three-spellings.jsonl")
    assert len(cluster.cities) == 1 and cluster.kind != "moved"
