from datetime import date

import pytest

from adwatch.models.places.gazetteer import find_place
from adwatch.stream.store import lists
from adwatch.stream.store.lists import Filters
from tests.stream.desk.bench import ONE, THREE, TWO, ad, trio


@pytest.fixture
def filled(bench):
    bench.link(*trio("n", TWO, "Eve Elko"), *trio(priority=0.9, city="Añasco, PR"))
    bench.link(ad("u", text="a bare phrase", under_18=True, day=9, city="Elko, NV"))
    bench.link(ad("low", "Kim"), ad("high", "Lou", priority=0.9, city="Añasco, PR"))
    bench.link(ad("same1", "Ann", THREE, priority=0.6), ad("same2", "Ann", THREE, priority=0.7, day=5))
    return bench


def lone(bench, **filters):
    return [bench.store.ads.get(ad).id for ad in bench.store.lists.lone(Filters(**filters), 50).values()]


def test_urgent_alerts_come_first_even_below_a_higher_priority(filled):
    filled.store.db.execute("UPDATE clusters SET priority = 0 WHERE level = 'urgent'")
    assert filled.queue() == ["u", "a1", "n1"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"level": "notice"}, ["n1"]),
        ({"kind": "single"}, ["u"]),
        ({"city": " AÑASCO"}, ["a1"]),
        ({"city": "elko"}, ["u"]),
        ({"city": "%"}, []),
        ({"since": date(2026, 3, 4)}, ["u", "a1"]),
        ({"until": date(2026, 3, 2)}, ["a1", "n1"]),
        ({"status": "spam"}, []),
    ],
)
def test_filters(filled, filters, expected):
    assert filled.queue(**filters) == expected


@pytest.mark.parametrize("few_ads", [0, lists.FEW_ADS])
def test_a_distance_gives_the_same_clusters_where_few_ads_are_near_and_where_many_are(filled, monkeypatch, few_ads):
    monkeypatch.setattr(lists, "FEW_ADS", few_ads)
    reno = find_place("Reno, NV", "US")
    assert (filled.queue(centre=reno), filled.queue(centre=reno, km=500)) == (["n1"], ["u", "n1"])
    assert filled.queue(centre=find_place("Reykjavik", "IS")) == []


def test_a_verdict_moves_a_cluster_to_its_own_list(filled):
    filled.analyst.give_verdict(filled.number("a1"), "of_interest")
    assert (filled.queue(), filled.queue(status="of_interest")) == (["u", "n1"], ["a1"])
    assert len(filled.queue(status="all")) == 3
    assert filled.store.lists.open_counts() == {"urgent": 1, "notice": 1}


def test_pages_follow_each_other(filled):
    first, second, whole = (filled.store.lists.alerted(Filters(), *page) for page in ((2, 0), (2, 2), (9, 0)))
    assert (len(first), first + second) == (2, whole)


def test_lone_ads_are_those_of_high_priority_with_no_alert_once_each(filled):
    filled.link(ad("a4", "Mia", ONE, priority=1.0))
    assert lone(filled) == ["high", "same2"]
    assert lone(filled, city="AÑASCO") == ["high"]
    assert lone(filled, since=date(2026, 3, 3)) == ["same2"]


def test_a_lone_ad_with_a_verdict_is_listed_under_it_whatever_its_priority(filled):
    for id in ("high", "low"):
        filled.analyst.give_verdict(filled.number(id), "of_interest")
    assert (lone(filled), lone(filled, status="of_interest")) == (["same2"], ["low", "high"])
