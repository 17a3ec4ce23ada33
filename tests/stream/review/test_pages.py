import csv
import io
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.stream.desk.decisions import stamp_of
from adwatch.stream.review.marking import mark
from adwatch.stream.store.records import Text
from tests.stream.desk.bench import ONE, TEMPLATE, THREE, TWO, ad, trio
from tests.stream.review.visitor import TOKEN, Visitor


@pytest.fixture
def visitor(bench):
    return Visitor(bench)


def listed(page):
    return re.findall(r'data-ad="(\w+)"', page.partition('id="ads"')[2])


def test_the_cluster_page_highlights_names_and_passages_and_folds_reposts(bench, visitor):
    text = f"Mia {TEMPLATE}"
    bench.link(
        ad("a1", "Mia", ONE, text), ad("a2", "Mia", ONE, text), ad("a3", "Zoe", ONE, f"Meet Zoe, who {TEMPLATE}")
    )
    page = visitor.get("/ads/1")
    for expected in ("a lead, not a finding", "Same phone", "Posted 2 times", '<span class="name">Zoe</span>'):
        assert expected in page
    assert re.search(r'<span class="shared">[^<]*lavender tea', page)
    assert set(re.findall(r'data-ad="(\w+)"', page.partition('id="ads"')[2])) == {"a1", "a3"}


def test_a_large_cluster_gives_a_page_of_bounded_size_from_which_every_ad_can_be_reached(bench, visitor):
    names = ["Mia", "Zoe", "Ivy", "Eve", "Kim", "Lou", "Ann", "Bea", "Uma", "Pia", "Gus", "Ted"]
    bench.link(*(ad(f"a{at}", names[at % 12], ONE, day=at, city=f"Town {at % 31}") for at in range(300)))
    pages = [visitor.get(f"/clusters/{bench.cluster('a0').id}?page={page}") for page in range(1, 16)]
    assert max(map(len, pages)) < 200_000
    assert len({id for page in pages for id in re.findall(r'data-ad="(\w+)"', page)}) == 300
    assert "4 more people" in pages[0]


def test_an_ad_that_states_an_age_under_18_is_named_and_listed_first(bench, visitor):
    bench.link(ad("u", phone=ONE, text="a bare phrase", under_18=True), ad("a", phone=ONE))
    page = visitor.get("/ads/2")
    assert "stated age is under 18</b>, in u." in page
    assert re.findall(r'data-ad="(\w+)"', page.partition('id="ads"')[2]) == ["u", "a"]


def test_bare_ads_and_odd_dates_are_shown(bench, visitor):
    first, last = datetime(1, 1, 2, tzinfo=UTC), datetime(9999, 12, 30, tzinfo=UTC)
    bench.link(ad("lone", city=None, posted_at=None, priority=0.9))
    bench.link(*(ad(f"a{at}", "", ONE, city=None, posted_at=time) for at, time in enumerate((first, last, None))))
    bench.link(ad("edited", text="Free on Monday"), ad("edited", text="Free on Friday"))
    assert "No name given" in visitor.get("/lone")
    assert "Not drawn, for want of a date: 1 ad" in visitor.get("/ads/2")
    assert "Earlier version" in visitor.get("/ads/5?focus=1")
    for number in (1, 2, 5):
        assert visitor.post("/export", ad=number, format="html").status_code == 200


def test_a_former_id_leads_to_the_merged_cluster(bench, visitor):
    bench.link(*trio(), *trio("b", TWO, "Eve Kim"))
    former = bench.cluster("b1").id
    assert "5 people" in visitor.post("/decide/merge", ad=1, target=f" {former} ").text
    assert "5 people" in visitor.get(f"/clusters/{former}")
    assert "5 people" in visitor.post("/search", query=former).text


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        *[(f"/?page={page}", 200, "no page number") for page in ("abc", "0", "1e30")],
        *[(f"/?since={day}", 200, "“From” is no date") for day in ("soon", "20260-03-01")],
        ("/?since=2026-03-09&until=2026-03-01", 200, "the other way round"),
        ("/?level=x&status=x&centre=1", 200, "no such level"),
        ("/?near=Quinceholm&km=-1", 200, "No town is known as “Quinceholm”"),
        *[(path, 200, "Ivy, Mia, Zoe") for path in ("/?page=9", "/ads/1?person=99&ad=99&page=9&found=gone")],
        ("/search/gone", 200, "no longer kept"),
        *[(path, 404, "Back to the queue") for path in ("/clusters/none", "/ads/99", f"/ads/{10**30}")],
    ],
)
def test_a_bad_address_gets_a_plain_message_and_a_page_that_holds(bench, visitor, path, status, said):
    bench.link(*trio(), ad("lone"))
    page = visitor.get(path.replace("/ads/1?", f"/clusters/{bench.cluster('a1').id}?"), status)
    assert said in page
    assert not path.startswith("/?") or "Ivy, Mia, Zoe" in page


def test_a_huge_request_is_refused(visitor):
    assert visitor.post("/search", query="x" * 500_000).status_code == 413
    assert "20,000 characters at most" in visitor.post("/search", query="x" * 20_001).text


def test_the_queue_says_what_changed_since_the_verdict(bench, visitor):
    bench.link(*trio(names="Mia Zoe"))
    bench.analyst.give_verdict(1, "spam")
    bench.link(ad("a3", "Ivy", ONE, city="Elko, NV"))
    assert "Was spam. Now lead · new person: Ivy · new city: Elko, NV · 1 more ad" in visitor.get("/")


def test_a_verdict_on_a_page_that_is_out_of_date_says_so(bench, visitor):
    bench.link(*trio())
    shown = {"ad": 1, "cluster_id": bench.cluster("a1").id, "stamp": stamp_of(bench.cluster("a1"))}
    bench.analyst.remove_ad(1)
    answer = visitor.post("/decide/verdict", verdict="spam", note="My long note", **shown)
    assert "changed while you read it" in answer.text and "Removed the ad a1" in answer.text
    assert "My long note</textarea>" in answer.text
    assert [decision.kind for decision in bench.store.decisions.latest(9, 0)] == ["remove"]


def test_a_note_comes_back_when_the_store_cannot_be_written_or_the_ad_has_gone(bench, visitor):
    bench.link(ad("a1"))
    form = {"ad": 1, "verdict": "spam", "note": "My long note", "stamp": stamp_of(bench.cluster("a1"))}
    bench.store.db.execute(
        "CREATE TRIGGER broken BEFORE INSERT ON decisions BEGIN SELECT abs(-9223372036854775808); END"
    )
    answer = visitor.post("/decide/verdict", **form)
    assert (answer.status_code, "My long note</textarea>" in answer.text) == (503, True)
    bench.erase("a1")
    assert "My long note" in visitor.post("/decide/verdict", **form).text


def test_a_removal_lists_the_parts_and_the_address_opens_the_largest(bench, visitor):
    bench.link(ad("bridge", "Lou", f"{ONE} or {TWO}"), *trio("b", TWO, "Eve Kim"), *trio())
    id = bench.cluster("a1").id
    page = visitor.post("/decide/remove", ad=1).text
    assert "fell into 2 parts" in page
    for shown in (page, visitor.get(f"/clusters/{id}")):
        assert "<bdi>Ivy, Mia, Zoe</bdi></h1>" in shown
        assert "Eve, Kim</bdi>, 2 ads</a>" in shown and "Lou</bdi>, 1 ad, removed" in shown


def test_an_ad_that_names_one_of_the_people_is_theirs_though_the_tagger_missed_it(bench, visitor):
    bench.link(*trio(names="Mia May"), ad("missed", "", ONE, "ask for 𝐌𝐈𝐀"), ad("word", "", ONE, "you may call"))
    path = f"/clusters/{bench.cluster('a1').id}"
    assert listed(visitor.get(f"{path}?person=0")) == ["a2"]
    assert listed(visitor.get(f"{path}?person=1")) == ["a1", "missed"]


def test_ads_are_listed_by_date_and_not_by_arrival(bench, visitor):
    bench.link(*(ad(f"a{day}", "Mia", ONE, day=day) for day in (2, 9, 1, 5)))
    assert listed(visitor.get("/ads/1")) == ["a9", "a5", "a2", "a1"]


def test_a_lone_ad_has_one_priority(bench, visitor):
    bench.link(ad("lone", priority=0.98))
    for path in ("/lone", "/ads/1"):
        assert re.findall(r"</svg>([\d.]+)</span>", visitor.get(path)) == ["0.98"]


def test_an_empty_store_says_so(visitor):
    assert all("no ads yet" in visitor.get(path) for path in ("/", "/lone?page=3"))


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("haggling", "haggling"),
        ('"lavender tea on the stove"', "lavender tea on the stove"),
        (f"Hello from me and my cat, who {TEMPLATE[40:]}", TEMPLATE[40:].partition(" ")[2]),
        (ONE, "[PHONE]"),
    ],
)
def test_a_sample_has_the_match_in_view(bench, visitor, query, marked):
    bench.link(ad("a1", text=f"{'Some other words. ' * 40}{TEMPLATE} {ONE}"))
    page = visitor.post("/search", query=query).text
    assert marked in re.search(r'<span class="[^"]*hit">([^<]*)', page)[1]
    assert page.count("Some other words") < 7


def test_a_search_for_a_site_says_what_could_not_be_searched(bench, visitor):
    bench.link(ad("a1", text="see https://example.com/mia"))
    assert "other pages of its site can’t be" in visitor.post("/search", query="example.com").text


def test_results_are_their_own_sessions_alone(bench, visitor):
    path = visitor.post("/search", query=ONE).request.path
    visitor.post("/logout")
    visitor.client.post("/login", data={"token": TOKEN})
    assert "no longer kept" in visitor.get(path)


def test_a_shared_contact_has_its_posters_counted_and_a_sample_that_shows_it(bench, visitor):
    bench.add_hub()
    bench.link(
        ad("shown", text=f"Office {THREE}. {'Other words. ' * 40}"),
        *(ad(f"p{at}", phone=THREE, day=1) for at in range(6)),
    )
    page = visitor.get("/hubs")
    assert 'data-unit="Posters">10<' in page and 'hit">[PHONE]' in page
    assert "set aside" in visitor.post("/search", query=THREE).text


def test_a_followed_cluster_returns_and_says_what_is_new(bench, visitor):
    bench.link(*trio())
    bench.analyst.give_verdict(1, "of_interest")
    bench.link(ad("a4", "Mia", f"{ONE} or {TWO}", city="Elko, NV"))
    assert re.search(r"Was of interest\. New contact: Phone [A-Z-]{11} · new city: Elko, NV", visitor.get("/"))


def test_each_contact_of_a_pasted_tip_is_watched_and_a_watch_can_be_stopped(bench, visitor):
    name = visitor.post("/search", query=f"She {TEMPLATE}: {ONE}, mia@example.com").request.path.rpartition("/")[2]
    assert re.findall(r"<b><bdi>([\w-]+) ", visitor.post("/watches/add", search=name).text) == ["E-mail", "Phone"]
    bench.link(ad("a1", "Mia", ONE))
    assert 'data-ad="a1"' in visitor.post("/watches/matches", watch=1).text
    visitor.post("/watches/remove", watch=1)
    assert bench.queue() == []
    assert "no such watch" in visitor.post("/watches/remove", watch=1).text


def test_hubs_are_listed_searched_and_restored(bench, visitor):
    token = bench.add_hub()
    assert "Set aside" in visitor.get("/hubs")
    assert "3 ads, in 3 clusters" in visitor.post("/search", token=token).text
    assert "Restored" in visitor.post("/decide/restore", token=token).text
    assert "Restored the contact" in visitor.get("/decisions")


def test_results_no_longer_show_an_ad_that_was_erased_since(bench, visitor):
    bench.link(ad("a1", text="quince jam"), ad("a2", text="quince paste"))
    path = visitor.post("/search", query="quince").request.path
    bench.erase("a1")
    page = visitor.get(path)
    assert "paste</p>" in page and "jam" not in page


def test_the_csv_has_every_ad_and_no_formula(bench, visitor):
    bench.link(*trio(), ad("a4", "Mia", ONE, f"=1+1 call {ONE}", city="+SUM(1)"))
    rows = list(csv.DictReader(io.StringIO(visitor.post("/export", ad=1, format="csv").data.decode("utf-8-sig"))))
    assert [row["ad_id"] for row in rows] == ["a1", "a2", "a3", "a4"]
    assert [rows[3][name] for name in ("text", "city", "linked_to")] == [
        "'=1+1 call [PHONE]",
        "'+SUM(1)",
        "a1 (phone 0.99)",
    ]


def test_the_audit_log_has_who_did_what(bench, visitor):
    bench.link(*trio())
    visitor.get("/")
    visitor.get("/ads/1")
    visitor.post("/export", ad=1, format="csv")
    visitor.post("/decide/verdict", ad=1, verdict="spam", stamp=stamp_of(bench.cluster("a1")))
    visitor.post("/decide/undo", decision=1)
    visitor.post("/search", query="Mia")
    id = bench.cluster("a1").id
    assert [(event.action, event.what, event.cluster_id) for event in bench.audit.events()] == [
        *[("login", None, None), ("view", "queue", None), ("view", "cluster", id), ("export", "csv", id)],
        *[("decide", "verdict", id), ("undo", "verdict", id), ("search", "name", None), ("view", "results", None)],
    ]


@given(st.text(), st.text(), st.lists(st.text(max_size=3), max_size=3))
def test_marking_neither_loses_nor_adds_a_character(title, text, words):
    whole = Text(title, text)
    marked = mark(whole, [*words, text[:2]], [(0, len(whole.body) // 2)], words)
    assert ["".join(stretch.text for stretch in part) for part in marked] == [title, text]


def test_a_contact_is_labelled_in_letters_that_cannot_pass_for_its_last_digits(bench, visitor):
    bench.link(ad("a1", "Mia", ONE), ad("a2", "Zoe", ONE))
    labels = re.findall(r'[Pp]hone <t?span class="id">([\w-]+)<', visitor.get("/ads/1"))
    assert len(labels) >= 3
    assert len(set(labels)) == 1
    assert re.fullmatch("[A-Z]{5}-[A-Z]{5}", labels[0])


def test_an_unforeseen_error_is_logged_without_the_query(visitor, monkeypatch, caplog):
    def broken(store, masker, value, most):
        raise KeyError(value)

    monkeypatch.setattr("adwatch.stream.review.searching.Search", broken)
    answer = visitor.post("/search", query="614-555-0142")
    assert answer.status_code == 500
    assert "KeyError" in caplog.text
    assert "555-0142" not in caplog.text + answer.text
