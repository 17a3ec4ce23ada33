import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from adwatch.stream.desk import retention
from adwatch.stream.desk.decisions import Refused
from adwatch.stream.desk.history import latest_decisions
from adwatch.stream.desk.retention import expire
from tests.stream.desk.bench import ONE, TEMPLATE, TWO, Bench, ad, files_holding, trio


def test_ads_expire_by_arrival_and_not_by_their_date(bench, monkeypatch):
    monkeypatch.setattr(retention, "ADS_AT_ONCE", 2)
    bench.link(*trio(text="marzipan"), ad("young"), ad("backdated", day=-5000))
    assert bench.find("marzipan")
    bench.age(31, "a1", "a2", "a3")
    bench.age(29, "young")
    assert expire(bench.store, 30) == 3
    assert bench.groups() == ["backdated", "young"]
    assert files_holding(bench.state, "marzipan") == []
    assert [(event.action, event.ads) for event in bench.audit.events()] == [("expire", 3)]
    assert expire(bench.store, 30) == 0


def test_a_cluster_is_exempt_for_as_long_as_it_is_of_interest(bench):
    bench.link(*trio(), *trio("b", TWO))
    bench.analyst.give_verdict(bench.number("a3"), "of_interest")
    bench.link(ad("a4", "Eve", ONE))
    assert expire(bench.store, 0) == 3
    assert bench.groups() == ["a1 a2 a3 a4"]
    bench.analyst.give_verdict(bench.number("a3"), "not_of_interest")
    assert expire(bench.store, 0) == 4


def test_a_dismissed_cluster_does_not_return_when_expiry_splits_it(bench):
    bench.link(ad("x", "Lou", f"{ONE} or {TWO}"), *trio(), *trio("b", TWO, "Eve Kim"))
    bench.analyst.give_verdict(1, "spam")
    bench.age(31, "x")
    expire(bench.store, 30)
    assert (bench.queue(), bench.queue(status="spam")) == ([], ["a1", "b1"])


STEPS = ["ad"] * 5 + ["remove", "cut", "merge", "verdict", "same", "undo", "erase", "expire"]


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_any_run_of_ads_decisions_and_removals_leaves_a_sound_store(rng):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder, "state"))
        try:
            for step in range(45):
                act(bench, rng, step)
                check(bench)
        finally:
            bench.stop()


def act(bench, rng, step):
    ads, kind = bench.store.stored_ads("1"), rng.choice(STEPS)
    if kind == "ad" or len(ads) < 4:
        name = rng.choice(["Mia", "Zoe", "Ivy", "Eve"])
        phones = " or ".join(f"212-555-010{digit}" for digit in rng.sample(range(5), rng.choice([0, 1, 1, 1, 2])))
        text = rng.choice([None, None, None, name, f"{name} {TEMPLATE}"])
        bench.link(ad(f"a{rng.randrange(60)}", name, phones, text, day=step), sent=rng.random() < 0.5)
        return
    one, other = rng.sample(ads, 2)
    decisions = [decision.number for decision in latest_decisions(bench.store, 1)]
    with suppress(Refused):
        if kind == "remove":
            bench.analyst.remove_ad(one.number)
        elif kind == "cut":
            bench.analyst.cut_link(one.number, other.number)
        elif kind == "merge":
            bench.analyst.merge(one.number, other.id)
        elif kind == "verdict":
            bench.analyst.give_verdict(one.number, rng.choice(["of_interest", "spam"]), "a note")
        elif kind == "same":
            bench.analyst.same_person(one.number, "mia", "zoe")
        elif kind == "undo":
            bench.analyst.undo(rng.choice(decisions or [0]))
        else:
            bench.age(2, one.id if kind == "erase" else ads[0].id)
            expire(bench.store, 1)


def check(bench):
    store = bench.store
    for table, column in [("decided_ads", "ad"), ("links", "ad"), ("links", "other"), ("carriers", "ad")]:
        assert not store.values(f"SELECT {column} FROM {table} EXCEPT SELECT number FROM ads"), table
    assert not store.values("SELECT token, anchor FROM identifiers EXCEPT SELECT token, ad FROM carriers")
    assert not store.values("SELECT token, ads FROM identifiers EXCEPT SELECT token, count(*) FROM carriers GROUP BY 1")
    assert not store.values(
        "SELECT number, ad_count FROM clusters EXCEPT SELECT cluster, sum(current) FROM ads GROUP BY 1"
    )
    assert set(store.values("SELECT number FROM texts")) == set(store.values("SELECT text FROM ads"))
    assert set(store.values("SELECT number FROM decisions")) == set(store.values("SELECT decision FROM decided_ads"))
    apart = "SELECT 1 FROM separations JOIN ads a ON a.number = ad JOIN ads b ON b.number = other"
    assert not store.value(f"{apart} WHERE a.cluster = b.cluster")
    present = set(store.values("SELECT id FROM ads"))
    assert all(present.issuperset(alert.ad_ids) for alert in store.unsent_alerts())
    assert all(decision.words for decision in latest_decisions(store, 1))
