from datetime import UTC, datetime

import msgspec
import pytest
from msgspec.structs import replace

from adwatch.stream.linking.cluster import resolve_cluster
from adwatch.stream.linking.listing import list_clusters


def changes(alerts):
    return [(alert.level, alert.change) for alert in alerts]


def test_two_people_give_a_notice_and_three_a_lead(linker, ad):
    assert linker.link([ad("mia", phone="p")]) == []
    assert changes(linker.link([ad("zoe", phone="p")])) == [("notice", "new")]
    [lead] = linker.link([ad("ivy", phone="p")])
    assert (lead.level, lead.change, lead.ad_ids) == ("lead", "person", ["a1", "a2", "a3"])
    assert [person.name for person in lead.people] == ["ivy", "mia", "zoe"]
    assert [(link.kind, link.ads) for link in lead.links] == [("phone", ("a1", "a2")), ("phone", ("a1", "a3"))]


def test_a_lone_ad_and_its_reposts_give_no_lead(linker, ad):
    first = ad("mia", "zoe", "ivy", phone="p")
    assert linker.link([first, ad("mia", "zoe", "ivy", text=first.text, phone="p")]) == []


def test_a_repost_never_alerts_or_raises_priority(linker, store, ad):
    ads = [ad(name, phone="p") for name in ("mia", "zoe", "ivy")]
    priority = linker.link(ads)[-1].priority
    assert linker.link([ad("mia", text=ads[0].text, phone="p") for _ in range(30)]) == []
    assert [(cluster["ad_count"], cluster["priority"]) for cluster in list_clusters(store)] == [(33, priority)]


def test_spellings_of_one_name_are_one_person(linker, ad):
    assert linker.link([ad(name, phone="p") for name in ("kaylee", "kayleigh", "kaylee")]) == []


def test_like_names_offered_side_by_side_are_two_people(linker, ad):
    assert changes(linker.link([ad("mia", "mila", phone="p"), ad("mia", phone="p")])) == [("notice", "new")]


def test_one_doubtful_name_in_a_large_cluster_is_noise(linker, ad):
    linker.link([ad("mia", phone="p") for _ in range(20)])
    assert linker.link([ad("zoe", phone="p")]) == []
    assert changes(linker.link([ad("zoe", phone="p")])) == [("notice", "new")]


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
    assert resolve_cluster(store, newer.cluster_id) == resolve_cluster(store, older.cluster_id)
    assert len({older.alert_id, newer.alert_id, merged.alert_id}) == 3


def test_an_edit_replaces_the_text_and_keeps_earlier_contacts_and_names(linker, store, ad):
    linker.link([ad("mia", id="x", phone="p"), edit := ad("zoe", id="x")])
    assert [stored.text for stored in store.ads()] == [edit.text]
    [lead] = linker.link([ad("ivy", id="y", phone="p")])
    assert (lead.level, lead.ad_count, lead.ad_ids) == ("lead", 2, ["x", "y"])


def test_alerts_wait_in_the_outbox_until_they_are_marked_sent(linker, store, ad):
    alerts = linker.link([ad(name, phone="p") for name in ("mia", "zoe", "ivy")])
    store.mark_sent(alerts[:1])
    assert store.unsent_alerts() == alerts[1:] != []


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
    [by_image] = linker.link([ad("ivy", image="i"), ad("uma", image="i")])
    assert by_image.priority < by_phone.priority


def test_names_seen_once_and_only_beside_a_steady_poster_make_no_lead(linker, ad):
    posts = [("odessa",), ("odessa", "tyler"), ("odessa", "celina")]
    assert changes(linker.link([ad(*names, phone="p") for names in posts])) == [("notice", "new")]
    assert changes(linker.link([ad("celina", phone="p")])) == [("lead", "person")]


def test_the_last_moment_that_a_date_can_hold_stops_nothing(linker, ad):
    undated = replace(ad("mia", phone="p"), posted_at=datetime.max.replace(tzinfo=UTC))
    [alert] = linker.link([undated, ad("zoe", phone="p")])
    assert alert.last_seen.year == 9999


def test_a_person_joins_a_huge_cluster_at_her_third_ad(linker, ad):
    template = ad().text
    linker.link([ad("mia", text=f"{template} {number}", phone="p") for number in range(130)])
    alerts = [linker.link([ad("zoe", text=f"{template} again {number}", phone="p")]) for number in range(3)]
    assert list(map(changes, alerts)) == [[], [], [("notice", "new")]]
