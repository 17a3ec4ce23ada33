import random

import pytest

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.history import latest_decisions
from adwatch.stream.desk.removal import remove_ads
from adwatch.stream.store import scrub
from adwatch.stream.store.store import Store
from tests.stream.desk.bench import ONE, TEMPLATE, TWO, ad, files_holding, trio

SECRET = "the marzipan gondola waits beneath a tangerine lighthouse"


def test_the_text_name_and_id_are_in_no_file_while_the_linker_runs_on(bench):
    gone = ad(
        "gone-ad",
        "Quenby",
        f"{TWO} or {ONE}",
        f"Quenby {TEMPLATE}; {SECRET}",
        city="Zzyzx, CA",
        title="Vermilion title",
    )
    bench.link(gone, ad("a1", "Mia", ONE, f"Mia {TEMPLATE}"), ad("a2", "Zoe", ONE), sent=False)
    bench.analyst.give_verdict(bench.number("gone-ad"), "of_interest", f"It says that {SECRET}, oddly")
    bench.analyst.same_person(bench.number("a1"), "quenby", "mia")
    assert bench.find("marzipan")
    needles = ("marzipan", "lighthouse", "vermilion", "quenby", "gone-ad", "zzyzx", gone.identifiers[0].token)
    assert len(files_holding(bench.state, "marzipan")) >= 2

    assert bench.erase(TWO).ad_ids == ["gone-ad"]

    assert files_holding(bench.state, *needles[:-1]) == []
    assert all(name.startswith("audit") for name in files_holding(bench.state, needles[-1]))
    assert [decision.note for decision in latest_decisions(Clusters(bench.store), 1)] == [
        "It says that [erased], oddly"
    ]
    assert bench.queue(status="of_interest") == ["a1"]
    assert bench.find("lavender") == {"words": ["a1"]}


def test_the_cluster_that_an_ad_was_once_removed_from_keeps_nothing_of_it(bench):
    bench.link(*trio(), ad("x", "Quenby", ONE, city="Zzyzx, CA"), sent=False)
    bench.analyst.give_verdict(1, "of_interest")
    bench.analyst.remove_ad(bench.number("x"))
    bench.erase("x")
    assert files_holding(bench.state, "quenby", "zzyzx") == []


def test_no_copy_of_a_text_is_left_behind_in_a_page_that_it_was_moved_from(bench):
    rng = random.Random(1)
    rows = [(number, number, "", f"<{number:06}>" * rng.randint(10, 120)) for number in range(1, 8001)]
    with bench.store.transaction():
        bench.store.db.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", rows)
        deleted = rng.sample(range(1, 8001), 6400)
        bench.store.db.executemany("DELETE FROM texts WHERE number = ?", zip(deleted))
    marks = [f"<{number:06}>" for number in deleted]
    scrub.scrub_fully(bench.store, rewrite=True)
    assert files_holding(bench.state, *marks) == []


def test_a_replay_does_not_bring_an_erased_ad_back(bench):
    versions = [ad("x", "Eve", TWO), ad("x", "Eve", ONE, "Eve x, edited")]
    bench.link(*trio(), *versions)
    bench.erase(TWO)
    bench.restart()
    assert not bench.link(*trio(), *versions)
    assert bench.groups() == ["a1 a2 a3"]


def test_the_linker_forgets_an_erased_text(bench):
    bench.link(ad("x", "Eve", text=f"Eve {TEMPLATE}"))
    bench.erase("x")
    bench.link(ad("y", "Kim", text=f"Kim {TEMPLATE}"))
    assert (bench.groups(), bench.linker.indexed_texts) == (["y"], 1)


def test_clusters_are_worked_out_again(bench):
    bench.link(ad("x", "Lou", f"{ONE} or {TWO}"), *trio(names="Mia Zoe"), ad("b1", "Eve", TWO))
    bench.erase("x")
    assert bench.groups() == ["a1 a2", "b1"]
    [alert] = bench.store.outbox.unsent()
    assert (alert.change, alert.level, alert.ad_ids) == ("withdrawn", "notice", ["a1", "a2"])
    bench.link(ad("b2", "Kim", TWO))
    assert bench.groups() == ["a1 a2", "b1 b2"]
    assert bench.store.db.values("SELECT ads FROM identifiers") == [2, 2]


def test_an_unsent_alert_is_still_sent_without_the_erased_ad(bench):
    ids = [alert.alert_id for alert in bench.link(*trio(names="Mia Zoe Ivy Eve"), sent=False)]
    bench.erase("a2")
    alerts = bench.store.outbox.unsent()
    assert [alert.alert_id for alert in alerts] == ids
    assert all(alert.ad_ids == ["a1", "a3", "a4"] and len(alert.people) == 3 for alert in alerts)


def test_a_cluster_that_is_erased_whole_leaves_only_its_withdrawal_and_tombstones(bench):
    bench.link(*trio(), sent=False)
    bench.analyst.give_verdict(1, "of_interest", "a note")
    bench.analyst.remove_ad(3)
    bench.erase(ONE)
    assert [(alert.level, alert.ad_ids) for alert in bench.store.outbox.unsent()] == [(None, [])]
    tables = bench.store.db.values("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    filled = {table for table in tables if bench.store.db.value(f"SELECT 1 FROM {table}")}
    assert filled == {"meta", "outbox", "tombstones", "countries"}


def test_a_link_by_text_passes_to_a_repost(bench):
    text = f"Mia {TEMPLATE}"
    bench.link(ad("a1", "Mia", text=text), ad("b1", "Zoe", text=f"Zoe {TEMPLATE}"), ad("a2", "Mia", text=text))
    assert bench.erase("a1").same_text == 1
    assert bench.groups() == ["a2 b1"]


def test_corrections_outlast_the_ads_that_they_hung_on(bench):
    bench.link(*trio(names="Mia Zoe Ivy Eve Zoe"), *trio("b", TWO, "Kim Lou"))
    bench.analyst.remove_ad(bench.number("a4"))
    bench.analyst.merge(bench.number("a1"), "b1")
    bench.analyst.same_person(bench.number("a1"), "zoe", "ivy")
    for id in ("a1", "a2", "b1"):
        bench.erase(id)
    assert bench.groups() == ["a3 a5 b2", "a4"]
    assert len(bench.cluster("a3").people()) == 2
    assert len(latest_decisions(Clusters(bench.store), 1)) == 3


def test_a_value_that_could_mean_two_things_is_refused(bench):
    bench.link(ad("sunnyday"), ad("x", text="snapchat: sunnyday"), ad("7", source="one"), ad("7", source="two"))
    for value, message in (("sunnyday", "--by id"), ("7", "source:id")):
        with pytest.raises(AdwatchError, match=message):
            bench.erase(value)
    assert bench.erase("sunnyday", "contact").ad_ids == ["x"]
    assert bench.groups() == ["one:7", "sunnyday", "two:7"]


def test_a_name_erases_nothing(bench):
    bench.link(*trio())
    assert bench.erase("Mia").ad_ids == []


def test_a_long_read_is_reported_and_the_next_scrub_finishes(bench):
    bench.link(ad("x", text=SECRET))
    with Store(bench.state) as reader, reader.snapshot():
        reader.db.value("SELECT 1 FROM ads")
        with bench.store.transaction():
            remove_ads(bench.store, bench.store.ads.by_number([1]))
        assert not scrub.scrub(bench.store, patience=0)
    assert scrub.scrub(bench.store, patience=0)
    assert files_holding(bench.state, "marzipan") == []


def test_an_erased_ad_stays_out_when_it_comes_with_another_date(bench):
    bench.link(ad("x", "Eve", TWO), ad(None, "Kim", TWO, "Kim, with no id"))
    bench.erase(TWO)
    bench.link(ad("x", "Eve", TWO, day=9), ad(None, "Kim", TWO, "Kim, with no id", day=9))
    assert bench.groups() == []


def test_near_copies_stay_together_when_the_first_of_them_is_erased(bench):
    bench.link(*(ad(f"a{n}", name, text=f"{name} {TEMPLATE}") for n, name in enumerate(["Mia", "Zoe", "Ava", "Lily"])))
    bench.erase("a0")
    assert (bench.groups(), bench.cluster("a1").level, bench.store.outbox.unsent()) == (["a1 a2 a3"], "lead", [])


def test_an_ad_that_only_shares_an_id_with_an_erased_one_stays(bench):
    bench.link(ad("1", "Eve", TWO), ad("1", "Kim", ONE, f"Kim {TEMPLATE}"))
    bench.erase(TWO)
    assert bench.find(ONE) == {"contact": ["1"]}


def test_a_note_loses_the_id_and_address_of_an_erased_ad(bench):
    bench.link(*trio(), ad("x-7", "Eve", ONE, source="site", url="https://site.example/eve"), ad("3", "Kim", ONE))
    bench.analyst.give_verdict(1, "of_interest", "See site:x-7 (x-7, https://site.example/eve), x-70 and 3 more")
    for id in ("site:x-7", "3"):
        bench.erase(id, "id")
    [verdict] = latest_decisions(Clusters(bench.store), 1)
    assert verdict.note == "See [erased] ([erased], [erased]), x-70 and 3 more"


def test_a_verdict_forgets_an_erased_minor_whose_names_were_corrected_after_it(bench):
    bench.link(*trio(), ad("x", "Quenby", ONE, under_18=True))
    bench.analyst.give_verdict(1, "of_interest")
    bench.analyst.add_name(bench.number("x"), "Kim")
    bench.erase("x", "id")
    assert files_holding(bench.state, "quenby") == []
