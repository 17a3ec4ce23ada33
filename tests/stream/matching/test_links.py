import random

import pytest
from msgspec.structs import replace

from adwatch.schemas.enriched import Identifier
from adwatch.stream.clusters.listing import list_clusters
from adwatch.stream.desk.removal import remove_ads

TEMPLATE = (
    "★彡 {} 彡★ brand new in town ➳ {} on the east side ➳ clean quiet suite with private parking ➳ open all hours,"
    " no rush no drama ➳ real pics or the visit is free"
)
FOOTER = "\nThis ad was checked by the Lantern Listings team. Report anything that worries you from your account page."
NAMES = ["mia", "zoe", "ivy", "uma", "eve", "ada", "joy"]


def name_of(number):
    """A name that is no spelling of any other."""
    return "".join(f"{'bdflmnrstv'[int(digit)]}o" for digit in f"{number:03}")


def strangers(ad, count, **fields):
    return [ad(name_of(number), **fields) for number in range(count)]


@pytest.mark.parametrize("kind", ["phone", "email", "url", "handle", "image", "account"])
def test_a_shared_identifier_links_ads(linker, groups, ad, kind):
    linker.link([ad(**{kind: "one"}), ad(**{kind: "other"}), ad(**{kind: "one"})])
    assert groups() == [["a1", "a3"]]


def test_a_copied_template_links_ads_and_is_quoted(linker, groups, ad):
    linker.link(strangers(ad, 40))
    boasts = {"paloma": "sweetest smile", "yesenia": "prettiest eyes", "marisol": "warmest laugh"}
    alerts = linker.link([ad(name, text=TEMPLATE.format(name, boast), phone=name) for name, boast in boasts.items()])
    assert groups() == [["a41", "a42", "a43"]]
    assert alerts[-1].level == "lead"
    for link in alerts[-1].links:
        assert link.kind == "template"
        assert "clean quiet suite with private parking" in link.evidence[0]


@pytest.mark.parametrize("text", ["Available now, call me", "💋 Available now, call me! 💋 [PHONE] 💋", "🌹" * 12])
def test_the_same_few_words_do_not_link_strangers(linker, groups, ad, text):
    linker.link([ad("mia", text=text, phone="p"), ad("zoe", text=text, phone="q")])
    assert groups() == []


@pytest.mark.parametrize("text", ["★彡 New in town 🌹 east side suite ➳ all hours", "新店开业环境舒适欢迎光临"])
def test_a_short_text_of_its_own_links_its_reposts(linker, groups, ad, text):
    linker.link([ad(text=text), ad(text=text)])
    assert groups() == [["a1", "a2"]]


def test_five_strangers_who_link_one_front_page_stay_apart(linker, groups, ad):
    assert linker.link(strangers(ad, 5, url="site", public=True)) == []
    assert groups() == []


@pytest.mark.parametrize(
    "shared", [{"footer": FOOTER}, {"url": "directory"}, {"phone": "help line"}, {"image": "logo"}]
)
def test_what_hundreds_of_strangers_share_joins_none_of_them_for_good(linker, store, ad, shared):
    alerts = linker.link(strangers(ad, 600, **shared))
    assert list(list_clusters(store)) == []
    standing = {}
    for alert in alerts:
        standing = {id: level for id, level in standing.items() if id not in alert.merged_from}
        standing[alert.cluster_id] = alert.level
    assert not any(standing.values())


def test_a_cluster_of_nameless_strangers_shrinks_once_their_notice_is_known_to_be_common(linker, store, ad):
    linker.link([ad() for _ in range(1024)])
    notice = "Viewings are by appointment only and the deposit is held in a protected scheme. Bring two references. "
    linker.link([ad(text=notice + ad().text[:60]) for _ in range(256)])
    at_first = store.clusters.largest()
    linker.link([ad() for _ in range(768)])
    assert store.clusters.largest() < at_first


def test_a_hub_takes_only_its_own_links_away(linker, groups, ad):
    linker.link([ad("mia", url="directory", phone="p"), ad("zoe", url="directory", phone="p")])
    linker.link(strangers(ad, 100, url="directory"))
    assert groups() == [["a1", "a2"]]
    assert len(linker.store.identifiers.hubs()) == 1


def test_one_phone_with_many_names_and_ads_is_no_hub(linker, groups, ad):
    ads = [ad(f"name{n}", text=TEMPLATE.format(n, ad().text[:40]), phone="p") for n in range(300)]
    linker.link(ads)
    assert groups() == [[one.id for one in ads]]


def test_a_vendors_many_copies_do_not_make_its_own_text_common(linker, groups, ad):
    ads = [ad("mia", text=TEMPLATE.format(n, "sweetest smile")) for n in range(600)]
    linker.link(ads)
    assert groups() == [[one.id for one in ads]]


def test_a_template_still_links_under_a_common_footer(linker, groups, ad):
    linker.link(strangers(ad, 300, footer=FOOTER))
    linker.link([ad(name, text=TEMPLATE.format(name, "warmest laugh"), footer=FOOTER) for name in ("mia", "zoe")])
    assert groups() == [["a301", "a302"]]


def test_a_booking_page_stops_linking_once_five_strangers_with_their_own_phones_use_it(linker, groups, ad):
    assert linker.link([ad(name, url="booking", phone=name) for name in NAMES[:5]])[-1].level is None
    linker.link([ad(name, url="booking", phone=name) for name in NAMES[:5]])
    assert groups() == sorted([f"a{n}", f"a{n + 5}"] for n in range(1, 6))


def test_a_large_vendors_phone_and_stock_passage_outlast_a_help_line_and_a_footer(linker, groups, ad):
    def fresh():
        return ad().text.upper().replace(".", " 💎💎")

    own = [
        ad("mia", text=f"{fresh()} OUR DESK NEVER SLEEPS AND OUR DRIVERS KNOW EVERY STREET", phone="p")
        for _ in range(200)
    ]
    others = strangers(ad, 200, footer=FOOTER, phone="help line")
    linker.link([one for three in zip(own, others, strangers(ad, 200), strict=True) for one in three])
    assert groups() == [[one.id for one in own]]
    assert len(linker.store.identifiers.hubs()) == 1


def test_an_ad_that_gave_a_phone_as_a_help_line_is_not_joined_by_those_that_give_it_as_their_own(linker, groups, ad):
    notice = replace(ad("ivy"), identifiers=[Identifier("phone", "p", public=True)])
    linker.link([notice, ad("mia", phone="p"), ad("zoe", phone="p")])
    assert groups() == [["a2", "a3"]]


def test_a_phone_goes_on_linking_when_the_oldest_ad_left_gave_it_as_a_help_line(linker, store, groups, ad):
    first = ad(phone="p", email="e")
    notice = replace(ad(), identifiers=[Identifier("phone", "p", public=True), Identifier("email", "e")])
    linker.link([first, notice, ad(phone="p")])
    with store.transaction():
        remove_ads(store, store.ads.by_number([1]))
    linker.link([ad(phone="p")])
    assert groups() == [["a3", "a4"]]


def test_an_urgent_ad_does_not_join_a_stranger_whose_few_words_read_the_same_once_masked(linker, groups, ad):
    linker.link([ad(text="[AGE]", phone="p")])
    [alert] = linker.link([ad(text="[AGE]", under_18=True), ad(text="[AGE]", under_18=True)])
    assert (alert.ad_ids, groups()) == (["a2"], [["a2", "a3"]])


@pytest.mark.parametrize("tie", ["phone", "id"])
def test_a_notice_in_place_of_removed_ads_joins_no_strangers_for_good(linker, store, ad, tie):
    notice = "This listing has been removed by its author or has expired. Please browse our other listings."
    for n in range(100):
        linker.link([ad(name_of(n), **{tie: f"own{n}"}), ad(text=notice, **{tie: f"own{n}"})])
    assert {(cluster["ad_count"], cluster["level"]) for cluster in list_clusters(store)} <= {(2, None)}


def test_one_vendors_text_goes_on_linking_its_many_phones(linker, groups, ad):
    stock = ad().text
    ads = [ad(text=text, phone=f"p{n}") for n in range(70) for text in (stock, TEMPLATE.format(n, "warmest laugh"))]
    linker.link(ads)
    assert groups() == [[one.id for one in ads]]


def test_a_few_strangers_who_paste_one_notice_stay_apart(linker, groups, ad):
    linker.link(strangers(ad, 40))
    openings = [
        "Retired ferry pilot, good with maps and bad at cards. Weekday lunches.",
        "jazz singer by night, free most afternoons, i will pick the wine",
        "NEW TO THE COAST AND LOOKING FOR A DOUBLES PARTNER WHO ALSO LIKES DINNER",
    ]
    linker.link([ad(name, text=text, footer=FOOTER) for name, text in zip(NAMES, openings, strict=False)])
    assert groups() == []


def test_a_far_date_that_stands_for_none_does_not_hide_a_template(linker, groups, ad):
    linker.link([ad("mia", text=TEMPLATE.format("Mia", "sweetest smile of them all"), day=0)])
    linker.link([ad("zoe", text=TEMPLATE.format("Zoe", "prettiest eyes you ever saw"), day=2_000_000)])
    assert groups() == [["a1", "a2"]]


def test_a_long_silent_phone_is_a_doubtful_link_until_ads_fill_the_silence(linker, store, groups, ad):
    linker.link(
        [ad("mia", phone="p", day=day) for day in (0, 1)] + [ad("zoe", phone="p", day=day) for day in (400, 401)]
    )
    one, other = list_clusters(store)
    assert (one.related, other.related) == ([other.cluster_id], [one.cluster_id])
    linker.link([ad("mia", phone="p", day=200)])
    assert [(cluster.ad_count, cluster.related) for cluster in list_clusters(store)] == [(5, [])]


def test_a_phone_that_was_silent_for_years_links_nobody(linker, groups, ad):
    assert linker.link([ad(name, phone="p", day=900 * turn) for turn, name in enumerate(NAMES[:3])]) == []
    assert groups() == []


def in_a_form(rng, words):
    labels = [
        "Stage handle",
        "Home borough",
        "Eye shade",
        "Hair shade",
        "Tongues spoken",
        "Settles by",
        "Notice needed",
    ]
    return "\n".join(
        [*(f"{label}: {rng.choice(['amber', 'north', 'either'])}" for label in labels), f"Remarks: {words}"]
    )


def test_strangers_in_a_sites_form_stay_apart_and_a_group_in_it_is_found(linker, store, ad):
    rng = random.Random(0)
    ads = [ad(name_of(n), text=in_a_form(rng, ad().text[:50]), phone=f"own{n}", source="site") for n in range(400)]
    for place, name in ((150, "mia"), (220, "zoe"), (300, "ivy")):
        text = in_a_form(rng, TEMPLATE.format(name, "warmest laugh"))
        ads.insert(place, ad(name, id=name, text=text, phone=name, source="site"))
    linker.link(ads)
    assert [cluster.ad_ids for cluster in list_clusters(store) if cluster.level == "lead"] == [["mia", "zoe", "ivy"]]
    assert max(cluster.ad_count for cluster in list_clusters(store)) == 3


def test_an_early_link_is_withdrawn_when_its_wording_turns_out_to_be_the_sites(linker, groups, ad):
    draft = TEMPLATE.format("here", "sweetest smile")
    linker.link([ad(name, text=f"{draft} {name}", phone=name) for name in NAMES[:2]])
    assert groups() == [["a1", "a2"]]
    linker.link([ad(name_of(n // 2), text=f"{draft} {ad().text[:90]}", phone=f"own{n // 2}") for n in range(300)])
    assert max(map(len, groups())) == 2
