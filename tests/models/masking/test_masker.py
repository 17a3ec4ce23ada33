import pickle
from datetime import UTC, datetime

import msgspec
import pytest

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker, mask_text
from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import AdwatchError

KEY = Key("a key for these tests and for nothing else")
masker = Masker(KEY)


def tokens(text="room", region="US", **fields):
    return [(found.type, found.token) for found in Masker(KEY, region).mask(Ad(text=text, **fields)).identifiers]


def test_the_text_stays_as_written_around_its_placeholders():
    masked = masker.mask(Ad(title="💎 NEW  here 💎", text="Hi!!  It's Mia, 24yo\n\tText 702-555-0143 ✨ on May 3"))
    assert masked.title == "💎 NEW  here 💎"
    assert masked.text == "Hi!!  It's Mia, [AGE]yo\n\tText [PHONE] ✨ on [DATE]"
    assert masked.body == f"{masked.title}\n{masked.text}"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("hit my snap for pics kaylovex", "hit my snap for pics [HANDLE]"),
        ("find my twitter. I go by kaylovex", "find my twitter. I go by [HANDLE]"),
        ("Mia | kaylo_vex22 | downtown", "Mia | [HANDLE] | downtown"),
        ("write velvetq@example today", "write [EMAIL] today"),
        ("wechat: 5550143", "wechat: [PHONE]"),
    ],
)
def test_a_doubtful_contact_is_masked_and_links_nothing(text, masked):
    assert masker.mask(Ad(text=text)).text == masked
    assert tokens(text) == []


@pytest.mark.parametrize("text", ["Meeting point London at 5", "check point is at the gate", "a point to point walk"])
def test_a_word_for_a_dot_in_a_sentence_makes_no_link(text):
    assert masker.mask(Ad(text=text)).text == text


@pytest.mark.parametrize("link", ["miarose.com", "miarose dot com", "www.miarose.example"])
def test_a_link_before_such_a_word_is_masked_as_it_is_alone(link):
    assert tokens(f"See {link} point uk at 5") == tokens(f"See {link}") != []


def test_a_number_that_starts_in_the_title_is_masked_in_both():
    masked = masker.mask(Ad(title="Call 702 555", text="0143 today"))
    assert (masked.title, masked.text) == ("Call [PHONE]", "[PHONE] today")
    assert [found.token for found in masked.identifiers] == [KEY.digest("phone", "+17025550143")]


@pytest.mark.parametrize(
    ("html", "text", "plain"),
    [
        ('<a href="https://example.com/mia">my page</a>', "my page", "example.com/mia"),
        ("<a href='tel:+17025550143'>ring</a>", "ring", "702-555-0143"),
        ("<a href=mailto:mia@example.com>write</a>", "write", "mia@example.com"),
        ("<b>702</b>-<i>555</i>-0143", "[PHONE]", "702-555-0143"),
        ("70<!-- x -->2 555 0143", "[PHONE]", "702-555-0143"),
        ("&#55;02&amp;nbsp;555&nbsp;0143", "[PHONE]", "702-555-0143"),
        ("one<br>two <mia@example.com>", "one\ntwo <[EMAIL]>", "mia@example.com"),
    ],
)
def test_html_becomes_text_and_its_links_are_found(html, text, plain):
    assert masker.mask(Ad(text=html)).text == text
    assert tokens(html) == tokens(plain) != []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://example.com/view.php?girl=a", "https://example.com/view.php?girl=b"),
        ("https://example.com/watch?v=abc", "https://example.com/watch?v=abd"),
        ("https://example.com/show?member=1234", "https://example.com/show?member=1235"),
        ("example.com/mia", "example.com/ava"),
        ("snap: mia_q22", "IG: mia_q22"),
        ("mia.q@example.com", "miaq@example.com"),
        ("+44 7700 900143", "+1 770 555 0143"),
    ],
)
def test_different_contacts_get_different_tokens(one, other):
    assert len({*tokens(one), *tokens(other)}) == 2


@pytest.mark.parametrize("text", ["call 555-0143", "call 000-000-0000", "123-456-7890", "none@example.com"])
def test_a_local_number_or_a_stand_in_is_masked_but_links_nothing(text):
    assert masker.mask(Ad(text=text)).text.endswith("]")
    assert tokens(text) == []


@pytest.mark.parametrize(
    ("region", "national", "international"),
    [
        ("GB", "020 7946 0143", "+44 20 7946 0143"),
        ("gb", "07700 900143", "+447700900143"),
        ("AU", "0491 570 156", "+61 491 570 156"),
        ("AU", "(02) 5550 0143", "+61 2 5550 0143"),
        ("FR", "06 39 98 01 43", "+33 6 39 98 01 43"),
        ("CA", "416 555 0143", "+1 416 555 0143"),
        ("US", "800-555-01ME", "+1 800 555 0163"),
    ],
)
def test_the_region_reads_national_numbers(region, national, international):
    assert tokens(national, region) == tokens(international, region) == tokens(international, "US") != []


@pytest.mark.parametrize("text", ["702555014325yo", "702555014324/7", "702-555-014324/7", "07700900143150p"])
def test_a_number_that_runs_into_another_is_masked(text):
    assert "0143" not in masker.mask(Ad(text=text)).text


def test_an_unknown_region_is_refused():
    with pytest.raises(AdwatchError, match="two-letter country code"):
        Masker(KEY, "Narnia")


@pytest.mark.parametrize(
    ("text", "disguised"),
    [
        *((text, False) for text in ("702-555-0143", "(702) 555 0143", "+17025550143", "702.555.0143", "702–555–0143")),
        *((text, False) for text in ("+44 20 7946 0143", "07700 900143", "📞 702 555 0143 ✨", "+33 6 39 98 01 43")),
        *((text, True) for text in ("7O2-555-0143", "702 five55 0143", "7 0 2 5 5 5 0 1 4 3", "702🌹555🌹0143")),
        *((text, True) for text in ("７０２5550143", "702\u200b5550143", "70 25 55 01 43", "702 hun 555 babe 0143")),
    ],
)
def test_a_disguise_is_recorded(text, disguised):
    masked = masker.mask(Ad(text=text))
    assert (len(masked.identifiers), masked.disguised_phone) == (1, disguised)


@pytest.mark.parametrize(
    ("text", "front_page"),
    [
        ("see example.com", True),
        ("https://www.example.com/index.html?utm_source=x", True),
        ("Report abuse at 800-555-0143", True),
        ("Site help line: 800-555-0143", True),
        ("Questions about this ad? Customer support 800-555-0143", True),
        ("Posted via example.com/post", True),
        ("support@example.com", True),
        ("Studio @Hamilton", True),
        ("see example.com/mia", False),
        ("Call 702-555-0143", False),
        ("Report abuse to the site. My number is 702-555-0143", False),
        ("Outcalls with driver support, text 702-555-0143", False),
        ("My hotline 702-555-0143", False),
        ("mia@example.com", False),
        ("follow @Hamilton", False),
    ],
)
def test_contacts_that_strangers_may_share_are_marked(text, front_page):
    assert [found.public for found in masker.mask(Ad(text=text)).identifiers] == [front_page]


@pytest.mark.parametrize(
    ("fields", "plain"),
    [
        ({"phone": "7025550143"}, "702-555-0143"),
        ({"phone": "702 555 0143, (725) 555-0144"}, "702-555-0143 or 725-555-0144"),
        ({"email": "Mia@Example.com"}, "mia@example.com"),
        ({"city": "Reno 702-555-0143"}, "702-555-0143"),
    ],
)
def test_contacts_apart_from_the_text_get_the_same_tokens(fields, plain):
    assert tokens(**fields) == tokens(plain) != []


@pytest.mark.parametrize("field", ["id", "city", "source", "title"])
@pytest.mark.parametrize(
    ("value", "secret"),
    [
        ("702-555-0143", "0143"),
        ("reno/(702) 555 0143", "0143"),
        ("+17025550143", "0143"),
        ("tel7025550143", "0143"),
        ("mia_702.555.0143", "0143"),
        ("seven02 555 0143", "0143"),
        ("miaq@example.com", "miaq"),
        ("https://t.me/miaq", "miaq"),
        ("@miaq_22", "miaq"),
        ("snap: miaq_22", "miaq"),
    ],
)
def test_no_field_lets_a_contact_through(field, value, secret):
    assert secret not in msgspec.json.encode(masker.mask(Ad(text="room", **{field: value}))).decode()


@pytest.mark.parametrize("written", ["7025550143", "ad-17025550143", "702_555_0143_2", "miaq_22-3", "miaq@example.com"])
def test_an_id_that_repeats_the_ads_own_contact_is_replaced(written):
    masked = masker.mask(Ad(id=written, text="702-555-0143, snap miaq_22"))
    assert masked.id == KEY.digest("id", written)[:20]


@pytest.mark.parametrize(
    "written",
    [
        *("17", "7719304826", "2025550143", "a17", "ad-2026-000123", "20260304-1811-07", "feed-1-27", "bos_7719304826"),
        *("3f2b8c1e-5550-4143-9702-555014370255", "17.2", "lv/7719304826", "77193048261234-2", "2026-03-04T18:11:07"),
    ],
)
def test_an_ordinary_id_stays(written):
    assert (
        masker.mask(Ad(id=written, source="board.example.com", text="702-555-0199")).id
        == f"board.example.com:{written}"
    )


def test_a_repost_keeps_nothing_of_the_earlier_ads_other_fields():
    masker.mask(Ad(text="Room, 702-555-0143", phone="725-555-0144", city="Reno 775-555-0145"))
    assert len(masker.mask(Ad(text="Room, 702-555-0143")).identifiers) == 1


def test_sources_that_hold_contacts_stay_apart():
    one, other = (masker.mask(Ad(id="1", text="room", source=f"702-555-014{last}")).id for last in "34")
    assert one != other


def test_a_missing_id_comes_from_the_content_and_the_key():
    ad = Ad(text="room")
    assert masker.mask(ad).id == Masker(KEY).mask(ad).id != Masker(Key.random()).mask(ad).id


def test_every_field_counts_in_the_version():
    changes = dict.fromkeys(("text", "title", "id", "city", "source", "phone", "email"), "x")
    changes |= {"posted_at": datetime(2026, 1, 1, tzinfo=UTC), "image_hashes": ("x",)}
    ads = [Ad(text="room"), *(Ad(**{"text": "room", field: value}) for field, value in changes.items())]
    assert len({masker.mask(ad).version for ad in ads}) == len(ads)


def test_image_hashes_are_keyed_and_stand_ins_for_no_image_dropped():
    hashes = ("AB12", "ab12", "N/A", "0000", "d41d8cd98f00b204e9800998ecf8427e")
    assert tokens(image_hashes=hashes) == [("image", KEY.digest("image", "ab12"))]


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("7025550143", "seven oh two 555 0143"),
        ("MIA@example.com", "mia at example dot com"),
        ("@miaq_22", "snap: miaq_22"),
        ("miaq_22", "IG @miaq_22"),
        ("www.example.com/mia/", "example.com/mia"),
    ],
)
def test_a_typed_contact_gives_the_token_of_any_spelling(typed, text):
    assert tokens(text)[0] in [(found.type, found.token) for found in masker.identify(typed)]


def test_offsets_follow_a_name_through_masking():
    raw = "<b>702-555-0143</b> &amp; ask for Mia"
    text, offsets = mask_text(raw)
    assert text == masker.mask(Ad(text=raw)).text
    assert text[offsets[raw.index("Mia")] : offsets[len(raw)]] == "Mia"


def test_a_key_reaches_a_worker_process_and_never_shows_its_secret():
    assert pickle.loads(pickle.dumps(KEY)).digest("a") == KEY.digest("a")
    assert "tests" not in repr(KEY)
    assert KEY.digest("ab", "c") != KEY.digest("a", "bc")
