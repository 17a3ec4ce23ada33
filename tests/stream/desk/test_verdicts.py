from adwatch.stream.desk.verdicts import standings_of
from tests.stream.desk.bench import ONE, TWO, ad, trio


def standing(bench, id):
    cluster = bench.cluster(id)
    return standings_of(bench.store, [cluster]).get(cluster.number)


def labels(bench):
    return {enriched.id: label for enriched, label in bench.store.labelled_ads()}


def test_a_dismissed_cluster_returns_for_a_new_person_but_not_for_more_ads(bench):
    bench.link(*trio())
    bench.analyst.give_verdict(1, "not_of_interest")
    bench.link(ad("a4", "Mia", ONE, city="Elko, NV"))
    assert bench.queue() == []
    bench.link(ad("a5", "Eve", ONE))
    assert bench.queue() == ["a1"]
    changed = standing(bench, "a1")
    assert (changed.holds, changed.new_people, changed.new_cities, changed.more_ads) == (
        False,
        ["eve"],
        ["Elko, NV"],
        2,
    )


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


def test_a_verdict_from_a_page_that_an_alert_has_overtaken_dismisses_nothing(bench):
    bench.link(*trio())
    seen = bench.cluster("a1").raised_by
    bench.link(ad("a4", "Eve", ONE))
    bench.analyst.give_verdict(1, "spam", raised_by=seen)
    assert bench.queue() == ["a1"]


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
