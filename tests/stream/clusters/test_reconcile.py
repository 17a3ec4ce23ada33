"""Whatever has happened to a store, its clusters are those that its facts give."""

import random
from contextlib import suppress

import pytest

from adwatch.stream.clusters import reading
from adwatch.stream.clusters.listing import describe
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.clusters.reconcile import Reconciler
from adwatch.stream.desk.decisions import Refused
from adwatch.stream.desk.history import latest_decisions
from adwatch.stream.store.ads import RunningCount
from tests.stream.desk.bench import ONE, TEMPLATE, ad, trio

DECISIONS = ["remove", "cut", "merge", "verdict", "verdict", "mute", "same", "no name", "name", "name", "restore"]
STEPS = ["ad"] * 14 + DECISIONS + ["edit", "undo", "undo", "erase", "expire", "watch", "watch", "unwatch"]
NAMES = ["Mia", "Mya", "Zoe", "Ivy", "Eve", "Kim", ""]


def shown(store):
    """All that a user can see of each cluster."""
    clusters = map(Clusters(store).get, store.clusters.all_numbers())
    rows = [
        (
            dict(describe(store, one)),
            one.standing() and one.standing().holds,
            one.summary.reasons,
            one.row().watched,
        )
        for one in clusters
    ]
    return sorted(rows, key=repr)


def rebuilt(store):
    """The same, from the facts alone. The store is left as it was."""
    store.db.execute("BEGIN")
    try:
        store.db.execute("DELETE FROM clusters")
        store.db.execute("UPDATE ads SET cluster = number")
        clusters = Reconciler(store)
        clusters.reconcile(store.clusters.all_numbers())
        clusters.save()
        return shown(store)
    finally:
        store.db.execute("ROLLBACK")


def new_ad(rng, id):
    name = " ".join(rng.sample(NAMES, rng.choice([1, 1, 1, 2]))).strip()
    phones = " or ".join(f"212-555-010{digit}" for digit in rng.sample(range(7), rng.choice([0, 1, 1, 1, 2])))
    text = rng.choice([None, None, f"{name} here", f"{name} {TEMPLATE}", f"I'm {rng.randrange(22, 26)} years old"])
    fields = {"posted_at": None} if rng.random() < 0.03 else {"day": rng.randrange(9) + rng.choice([0, 0, 0, 200, 420])}
    fields["city"] = rng.choice(["Reno", "Reno, NV", "Boise, ID", "Tampa, FL", None])
    fields["image_hashes"] = rng.choice([(), (), (), ("ab",), ("cd",)])
    if rng.random() < 0.04:
        text, fields["under_18"] = "I am 17", True
    made = ad(id, name, phones, text, priority=rng.random(), **fields)
    made.name_chances = {name: rng.choice([0.55, 0.9, 0.99]) for name in made.advertised}
    return made


def decide(bench, rng, kind):
    one, other = (ad.number for ad, _ in rng.sample(list(bench.store.ads.with_texts()), 2))
    analyst, (name, same_as) = bench.analyst, rng.sample(["mia", "zoe", "ivy", "eve"], 2)
    with suppress(Refused):
        return {
            "remove": lambda: analyst.remove_ad(one),
            "cut": lambda: analyst.cut_link(one, other),
            "merge": lambda: analyst.merge(one, other),
            "verdict": lambda: analyst.give_verdict(one, rng.choice(["of_interest", "spam"]), "a note"),
            "mute": lambda: analyst.mute(one),
            "same": lambda: analyst.same_person(one, name, same_as),
            "no name": lambda: analyst.no_name(one, name),
            "name": lambda: analyst.add_name(one, name),
            "restore": lambda: analyst.restore_hub(min(bench.store.identifiers.hubs(), default="")),
        }[kind]()


def act(bench, rng, step):
    ads, kind = [ad for ad, _ in bench.store.ads.with_texts()], rng.choice(STEPS)
    if kind in ("ad", "edit") or len(ads) < 4:
        id = rng.choice(ads).id if kind == "edit" and ads else f"a{step}"
        bench.link(
            *(new_ad(rng, f"{id}{'b' * extra}") for extra in range(rng.choice([1, 1, 3]))), sent=rng.random() < 0.5
        )
    elif kind == "undo":
        with suppress(Refused):
            bench.analyst.undo(rng.choice([one.number for one in bench.store.decisions.latest(9, 0)] or [0]))
    elif kind == "watch":
        bench.watches.add(rng.choice(["212-555-0106", "212-555-0105", "Kim", "Eve", "here"]))
    elif kind == "unwatch":
        with suppress(Refused):
            bench.watches.remove(rng.randrange(1, 4))
    elif kind == "erase":
        bench.erase(rng.choice(ads).id, "id")
    elif kind == "expire":
        bench.age(2, *(ad.id for ad in ads[:3]))
        bench.expire(1)
    else:
        decide(bench, rng, kind)


def check_references(store):
    db = store.db
    for table, column in [
        ("decided", "ad"),
        ("links", "ad"),
        ("links", "other"),
        ("carriers", "ad"),
        ("names", "ad"),
        ("watch_hits", "ad"),
    ]:
        assert not db.values(f"SELECT {column} FROM {table} EXCEPT SELECT number FROM ads"), table
    assert not db.values("SELECT token, ads FROM identifiers EXCEPT SELECT token, count(*) FROM carriers GROUP BY 1")
    assert not db.values(
        "SELECT number, ad_count FROM clusters EXCEPT SELECT cluster, sum(current) FROM ads GROUP BY 1"
    )
    assert set(db.values("SELECT number FROM texts")) == set(db.values("SELECT text FROM ads WHERE original"))
    assert not db.value(
        """SELECT 1 FROM decided JOIN ads ON ads.number = ad JOIN decisions ON decisions.number = decision
        WHERE kind IN ('remove', 'cut') GROUP BY decision, cluster HAVING count(DISTINCT side) > 1"""
    )
    present = set(db.values("SELECT id FROM ads"))
    assert all(present.issuperset(alert.ad_ids) for alert in store.outbox.unsent())
    assert all(decision.words for decision in latest_decisions(Clusters(store), 1))


@pytest.mark.parametrize("seed", range(12))
def test_after_any_history_the_clusters_equal_a_rebuild_from_the_facts(bench, seed, monkeypatch):
    # For every other seed, the linker keeps all clusters decoded between its batches.
    monkeypatch.setattr(reading, "LARGE_BYTES", reading.LARGE_BYTES * (seed % 2))
    rng = random.Random(seed)
    bench.add_hub()
    running_count = RunningCount(bench.store.db)
    for step in range(60):
        act(bench, rng, step)
        assert running_count() == bench.store.ads.count()
        check_references(bench.store)
        assert shown(bench.store) == rebuilt(bench.store), step


@pytest.mark.parametrize("seed", range(8))
def test_a_decision_and_its_undo_change_nothing(bench, seed):
    rng = random.Random(seed)
    bench.add_hub()
    for step in range(50):
        act(bench, rng, step)
        before = shown(bench.store)
        if len(before) > 2 and (decision := decide(bench, rng, rng.choice(DECISIONS))):
            bench.analyst.undo(decision)
            assert shown(bench.store) == before, step


def test_an_ad_joins_a_large_cluster_without_its_other_ads_being_read(bench, monkeypatch):
    bench.link(*(ad(f"a{n}", "Mia", "212-555-0101", f"Mia {TEMPLATE}") for n in range(300)))
    bench.link(ad("stray", "Zoe", "212-555-0101"))
    bench.analyst.remove_ad(bench.number("stray"))
    bench.link(ad("late", "Mia", "212-555-0101", day=1))
    monkeypatch.setattr(bench.store.ads, "in_clusters", None)
    [alert] = bench.link(ad("new", "Ivy", "212-555-0101", day=2))
    assert (alert.ad_count, [link.kind for link in alert.links]) == (302, ["phone"])


def test_a_large_cluster_is_decoded_only_once_somebody_else_has_changed_it(bench, monkeypatch):
    decoded, decode = [], reading.decode_cluster
    monkeypatch.setattr(reading, "LARGE_BYTES", 0)
    monkeypatch.setattr(reading, "decode_cluster", lambda state: decoded.append(state) or decode(state))
    bench.link(*trio())
    bench.link(ad("again", "Mia", ONE, day=4))
    assert not decoded
    bench.analyst.mute(bench.number("again"))
    assert bench.link(ad("new", "Eve", ONE, day=5)) == []


def test_a_failed_batch_leaves_nothing_in_a_large_cluster(bench, monkeypatch):
    monkeypatch.setattr(reading, "LARGE_BYTES", 0)
    bench.link(*trio())
    with monkeypatch.context() as broken, pytest.raises(TypeError):
        broken.setattr(bench.store, "set_position", None)
        bench.linker.link([ad("lost", "Eve", ONE, day=4)], {"topic": 1})
    [alert] = bench.link(ad("new", "Kim", ONE, day=5))
    assert sorted(person.name for person in alert.people) == ["ivy", "kim", "mia", "zoe"]
