import threading

import pytest

from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.decisions import Refused
from adwatch.stream.desk.history import latest_decisions
from adwatch.stream.store.store import Store
from tests.stream.desk.bench import ONE, TEMPLATE, THREE, TWO, ad, files_holding, trio


def names(bench, id):
    return sorted(person.name for person in bench.cluster(id).people())


@pytest.mark.parametrize("removed", ["a1", "a2", "a3"])
def test_a_removed_ad_stays_out_and_new_ads_join_the_rest(bench, removed):
    bench.link(*trio())
    bench.analyst.remove_ad(bench.number(removed))
    bench.restart()
    bench.link(ad("a4", "Eve", ONE))
    assert sorted(bench.groups(), key=len) == [removed, " ".join(sorted({"a1", "a2", "a3", "a4"} - {removed}))]


def test_reposts_and_edits_of_a_removed_ad_stay_out_with_it(bench):
    text = f"Eve {TEMPLATE}"
    bench.link(*trio(), ad("x1", "Eve", ONE, text), ad("x2", "Eve", ONE, text))
    bench.analyst.remove_ad(bench.number("x1"))
    assert not bench.link(ad("x3", "Eve", ONE, text), ad("x1", "Eve", ONE, "Eve, edited"))
    assert bench.groups() == ["a1 a2 a3", "x1 x2 x3"]


def test_reposts_of_a_short_text_leave_too(bench):
    bench.link(*trio(), ad("x1", "Eve", ONE, "Eve here"), ad("x2", "Eve", ONE, "Eve here"))
    bench.analyst.remove_ad(bench.number("x2"))
    assert bench.groups() == ["a1 a2 a3", "x1 x2"]


def test_removing_a_bridge_leaves_it_out_of_both_sides(bench):
    bench.link(*trio(), *trio("b", TWO, "Eve Kim"), ad("x", "Lou", f"{ONE} or {TWO}"))
    assert len(bench.groups()) == 1
    decision = bench.analyst.remove_ad(bench.number("x"))
    assert bench.groups() == ["a1 a2 a3", "b1 b2", "x"]
    bench.analyst.undo(decision)
    assert bench.groups() == ["a1 a2 a3 b1 b2 x"]


def test_a_cut_link_is_not_made_again_by_a_new_bridge(bench):
    bench.link(ad("a1", "Mia", ONE, email="a@example.com"), ad("b1", "Zoe", TWO, email="a@example.com"))
    bench.link(ad("a2", "Mia", ONE), ad("b2", "Zoe", TWO))
    assert bench.groups() == ["a1 a2 b1 b2"]
    bench.analyst.cut_link(bench.number("b1"), bench.number("a1"))
    assert [alert.change for alert in bench.store.outbox.unsent()] == ["withdrawn"]
    bench.link(ad("c", "Mia", f"{ONE} or {TWO}"))
    assert bench.groups() in (["a1 a2 c", "b1 b2"], ["a1 a2", "b1 b2 c"])


def test_a_merge_lasts_through_the_removal_of_the_ad_that_it_hung_on(bench):
    bench.link(*trio(), *trio("b", TWO, "Eve Kim"))
    decision = bench.analyst.merge(bench.number("a2"), bench.cluster("b1").id)
    assert [alert.change for alert in bench.store.outbox.unsent()] == ["merged"]
    bench.analyst.remove_ad(bench.number("a1"))
    assert bench.groups() == ["a1", "a2 a3 b1 b2"]
    bench.analyst.undo(decision)
    assert bench.groups() == ["a1", "a2 a3", "b1 b2"]


def test_a_removed_ad_stays_out_when_the_ad_that_it_was_parted_from_is_removed_too(bench):
    bench.link(*trio(names="Mia Zoe Ivy Eve"), ad("a4", "Eve", f"{ONE} or {TWO}", "Eve, edited"))
    bench.analyst.remove_ad(bench.number("a4"))
    bench.analyst.remove_ad(bench.number("a1"))
    bench.link(ad("c", "Zoe", f"{ONE} or {TWO}"))
    assert bench.groups() == ["a1", "a2 a3 c", "a4"]


def test_two_names_become_one_person_in_that_cluster_only(bench):
    bench.link(*trio(), *trio("b", TWO))
    decision = bench.analyst.same_person(bench.number("a1"), "zoe", "mia")
    bench.link(ad("a4", "Zoe", ONE), ad("b4", "Zoe", TWO))
    assert (bench.cluster("a1").level, bench.cluster("b1").level) == ("notice", "lead")
    bench.analyst.undo(decision)
    assert names(bench, "a1") == ["ivy", "mia", "zoe"]


def test_a_word_is_no_name_in_any_cluster_old_or_new(bench):
    bench.link(*trio(names="Mia Summer"), *trio("b", TWO, "Zoe Ivy Summer"))
    decision = bench.analyst.no_name(bench.number("a1"), "summer")
    assert not bench.link(*trio("c", THREE, "Eve Summer"))
    assert [bench.cluster(id).level for id in ("a1", "b1", "c1")] == [None, "notice", None]
    bench.analyst.undo(decision)
    assert [bench.cluster(id).level for id in ("a1", "b1", "c1")] == ["notice", "lead", "notice"]


def test_a_restored_hub_links_until_that_is_undone(bench):
    decision = bench.analyst.restore_hub(bench.add_hub())
    bench.link(ad("h4", "Eve", THREE))
    assert bench.groups() == ["h1 h2 h3 h4"]
    bench.analyst.undo(decision)
    assert bench.groups() == ["h1", "h2", "h3", "h4"]
    assert bench.queue() == []


@pytest.mark.parametrize(
    ("decide", "message"),
    [
        (lambda analyst: analyst.remove_ad(4), "only that ad"),
        (lambda analyst: analyst.remove_ad(99), "left the store"),
        (lambda analyst: analyst.cut_link(1, 4), "already kept apart"),
        (lambda analyst: analyst.merge(1, "nothing"), "No cluster or ad"),
        (lambda analyst: analyst.merge(1, "a2"), "already part"),
        (lambda analyst: analyst.merge(1, "a4"), "Undo it first"),
        (lambda analyst: analyst.same_person(1, "mia", "mia"), "two different people"),
        (lambda analyst: analyst.same_person(1, "mia", "nobody"), "two different people"),
        (lambda analyst: analyst.no_name(1, "nobody"), "no such name"),
        (lambda analyst: analyst.restore_hub("0"), "not set aside"),
        (lambda analyst: analyst.give_verdict(1, "spam", "x" * 2001), "2,000 characters"),
        (lambda analyst: analyst.undo(99), "already undone"),
    ],
)
def test_a_refused_decision_changes_nothing(bench, decide, message):
    bench.link(*trio(names="Mia Zoe Ivy Eve"))
    bench.analyst.remove_ad(4)
    before = list(bench.store.db.iterdump())
    with pytest.raises(Refused, match=message):
        decide(bench.analyst)
    assert list(bench.store.db.iterdump()) == before
    assert len(list(bench.audit.events())) == 1


def test_a_contact_in_a_note_is_masked_and_a_date_is_not(bench):
    bench.link(*trio())
    bench.analyst.give_verdict(1, "of_interest", "Tip of 3 March 2026 gave 415 555 0177")
    assert latest_decisions(Clusters(bench.store), 1)[0].note == "Tip of 3 March 2026 gave [PHONE]"
    assert not files_holding(bench.state, "555 0177")


def test_a_decision_gets_its_turn_while_another_writer_never_rests(bench):
    bench.link(*trio())
    writing, done, written = threading.Event(), threading.Event(), []

    def write():
        with Store(bench.state) as store:
            while not done.is_set():
                with store.transaction():
                    writing.set()
                    written.append(done.wait(0.05))

    writer = threading.Thread(target=write)
    writer.start()
    try:
        writing.wait()
        bench.store.db.execute("PRAGMA busy_timeout = 5000")
        bench.analyst.give_verdict(1, "spam")
        assert len(written) < 10
    finally:
        done.set()
        writer.join()


def test_an_added_name_counts_as_a_person_until_it_is_undone_or_its_ad_is_erased(bench):
    bench.link(ad("a1", "Mia", ONE), ad("a2", "", ONE), ad("a3", "", ONE))
    bench.analyst.undo(bench.analyst.add_name(bench.number("a2"), "Odile"))
    assert bench.cluster("a1").level is None
    bench.analyst.add_name(bench.number("a2"), " Odile ")
    assert (bench.cluster("a1").level, bench.find("odile")) == ("notice", {"name": ["a2"]})
    bench.erase("a3")
    assert [person.name for person in bench.cluster("a1").people()] == ["mia", "odile"]
    bench.erase("a2")
    assert (bench.store.decisions.latest(9, 0), files_holding(bench.state, "odile")) == ([], [])


@pytest.mark.parametrize(
    "name", ["", "212 555 0101", "mia@example.com", "x" * 41, "two one two five five five oh one oh one"]
)
def test_a_contact_is_refused_as_a_name(bench, name):
    bench.link(ad("a1"))
    with pytest.raises(Refused):
        bench.analyst.add_name(1, name)
