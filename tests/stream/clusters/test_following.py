"""A cluster of interest returns when it spreads, and a muted one hardly ever."""

from datetime import UTC, datetime

import pytest

from adwatch.stream.clusters.listing import list_clusters
from tests.stream.desk.bench import ONE, TWO, ad, files_holding, trio

BOTH = f"{ONE} or {TWO}"


def changes(alerts):
    return [alert.change for alert in alerts]


@pytest.mark.parametrize("names", ["Mia Zoe Ivy", "Mia Mia", "Mia"])
@pytest.mark.parametrize(
    ("arrival", "change", "new"),
    [
        (ad("n", "Mia", BOTH), "contact", "contacts"),
        (ad("n", "Mia", ONE, city="Boise, ID"), "place", "places"),
        (ad("n", "Eve", ONE), None, "people"),
    ],
)
def test_a_cluster_of_interest_returns_and_says_what_is_new(bench, names, arrival, change, new):
    bench.link(*trio(names=names))
    bench.analyst.give_verdict(bench.number("a1"), "of_interest")
    assert (bench.link(ad("same", "Mia", ONE, city="Reno")), bench.queue()) == ([], [])
    [alert] = bench.link(arrival)
    cluster = bench.cluster("a1")
    assert alert.change in ([change] if change else ["new", "person"])
    assert [part for part, news in cluster.news(cluster.standing().seen)._asdict().items() if news] == [new]
    assert (bench.link(ad("again", "Mia", ONE)), bench.queue()) == ([], ["a1"])
    bench.analyst.give_verdict(bench.number("a1"), "of_interest")
    assert (bench.store.outbox.unsent(), bench.queue()) == ([], [])


def test_a_dismissed_cluster_stays_out_on_a_new_phone_in_a_new_city(bench):
    bench.link(*trio())
    bench.analyst.give_verdict(bench.number("a1"), "not_of_interest")
    assert (bench.link(ad("n", "Mia", BOTH, city="Boise, ID")), bench.queue()) == ([], [])


def test_a_verdict_forgets_an_erased_contact(bench):
    bench.link(*trio(), both := ad("n", "Mia", BOTH))
    bench.analyst.give_verdict(bench.number("a1"), "of_interest")
    bench.erase("n", "id")
    assert files_holding(bench.state, both.identifiers[1].token) == []


@pytest.fixture(params=["Mia Zoe Ivy", "Mia"])
def muted(bench, request):
    bench.link(*trio(names=request.param))
    decision = bench.analyst.mute(bench.number("a1"), "a licensed agency")
    assert (bench.link(*trio("later", names="Eve Kim Lola Ruby", city="Boise, ID")), bench.queue()) == ([], [])
    return decision


def test_a_muted_cluster_stays_out_as_its_names_change_until_that_is_undone(bench, muted):
    [row] = list_clusters(bench.store)
    assert (row.verdict, row.muted, bench.queue(status="muted")) == ("not_of_interest", True, ["a1"])
    bench.analyst.undo(muted)
    assert bench.queue() == ["a1"]


def test_a_muted_cluster_returns_for_a_minor(bench, muted):
    [alert] = bench.link(ad("n", "", ONE, "I am 17", under_18=True))
    assert (alert.level, bench.queue()) == ("urgent", ["a1"])


def test_a_muted_cluster_returns_for_a_watch_and_is_still_silent_on_names(bench, muted):
    bench.watches.add("Paloma")
    assert changes(bench.link(ad("n", "Paloma", ONE), ad("m", "Gwen", ONE))) == ["watch"]
    assert bench.queue() == ["a1"]


def test_a_muted_cluster_returns_for_a_merge_only_with_an_alerted_one(bench, muted):
    assert bench.link(ad("c", "Gwen", "212-555-0109"), ad("d", "Gwen", f"{ONE} or 212-555-0109")) == []
    bench.link(*trio("b", TWO, "Nora Opal Tess"))
    assert (changes(bench.link(ad("n", "Mia", BOTH))), bench.queue()) == (["merged"], ["a1"])


def test_what_is_new_since_a_time_has_alerted_or_returned_since(bench):
    phones = {prefix: f"212-555-011{at}" for at, prefix in enumerate("abcd")}
    bench.link(*(one for prefix, phone in phones.items() for one in trio(prefix, phone)))
    bench.analyst.give_verdict(bench.number("a1"), "of_interest")
    since = datetime.now(UTC)
    bench.link(
        ad("a4", "Mia", phones["a"], city="Boise, ID"), ad("b4", "Eve", phones["b"]), ad("c4", "Mia", phones["c"])
    )
    assert sorted(bench.queue(new_since=since)) == ["a1", "b1"]
    rows = {
        row.ad_ids[0]: bench.cluster(row.ad_ids[0]).news_at >= since.timestamp()
        for row in list_clusters(bench.store, since)
    }
    assert rows == {"a1": True, "b1": True, "c1": False}
