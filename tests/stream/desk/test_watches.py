import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.stream.desk.decisions import Refused
from adwatch.stream.desk.tokens import contact_label
from adwatch.stream.desk.watches import list_watches
from adwatch.stream.monitor import Monitor
from adwatch.stream.watching import spaced_words
from tests.stream.desk.bench import ONE, TWO, ad, files_holding, trio


def changes(alerts):
    return [(alert.change, alert.level) for alert in alerts]


@pytest.mark.parametrize(
    ("value", "fields"),
    [
        ("(212) 555-0101", {"text": "call two one two 555 0101"}),
        ("+1 212 555 0101", {"phone": ONE}),
        ("Paloma 2125550101", {"phone": ONE}),
        ("07700 900123", {"phone": "+44 7700 900123", "city": "Leeds", "country": "GB"}),
        ("612 34 56 78", {"text": "llámame 612345678", "city": "Madrid", "country": "ES"}),
        ("Wren@Example.com", {"text": "write to wren at example dot com"}),
        ("wrenvelvet88", {"text": "IG: wrenvelvet88"}),
        ("@wrenvelvet", {"text": "snapchat: wrenvelvet"}),
        ("wrenvelvet", {"text": "IG: wrenvelvet"}),
        ("Caitlin", {"names": "Katelynn"}),
        ("Caitlin", {"text": "ask for CAITLIN"}),
        ('"new by the harbour"', {"text": "Ｎew,  by the\nHARBOUR!"}),
        ("recién llegada", {"text": "Recien llegada💋"}),
        ("👑🌹", {"text": "hello 👑 🌹"}),
    ],
)
def test_a_lone_ad_that_matches_a_watch_alerts(bench, value, fields):
    watch = bench.watches.add(value)
    [alert] = bench.link(ad("stranger", "Zoe", TWO), ad("a", **fields))
    assert (alert.change, alert.level, alert.ad_ids) == ("watch", "notice", ["a"])
    assert [(one.id, one.label, one.ad_id) for one in alert.watches] == [(watch.id, watch.label, "a")]
    assert bench.queue() == ["a"]


@pytest.mark.parametrize(
    ("value", "by", "fields"),
    [
        ("Mia", None, {"text": "in Miami today"}),
        ("Mia", None, {"names": "Mila"}),
        ("Summer", "name", {"text": "a summer offer"}),
        ("Caitlin", "phrase", {"names": "Katelynn"}),
        ("new in town", None, {"text": "new in townsville"}),
        ("+44 7700 900123", None, {"phone": "770-090-0123"}),
    ],
)
def test_a_near_miss_does_not_alert(bench, value, by, fields):
    bench.watches.add(value, by)
    assert bench.link(ad("a", **fields)) == []


def test_a_watch_is_for_new_ads_and_alerts_once_for_each(bench):
    bench.link(old := ad("old", "Mia", ONE))
    bench.watches.add(ONE)
    assert bench.link(old) == []
    assert changes(bench.link(ad("b", "Mia", ONE), ad("c", "Mia", ONE))) == [("watch", "notice")] * 2
    assert bench.link(ad("c", "Mia", ONE, day=1), ad("c", "Mia", ONE, day=2)) == []
    assert [watch.ads for watch in list_watches(bench.store)] == [2]


def test_a_watched_ad_brings_a_dismissed_cluster_back_ahead_of_others(bench):
    bench.link(*trio(), *trio("b", TWO, priority=0.9))
    bench.analyst.give_verdict(bench.number("a1"), "spam")
    bench.watches.add("by the docks")
    assert changes(bench.link(ad("a4", "Mia", ONE, "Mia by the docks"))) == [("watch", "lead")]
    assert bench.queue() == ["a1", "b1"]
    bench.analyst.give_verdict(bench.number("a1"), "spam")
    assert (bench.link(ad("a5", "Mia", ONE)), bench.queue()) == ([], ["b1"])


def test_a_watched_minor_is_urgent(bench):
    bench.watches.add(ONE)
    assert changes(bench.link(ad("a", "", ONE, "I am 17", under_18=True))) == [("watch", "urgent")]


def test_ending_a_watch_withdraws_what_only_it_had_raised(bench):
    bench.watches.add(ONE)
    bench.link(ad("a", "Mia", ONE))
    bench.watches.remove("+1 212 555 0101")
    assert changes(bench.store.outbox.unsent()) == [("withdrawn", None)]
    assert (bench.queue(), bench.link(ad("b", "Mia", ONE)), list_watches(bench.store)) == ([], [], [])
    assert [(event.action, event.what) for event in bench.audit.events()] == [
        ("watch", "contact"),
        ("unwatch", "contact"),
    ]


def test_what_is_watched_already_keeps_its_watch(bench):
    spellings = (ONE, "2125550101", "(212) 555 0101", "+1 212 555 0101", TWO)
    assert [bench.watches.add(value).id for value in spellings] == [1, 1, 1, 1, 2]


@pytest.mark.parametrize("way", ["token", "label"])
def test_a_stored_contact_is_watched_without_being_known(bench, way):
    bench.link(first := ad("a", "Mia", ONE))
    token = first.identifiers[0].token
    watch = bench.watches.add_token(token) if way == "token" else bench.watches.add(contact_label("phone", token))
    assert watch.label == contact_label("phone", token)
    assert changes(bench.link(ad("b", "Mia", ONE))) == [("watch", "notice")]


@pytest.mark.parametrize(
    ("value", "by"),
    [
        ("call 212 555 0101", "phrase"),
        ("wrenvelvet88", "phrase"),
        ("wren@example.com", "name"),
        ("new in town", "contact"),
        ("one two three four", "name"),
        ("?!", None),
        (" ", None),
        ("a " * 300, None),
    ],
)
def test_a_value_that_is_not_what_it_is_said_to_be_is_refused_unquoted(bench, value, by):
    with pytest.raises(Refused) as refusal:
        bench.watches.add(value, by)
    assert not value.strip() or value not in str(refusal.value)


def test_no_file_holds_a_watched_contact(bench):
    bench.link(ad("a", text="IG: wrenvelvet"))
    for value in (ONE, "wren@example.com", "wrenvelvet", "ask at 212 555 0102", "plum_88"):
        assert bench.watches.add(value, note=f"a tip about {ONE}").kind == "contact"
    assert files_holding(bench.state, "555-0101", "2125550101", "555 0102", "wren", "plum_88") == []


def test_a_running_monitor_takes_up_a_watch_that_the_command_adds(adwatch, tmp_path):
    state = tmp_path / "state"
    with Monitor(state) as monitor:
        assert monitor.process([{"id": "a", "text": "by the old printworks"}]) == []
        added = json.loads(adwatch("watch", "add", "old", "printworks", "--state", state).stdout)
        [alert] = monitor.process([{"id": "b", "text": "near the Old Printworks now"}])
        assert (alert.change, alert.watches[0].label) == ("watch", "old printworks")
        assert json.loads(adwatch("watch", "list", "--state", state).stdout)["ads"] == 1
        adwatch("watch", "remove", added["id"], "--state", state)
        assert monitor.watches() == []
    assert "no such watch" in adwatch("watch", "remove", "212", "555", "0101", "--state", state, status=1).stderr


@given(st.lists(st.text(max_size=20), min_size=1, max_size=5))
def test_a_text_is_spaced_alike_in_any_batch(texts):
    assert spaced_words(texts) == [spaced_words([text])[0] for text in texts]
