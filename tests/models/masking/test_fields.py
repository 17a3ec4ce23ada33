"""An ad's id, address and account, and an analyst's note."""

import pytest

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.schemas.ad import Ad

KEY = Key("a key for these tests and for nothing else")
masker = Masker(KEY)


def mask(text="room", **fields):
    return masker.mask(Ad(text=text, **fields))


@pytest.mark.parametrize(
    ("written", "country"),
    [
        *(("reno-mia-7025550108", "US"), ("mia_7025550108", "US"), ("7025550108-vegas-mia", "US")),
        *(("vegas-mia-17025550108-2", "US"), ("madrid-lucia-612555014", "ES"), ("madrid-612-555-014", "ES")),
        *(("lyon-lea-0639981005", "FR"), ("leeds-amy-07700900123", "GB"), ("ad-mia-7025550108", "US")),
    ],
)
def test_an_id_with_a_phone_in_its_words_is_hidden(written, country):
    hidden = KEY.hidden_id(written)
    assert mask(id=written, country=country).id == masker.mask_id(written, country) == hidden
    assert masker.mask_id(hidden, country) == hidden


@pytest.mark.parametrize("written", ["612555014", "anuncio-612555014", "2024-11-0031", "58555123", "a1b2-612555014"])
def test_a_serial_number_stays_an_id_in_any_country(written):
    assert [mask(id=written, country=country).id for country in ("US", "ES", "CU")] == [written] * 3


@pytest.mark.parametrize(
    "url",
    [
        "https://ads.example.com/reno/100",
        "https://reno.example.org/fuo/d/reno-oak-table/7719304826.html",
        "https://www.example.com/item/laptop-i5-8gb-256gb-52555987?ref=list&page=2",
        "https://example.es/coches/seat-ibiza-2009-612345678.htm",
        "https://example.com/view?id=7025550108",
        "https://example.com/caf%C3%A9/sweet_mia_visiting/2026/03/15/3f2b8c1e-5550-4143-9702-555014370255",
        "ads.example.com/reno/100",
    ],
)
@pytest.mark.parametrize("country", ["US", "ES", "CU"])
def test_an_ads_address_is_kept_and_links_nothing(url, country):
    masked = mask(url=url, country=country)
    assert (masked.url, masked.identifiers) == (url, [])


@pytest.mark.parametrize(
    ("url", "text", "masked"),
    [
        ("https://a.example/reno/mia-702-555-0143/81.html", "room", "https://a.example/reno/mia-[PHONE]/81.html"),
        ("https://a.example/reno/7025550143/81", "room", "https://a.example/reno/[PHONE]/81"),
        ("https://a.example/reno/mia-7025550143.html", "room", "https://a.example/reno/mia-[PHONE].html"),
        ("https://a.example/post/7025550143", "702-555-0143", "https://a.example/post/[PHONE]"),
        ("https://a.example/ad?phone=7025550143", "room", "https://a.example/ad?phone=[PHONE]"),
        ("https://a.example/ad?to=mia%40example.com&p=2", "room", "https://a.example/ad?to=[EMAIL]&p=2"),
        ("https://a.example/u/miaq_22/4", "snap miaq_22", "https://a.example/u/[HANDLE]/4"),
        ("https://702-555-0143.a.example/4", "room", "https://[PHONE].a.example/4"),
        ("https://mia:secret@a.example/4", "room", "https://a.example/4"),
        ("https://wa.me/17025550143", "room", "[PHONE]"),
    ],
)
def test_a_contact_in_an_ads_address_is_masked(url, text, masked):
    assert mask(text, url=url).url == masked


def test_an_id_that_is_an_address_serves_as_one():
    assert mask(id="https://ads.example.com/reno/100").url == "https://ads.example.com/reno/100"
    assert mask(id="reno/100").url is None


@pytest.mark.parametrize(
    "fields", [{"source": "ads.example.com"}, {"source": "Example"}, {"url": "https://www.ads.example.com/reno/1"}]
)
def test_a_link_to_the_ads_own_site_joins_nobody(fields):
    text = 'ads.example.com/help 775-555-0114 <a href="https://ads.example.com/reno/companions">Back</a> mia.test/me'
    masked = mask(text, **fields)
    assert masked.text == "[URL] [PHONE] Back [URL]"
    assert masked.identifiers == mask("775-555-0114 mia.test/me").identifiers


def test_an_account_links_only_within_its_source():
    def account(name, source):
        (found,) = mask(account=name, source=source).identifiers
        assert found.type == "account"
        return found.token

    assert account("u7781", "a.example") == account(" u7781 ", "www.a.example")
    assert len({account("u7781", "a.example"), account("u7781", "b.example"), account("u7782", "a.example")}) == 3
    assert account("小红", "a.example") != account("小美", "a.example")


@pytest.mark.parametrize(
    "name",
    ["anonymous", "Private seller", "N/A", "", "-", "0", "-1", "Particular", "Anónimo", "[deleted]", "Privater Nutzer"],
)
def test_a_stand_in_is_no_account(name):
    assert mask(account=name, source="a.example").identifiers == []


@pytest.mark.parametrize(
    "note",
    [
        *(
            "see case 2026-004512",
            "same as 3f9a12345678bc01",
            "seen 3/1, 3/4, 3/9, 3/12, 3/15",
            "cluster 55501437a2c94b10",
        ),
        *("on 2026-03-01 2026-03-04", "ads 12, 408, 1733", "report no. 26-0045123", "1, 4, 9, 12, 15, 22 and 28 March"),
    ],
)
def test_a_note_keeps_case_numbers_ids_and_dates(note):
    assert masker.mask_note(note) == note


def test_a_note_loses_its_contacts():
    assert masker.mask_note("rang 702-555-0143, then mia@example.com") == "rang [PHONE], then [EMAIL]"
