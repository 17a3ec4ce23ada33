import re
import shlex

import pytest

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.files import as_ads
from adwatch.stream.files.feed import Feed
from adwatch.stream.files.sample import SAMPLE_RECORDS

STORIES = ["Oak table with six chairs, pick up only", "Blue bicycle with new brakes and tyres"]


def records(column, values, **others):
    return [{"title": f"For sale {at}", **others, column: value} for at, value in enumerate(values)]


@pytest.mark.parametrize(
    ("rows", "field", "expected"),
    [
        (records("spiel", STORIES), "text", STORIES[0]),
        (records("The Pitch", STORIES, description="Oak"), "text", STORIES[0]),
        (records("x", [{"y": story} for story in STORIES]), "text", STORIES[0]),
        (records("comments", [story * 2 + " and more" for story in STORIES]), "text", STORIES[0] * 2 + " and more"),
        ([{"spiel": "Oak table"}], "text", "Oak table"),
        (records("reach", ["(312) 555-0143", ""]), "phone", "(312) 555-0143"),
        (records("reach", [612555014, 612555015]), "phone", "612555014"),
        (records("reach", ["5555 0143", "5555 0144"]), "phone", "5555 0143"),
        (records("reach", ["https://wa.me/13125550143"], phone="7735550188"), "phone", "7735550188, https://wa.me/13125550143"),
        (records("reach", ["pat@example.com"]), "email", "pat@example.com"),
    ],
)  # fmt: skip
def test_a_dropped_text_or_contact_stops_the_reading_and_names_the_options_that_settle_it(rows, field, expected):
    with pytest.raises(AdwatchError) as raised:
        next(as_ads(rows))
    message = str(raised.value)
    assert not re.search("Oak|555|pat@", message)
    take, leave = (
        [option.split("=") for option in shlex.split(options)[1::2]]
        for options in re.search(r"read it, pass (.*)\. To leave it out, pass (.*)", message).groups()
    )
    assert getattr(next(Feed([], None, print, fields=take).from_records(rows)), field) == expected
    assert all(getattr(ad, field) != expected for ad in Feed([], None, print, fields=leave).from_records(rows))


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("x", ["https://img.example.com/3125550143/a@2x.png", "https://example.com/for-sale/by-owner/oak-and-pine"]),
        ("x", ["2026-03-25 18:30:00", "25.03.2026", 1774463400, 1774463400000, "20260325183000"]),
        ("x", ["1.250.000 €", "$12 500 000", 15000000, "1 250 500 €"]),
        ("x", ["39.52961, -119.81380", 39.5296123, "192.168.100.200", "89501-1234"]),
        ("x", ["65f0aa11-2233-4455-6677-889900112233", "/for-sale/furniture/oak-table-with-chairs"]),
        ("x", ["Never send money to a stranger in advance"] * 2),
        ("repostId", [7712345678, 7712345679]),
        ("precio", [12345678, 23456789]),
        ("breadcrumbs", ["Home and garden, tables and chairs", "Sport and leisure, bicycles for children"]),
        ("address", ["12 North Main Street in Reno", "40 West Fourth Street in Sparks"]),
    ],
)
def test_links_ids_times_prices_and_labels_stop_nothing(column, values):
    assert len(list(as_ads(records(column, values)))) == len(values)


def test_what_the_ad_itself_says_stops_nothing():
    assert list(as_ads(records("found", ["+13125550143"], text="Call 312-555-0143")))
    assert list(as_ads({"text": "Oak", "seller": {"about": story}} for story in STORIES))
    assert list(as_ads({"text": story, "tidied": story.lower()} for story in STORIES))


def test_a_column_that_first_comes_after_the_sample_is_not_lost_in_silence():
    rows = [{"text": "Sofa"}] * SAMPLE_RECORDS + records("spiel", STORIES[:1]) + records("reach", ["312-555-0143"])
    feed = Feed([], None, (reports := []).append)
    assert list(feed.from_records(rows))[-1].title == "For sale 0"
    assert (feed.accepted, feed.rejected, feed.incomplete) == (SAMPLE_RECORDS + 1, 1, 1)
    assert "--field text=spiel" in reports[0]
    assert "--field phone=reach" in reports[1]


def test_a_reference_that_different_ads_share_is_no_id():
    assert {ad.id for ad in as_ads(records("ref", ["A1"] * 5))} == {None}


def test_the_columns_taken_and_dropped_are_told_without_any_contact():
    row = {"body": "Sofa", "price.amount": 5, "by": {"312-555-0143": 1, "pat@example.com": 1, "example.com/pat": 1}}
    list(Feed([], None, print, note=(notes := []).append).from_records([row]))
    assert notes == ["the records: took text from body. Dropped price.amount, by.[PHONE], by.[EMAIL], by.[URL]"]


def test_two_scrapers_texts_in_one_file_are_both_named():
    rows = [{"body": "Sofa", "spiel": ""}, *records("spiel", STORIES, body="")]
    with pytest.raises(AdwatchError, match="read it, pass --field text=body --field text=spiel"):
        next(as_ads(rows))
    feed = Feed([], None, print, fields=[("text", "body"), ("text", "spiel")])
    assert [ad.text for ad in feed.from_records(rows)] == ["Sofa", *STORIES]


def test_one_stray_note_among_hundreds_of_ads_stops_nothing():
    assert len(list(as_ads([{"text": "Sofa", "notes": "312-555-0143"}, *[{"text": "Room"}] * 200]))) == 201
