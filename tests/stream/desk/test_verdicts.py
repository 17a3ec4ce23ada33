import pytest

from adwatch.stream.desk.decisions import Overtaken, stamp_of
from adwatch.stream.review.wording import news
from tests.stream.desk.bench import ONE, THREE, TWO, ad, trio


def standing(bench, id):
    return bench.cluster(id).standing()


def labels(bench):
    return {enriched.id: label for enriched, label in bench.store.labelled_ads()}


def test_a_dismissed_cluster_returns_for_a_new_person_but_not_for_more_ads(bench):
    bench.link(*trio())
    bench.analyst.give_verdict(1, "not_of_interest")
    bench.link(ad("a4", "Mia", ONE, city="Elko, NV"))
    assert bench.queue() == []
    bench.link(ad("a5", "Eve", ONE))
    assert bench.queue() == ["a1"]
    assert news(standing(bench, "a1"), bench.cluster("a1")) == ["new person: Eve", "new city: Elko, NV", "2 more ads"]


def test_a_dismissed_cluster_returns_when_it_merges_with_another_alerted_one(bench):
    bench.link(*trio(), *trio("b", TWO))
    for id in ("a1", "b1"):
        bench.analyst.give_verdict(bench.number(id), "spam")
    bench.link(ad("x", "Mia", f"{ONE} or {TWO}"))
    assert bench.queue() == ["a1"]


def test_a_dismissed_cluster_does_not_return_for_a_correction(bench):
    bench.link(*trio(names="Mia Zoe Ivy Eve"))
    bench.analyst.give_verdict(1, "not_of_interest")
    bench.analyst.remove_ad(1)
    bench.analyst.same_person(2, "zoe", "ivy")
    assert (bench.queue(), bench.queue(status="not_of_interest")) == ([], ["a2"])
    assert standing(bench, "a1") is None


def test_a_dismissed_lone_ad_does_not_hide_the_lead_that_it_joins(bench):
    bench.link(ad("lone", "Mia", TWO), *trio())
    bench.analyst.give_verdict(1, "spam")
    assert not bench.link(ad("x", "Mia", f"{ONE} or {TWO}"))
    assert bench.queue() == ["lone"]
    assert set(labels(bench).values()) == {None}


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda bench: bench.link(ad("a4", "Eve", ONE)),
        lambda bench: bench.analyst.remove_ad(1),
        lambda bench: bench.analyst.give_verdict(1, "of_interest"),
    ],
)
def test_a_verdict_on_a_cluster_that_has_changed_since_it_was_opened_is_refused(bench, meanwhile):
    bench.link(*trio())
    stamp = stamp_of(bench.cluster("a1"))
    meanwhile(bench)
    with pytest.raises(Overtaken):
        bench.analyst.give_verdict(1, "spam", stamp=stamp)
    assert bench.queue(status="spam") == []


def test_more_ads_do_not_overtake_a_verdict(bench):
    bench.link(*trio())
    stamp = stamp_of(bench.cluster("a1"))
    bench.link(ad("a4", "Mia", ONE, city="Elko, NV"))
    bench.analyst.give_verdict(1, "spam", stamp=stamp)
    assert bench.queue() == []


@pytest.mark.parametrize("name", ["Sabrina", ""])
def test_every_further_minor_alerts_and_returns_to_the_queue(bench, name):
    bench.link(ad("1", "Kaylee", ONE, "I am 17", under_18=True), ad("2", "Sabrina", ONE))
    bench.analyst.give_verdict(1, "not_of_interest")
    [alert] = bench.link(ad("3", name, ONE, "I am 15 years old", under_18=True))
    assert (alert.level, alert.change, bench.queue()) == ("urgent", "minor", ["1"])
    assert not bench.link(ad("4", name, ONE, "I am 15 years old", under_18=True))


@pytest.mark.parametrize(("chance", "shown"), [(0.99, "people"), (0.52, "in doubt")])
def test_one_new_name_brings_a_large_dismissed_cluster_back(bench, chance, shown):
    bench.link(*trio(names="Mia " * 10 + "Zoe Ivy Zoe"))
    bench.analyst.give_verdict(1, "not_of_interest")
    new = ad("new", "Eve", ONE)
    new.name_chances = {"eve": chance}
    bench.link(new)
    assert bench.queue() == ["a1"]
    assert "eve" in [person.name for person in bench.cluster("a1").people(in_doubt=shown == "in doubt")]


@pytest.mark.parametrize(
    "correct",
    [
        lambda bench: bench.analyst.remove_ad(1),
        lambda bench: bench.analyst.cut_link(1, 2),
        lambda bench: bench.analyst.merge(1, "b1"),
        lambda bench: bench.analyst.same_person(1, "mia", "zoe"),
        lambda bench: bench.analyst.no_name(1, "mia"),
        lambda bench: bench.analyst.restore_hub(next(iter(bench.store.identifiers.hubs()))),
    ],
)
def test_a_reviewed_cluster_stays_reviewed_after_a_correction_and_its_undo(bench, correct):
    bench.link(*trio(), *trio("b", TWO, "Eve Kim"))
    bench.add_hub()
    bench.link(ad("a4", "Mia", f"{ONE} or {THREE}"))
    bench.analyst.give_verdict(1, "not_of_interest")
    bench.analyst.undo(correct(bench))
    assert (bench.queue(), bench.queue(status="not_of_interest")) == (["b1"], ["a1"])


@pytest.mark.parametrize("second", ["of_interest", "spam"])
def test_a_cluster_has_its_own_verdict_back_when_a_merge_is_undone(bench, second):
    bench.link(*trio(), *trio("b", TWO, "Eve Kim"))
    bench.analyst.give_verdict(1, "of_interest")
    merge = bench.analyst.merge(1, "b1")
    bench.analyst.give_verdict(1, second)
    assert standing(bench, "a1").verdict == second
    bench.analyst.undo(merge)
    assert standing(bench, "a1").verdict == "of_interest"
    bench.expire(0)
    assert "a1 a2 a3" in bench.groups()


def test_undoing_a_verdict_brings_back_the_one_before(bench):
    bench.link(*trio())
    first, second, third = (bench.analyst.give_verdict(1, each) for each in ("spam", "of_interest", "not_of_interest"))
    bench.analyst.undo(second)
    assert standing(bench, "a1").verdict == "not_of_interest"
    bench.analyst.undo(third)
    assert standing(bench, "a1").verdict == "spam"
    bench.analyst.undo(first)
    assert bench.queue() == ["a1"]


def test_interest_outlasts_a_merge_with_a_cluster_dismissed_later(bench):
    bench.link(*trio(), *trio("b", TWO))
    bench.analyst.give_verdict(bench.number("a1"), "of_interest")
    bench.analyst.give_verdict(bench.number("b1"), "spam")
    bench.link(ad("x", "Mia", f"{ONE} or {TWO}"))
    assert standing(bench, "x").verdict == "of_interest"


def test_verdicts_label_ads_for_training(bench):
    bench.link(*trio(names="Mia Zoe"), *trio("b", TWO, "Eve Kim"), ad("lone"))
    bench.analyst.give_verdict(bench.number("a2"), "of_interest")
    bench.analyst.give_verdict(bench.number("b1"), "spam")
    assert labels(bench) == {"a1": 1, "a2": 1, "b1": 0, "b2": 0, "lone": None}
