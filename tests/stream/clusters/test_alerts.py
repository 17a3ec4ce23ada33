from datetime import UTC, datetime

import msgspec
import pytest
from msgspec.structs import replace

from adwatch.stream.clusters import summary
from adwatch.stream.clusters.listing import list_clusters


def changes(alerts):
    return [(alert.level, alert.change) for alert in alerts]


def test_two_people_give_a_notice_and_three_a_lead(linker, ad):
    assert linker.link([ad("mia", phone="p")]) == []
    assert changes(linker.link([ad("zoe", phone="p")])) == [("notice", "new")]
    [lead] = linker.link([ad("ivy", phone="p")])
    assert (lead.level, lead.change, lead.ad_ids) == ("lead", "person", ["a1", "a2", "a3"])
    assert [person.name for person in lead.people] == ["ivy", "mia", "zoe"]
    assert [(link.kind, link.ads) for link in lead.links] == [("phone", ("a1", "a2")), ("phone", ("a2", "a3"))]


def test_several_people_in_one_text_are_a_lead_once_it_is_reposted(linker, ad):
    first = ad("mia", "zoe", "ivy", phone="p")
    assert linker.link([first]) == []
    assert changes(linker.link([ad("mia", "zoe", "ivy", text=first.text, phone="p")])) == [("lead", "new")]


def test_a_repost_never_alerts_or_raises_priority(linker, store, ad):
    ads = [ad(name, phone="p") for name in ("mia", "zoe", "ivy")]
    priority = linker.link(ads)[-1].priority
    assert linker.link([ad("mia", text=ads[0].text, phone="p") for _ in range(30)]) == []
    assert [(cluster["ad_count"], cluster["priority"]) for cluster in list_clusters(store)] == [(33, priority)]


def test_spellings_of_one_name_are_one_person(linker, ad):
    assert linker.link([ad(name, phone="p") for name in ("kaylee", "kayleigh", "kaylee")]) == []


def test_like_names_offered_side_by_side_are_two_people(linker, ad):
    assert changes(linker.link([ad("mia", "mila", phone="p"), ad("mia", phone="p")])) == [("notice", "new")]


def test_a_doubtful_name_is_shown_as_such_and_makes_no_lead(linker, ad):
    [alert] = linker.link([ad("mia", phone="p", name_chances={"honey": 0.3}), ad("zoe", phone="p")])
    assert (alert.level, [person.name for person in alert.names_in_doubt]) == ("notice", ["honey"])


def test_people_who_share_a_contact_and_each_have_their_own_are_no_lead(linker, ad):
    names = ("mia", "zoe", "ivy")
    apart = linker.link([ad(name, phone=name, handle="the site's") for name in names])[-1]
    together = linker.link([ad(name, phone="p", handle="theirs") for name in names])[-1]
    assert (apart.level in ("notice", None), together.level) == (True, "lead")


def test_less_sure_names_give_less_confidence(linker, ad):
    sure, unsure = (
        linker.link([ad(name, phone=f"{chance}", name_chances={name: chance}) for name in ("mia", "zoe", "ivy")])[-1]
        for chance in (0.99, 0.6)
    )
    assert (sure.level, sure.confidence > 0.9) == ("lead", True)
    assert unsure.level != "lead" and unsure.priority < sure.priority


def test_unnamed_people_of_different_ages_on_one_phone_alert(linker, ad):
    assert linker.link([ad(phone="p", ages=["same"]) for _ in range(5)]) == []
    [*_, alert] = linker.link([ad(phone="q", ages=[age]) for age in "abcd"])
    assert (alert.people, alert.unnamed_people) == ([], 4)


def test_one_person_under_three_names_is_no_lead(linker, store, ad):
    linker.link(
        [ad(name, phone="p", image="i", ages=["a"], day=day) for day, name in enumerate(["mia", "zoe", "ivy"] * 2)]
    )
    assert [(cluster.level, len(cluster.people)) for cluster in list_clusters(store)] == [(None, 1)]


def test_one_alert_says_that_the_limit_on_names_is_reached(linker, ad, monkeypatch):
    monkeypatch.setattr(summary, "MAX_NAMES", 3)
    alerts = linker.link([ad(name, phone="p") for name in ("mia", "zoe", "ivy", "uma", "eve", "ada")])
    assert [alert.change for alert in alerts] == ["new", "person", "limit"]
    assert "limit" in alerts[-1].reasons[0]


def test_an_age_under_18_is_urgent_once_even_on_a_lone_ad(linker, ad):
    [alert] = linker.link([ad(text="[AGE]", under_18=True)])
    assert (alert.level, alert.ad_ids) == ("urgent", ["a1"])
    assert alert.priority >= 0.9
    assert linker.link([ad(text="[AGE]", under_18=True)]) == []


def test_after_a_merge_the_older_id_lives_on_and_the_other_resolves_to_it(linker, store, ad):
    [older] = linker.link([ad("mia", phone="p"), ad("zoe", phone="p")])
    [newer] = linker.link([ad(name, email="e") for name in ("ivy", "uma", "uma")])
    [merged] = linker.link([ad("mia", phone="p", email="e")])
    assert (merged.cluster_id, merged.change, merged.merged_from) == (older.cluster_id, "merged", [newer.cluster_id])
    assert store.clusters.resolve(newer.cluster_id) == store.clusters.resolve(older.cluster_id)
    assert len({older.alert_id, newer.alert_id, merged.alert_id}) == 3


def current_texts(store):
    return [text.text for stored, text in store.ads.with_texts() if stored.current]


def test_an_edit_replaces_the_text_and_keeps_earlier_contacts_and_names(linker, store, ad):
    first = ad("mia", id="x", phone="p")
    linker.link([first, edit := ad("zoe", id="x", text=f"{first.text} Back today.")])
    assert current_texts(store) == [edit.text]
    [lead] = linker.link([ad("ivy", id="y", phone="p")])
    assert (lead.level, lead.ad_count, lead.ad_ids) == ("lead", 2, ["x", "y"])


@pytest.mark.parametrize("at_once", [True, False])
def test_an_ad_that_is_edited_back_is_current_again(linker, store, ad, at_once):
    first, second = ad("mia", id="x", phone="p"), ad("mia", id="x", phone="p")
    for batch in [[first, second, first]] if at_once else [[first], [second], [first]]:
        linker.link(batch)
    assert current_texts(store) == [first.text]


def test_unrelated_ads_under_one_id_are_different_ads(linker, store, ad):
    assert linker.link([ad(name, id="1", phone=name) for name in ("mia", "zoe", "ivy")]) == []
    assert len(current_texts(store)) == 3


def test_alerts_wait_in_the_outbox_until_they_are_marked_sent(linker, store, ad):
    alerts = linker.link([ad(name, phone="p") for name in ("mia", "zoe", "ivy")])
    store.outbox.mark_sent(alerts[:1])
    assert store.outbox.unsent() == alerts[1:] != []


def test_the_alert_of_a_huge_cluster_fits_a_kafka_message(linker, ad):
    template = ad().text
    long = "🌹" * 190
    ads = [
        ad(f"name{n % 7}", text=f"{template} {n}", id=f"{long}{n}", city=f"{long}{n}", phone="p") for n in range(900)
    ]
    linker.link(ads)
    [alert] = linker.link([ad("zoe", under_18=True, id="last", phone="p")])
    assert alert.ad_count == 901
    assert "last" in alert.ad_ids
    assert len(msgspec.json.encode(alert)) < 500_000


@pytest.mark.parametrize(
    ("kind", "posts"),
    [
        ("shop", [("mia", "Reno", 0), ("zoe", "Reno", 1), ("ivy", "Reno", 2), ("mia", "Reno", 3)]),
        ("moved", [("mia", "Reno", 0), ("zoe", "Reno", 0), ("mia", "Boise", 5), ("zoe", "Boise", 5)]),
        ("renamed", [("mia", "Reno", 0), ("mia", "Reno", 9), ("zoe", "Reno", 20), ("zoe", "Reno", 30)]),
        ("touring", [("mia", "Reno", 0), ("mia", "Boise", 5), ("mia", "Tampa", 9)]),
        ("single", [("mia", "Reno", 0), ("mia", "Reno", 5)]),
    ],
)
def test_a_cluster_says_what_it_looks_like(linker, store, ad, kind, posts):
    linker.link([ad(name, city=city, day=day, phone="p") for name, city, day in posts])
    assert [cluster["kind"] for cluster in list_clusters(store)] == [kind]


def test_spam_and_lone_posters_rank_below_a_group(linker, store, ad):
    cities = ["Reno, NV", "Boise, ID", "Tampa, FL", "Salem, OR", "Tulsa, OK", "Akron, OH", "Fargo, ND", "Waco, TX"]
    template = ad().text
    spam = [ad(name, text=f"{template} {name}", city=c, day=0, email="e") for name in ("eve", "uma") for c in cities]
    linker.link(spam)
    linker.link([ad("ada", city=city, day=day, phone="q") for day, city in enumerate(cities)])
    linker.link([ad(name, city="Reno, NV", day=0, phone="p") for name in ("mia", "zoe")])
    priorities = {cluster["kind"]: cluster["priority"] for cluster in list_clusters(store)}
    assert priorities["shop"] > 2 * max(priorities["spam"], priorities["touring"])


def test_a_weak_needed_link_lowers_priority(linker, ad):
    [by_phone] = linker.link([ad("mia", phone="p"), ad("zoe", phone="p")])
    [by_page] = linker.link([ad("ivy", url="u"), ad("uma", url="u")])
    assert by_page.priority < by_phone.priority


def test_towns_of_one_county_are_no_mass_posting(linker, ad):
    towns, template = ["Leeds", "Bradford", "York", "Hull", "Sheffield", "Wakefield", "Huddersfield"], ad().text
    ads = [ad(name, text=template, city=f"{town}, UK", day=0, phone="p") for town in towns for name in ("mia", "zoe")]
    linker.link(ads)
    [alert] = linker.link([ad("ivy", city="Leeds, UK", day=0, phone="p")])
    assert (alert.level, alert.kind) == ("lead", "moved")


def test_spellings_of_one_city_are_one_place(linker, ad):
    cities = ["Las Vegas", "Las Vegas, NV", "las vegas nevada"]
    [*_, alert] = linker.link([ad(name, city=city, day=0, phone="p") for city in cities for name in ("mia", "zoe")])
    assert (alert.kind, alert.cities) == ("shop", ["Las Vegas"])


def test_a_steady_agency_ranks_below_people_who_are_moved_rotated_or_spoken_for(linker, store, ad):
    staff = ["mia", "zoe", "ivy", "uma", "eve", "ada", "joy", "kim"]
    linker.link([ad(name, city="Reno", day=day, phone="agency") for day in (0, 3, 6) for name in staff])
    linker.link(
        [ad(name, city=city, day=day, phone="a") for day, city in ((0, "Reno"), (6, "Boise")) for name in staff[:3]]
    )
    linker.link([ad(name, city="Reno", day=2 * day, phone="b") for day, name in enumerate(staff[:4])])
    linker.link([ad(name, city="Reno", day=day, phone="c", priority=0.8) for day in (0, 6) for name in staff[:3]])
    assert [len(cluster.people) for cluster in list_clusters(store)][3:] == [8]


def test_the_last_moment_that_a_date_can_hold_stops_nothing(linker, ad):
    undated = replace(ad("mia", phone="p"), posted_at=datetime.max.replace(tzinfo=UTC))
    [alert] = linker.link([undated, ad("zoe", phone="p")])
    assert alert.last_seen.year == 9999


def test_a_few_unsure_names_among_many_ads_with_none_raise_nothing(linker, ad):
    wares = [ad(name, phone="p", name_chances={name: 0.75}) for name in ("sierra", "clio", "sienna")]
    assert linker.link([*(ad(phone="p") for _ in range(30)), *wares]) == []
