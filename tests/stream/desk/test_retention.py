from pathlib import Path

import pytest

import adwatch
from adwatch.stream.desk import retention
from tests.stream.desk.bench import ONE, TWO, ad, files_holding, trio


def test_ads_expire_by_arrival_and_not_by_their_date(bench, monkeypatch):
    monkeypatch.setattr(retention, "ADS_AT_ONCE", 2)
    bench.link(*trio(text="marzipan"), ad("young"), ad("backdated", day=-5000))
    assert bench.find("marzipan")
    bench.age(31, "a1", "a2", "a3")
    bench.age(29, "young")
    assert bench.expire(30) == 3
    assert bench.groups() == ["backdated", "young"]
    assert files_holding(bench.state, "marzipan") == []
    assert [(event.action, event.ads) for event in bench.audit.events()] == [("expire", 3)]
    assert bench.expire(30) == 0


def test_a_cluster_is_exempt_for_as_long_as_it_is_of_interest(bench):
    bench.link(*trio(), *trio("b", TWO))
    bench.analyst.give_verdict(bench.number("a3"), "of_interest")
    bench.link(ad("a4", "Eve", ONE))
    assert bench.expire(0) == 3
    assert bench.groups() == ["a1 a2 a3 a4"]
    bench.analyst.give_verdict(bench.number("a3"), "not_of_interest")
    assert bench.expire(0) == 4


def test_a_dismissed_cluster_does_not_return_when_expiry_splits_it(bench):
    bench.link(ad("x", "Lou", f"{ONE} or {TWO}"), *trio(), *trio("b", TWO, "Eve Kim"))
    bench.analyst.give_verdict(1, "spam")
    bench.age(31, "x")
    bench.expire(30)
    assert (bench.queue(), bench.queue(status="spam")) == ([], ["a1", "b1"])


@pytest.mark.parametrize("fifth", ["oldest", "every fifth"])
def test_after_a_fifth_has_expired_the_leads_are_those_of_a_fresh_scan_of_the_rest(fifth):
    ads = list(adwatch.read(Path(__file__).parents[3] / "models" / "corpus" / "tune-6.jsonl"))
    gone = ads[: len(ads) // 5] if fifth == "oldest" else ads[::5]
    with adwatch.Monitor() as expired, adwatch.Monitor() as fresh:
        expired.process(ads)
        for one in gone:
            expired.store.db.execute("UPDATE ads SET arrived_at = 0 WHERE id = ?", (f"{one.source}:{one.id}",))
        assert expired.expire(30, rewrite=False) == len(gone)
        fresh.process(one for one in ads if one not in gone)
        counts = [sum(cluster.level == "lead" for cluster in monitor.clusters()) for monitor in (expired, fresh)]
    assert min(counts) > 4 and abs(counts[0] - counts[1]) <= 1
