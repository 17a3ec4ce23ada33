"""Phone numbers of every country, in an ad of their own country and of another."""

import re

import phonenumbers
import pytest
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.schemas.ad import Ad

KEY = Key("a key for these tests and for nothing else")
masker = Masker(KEY)


def tokens(text, **fields):
    return [found.token for found in masker.mask(Ad(text=text, **fields)).identifiers]


def examples(country):
    for kind in (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE):
        if number := phonenumbers.example_number_for_type(country, kind):
            forms = (PhoneNumberFormat.E164, PhoneNumberFormat.INTERNATIONAL, PhoneNumberFormat.NATIONAL)
            yield [phonenumbers.format_number(number, form) for form in forms]


@pytest.mark.parametrize("country", sorted(phonenumbers.SUPPORTED_REGIONS))
def test_a_countrys_example_numbers_get_their_token_with_no_cue(country):
    for e164, international, national in examples(country):
        for written in (e164, international, national, re.sub(r"\D", "", national)):
            masked = Masker(KEY, country).mask(Ad(text=f"Oak table. {written} Thanks"))
            assert masked.text == "Oak table. [PHONE] Thanks", written
            assert [found.token for found in masked.identifiers] == [KEY.digest("phone", e164)], written
        assert tokens(international) == [KEY.digest("phone", e164)]


@pytest.mark.parametrize("wrong", ["US", "ES", "GB"])
@pytest.mark.parametrize("country", sorted(phonenumbers.SUPPORTED_REGIONS))
def test_a_national_number_of_eight_digits_or_more_is_masked_in_any_country(country, wrong):
    for _, _, national in examples(country):
        digits = re.sub(r"\D", "", national)
        for written in (national, digits) if len(digits) >= 8 else ():
            masked = masker.mask(Ad(text=f"Oak table. {written} Thanks", country=wrong))
            assert "[PHONE]" in masked.text and len(re.findall(r"\d", masked.text)) <= 2, written


def test_one_masker_reads_each_ad_by_its_own_country():
    spanish = tokens("Tel +34 612 555 014")
    assert tokens("612 555 014", city="Madrid") == tokens("612555014", country="Spain") == spanish
    assert tokens("612 555 014", latitude=40.42, longitude=-3.7) == spanish
    assert tokens("702-555-0143", city="Madrid") == tokens("702-555-0143", city="Reno, NV") != []


def test_equal_digits_link_in_a_wrong_country_but_never_as_a_known_number():
    assert tokens("612 555 014") == tokens("Llámame 612555014") == [KEY.digest("phone", "612555014")]


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("+52 1 664 555 0143", "+1 664 555 0143"),
        ("+52 7 312 555 0143", "+1 312 555 0143"),
        ("55 1234 5678", "+1 551 234 5678"),
        ("131 2555 0143", "+1 312 555 0143"),
        ("8 (912) 555-01-43", "+1 912 555 0143"),
        ("0171 3920012", "+44 171 392 0012"),
        ("58155501 43", "+1 581 555 0143"),
    ],
)
def test_a_foreign_number_never_gets_the_token_of_a_strangers(text, other):
    assert "[PHONE]" in masker.mask(Ad(text=text)).text
    assert not set(tokens(text)) & set(tokens(other))


@pytest.mark.parametrize("text", ["Updated 2024/03/15 10:30", "at 1710498600", "20240315", "order #48213377"])
def test_a_timestamp_or_a_serial_number_gives_no_token(text):
    assert tokens(text) == []


def test_a_typed_national_number_is_tried_in_each_country():
    wanted = KEY.digest("phone", "+34612555014")
    assert wanted in [found.token for found in masker.identify("612 555 014", ["FR", "ES"])]
    assert wanted not in [found.token for found in masker.identify("612 555 014")]


def test_masking_again_masks_a_number_that_an_older_text_kept():
    title, text, found, under_18 = masker.mask_again("[AGE] años", "snap: [HANDLE] [PHONE] o 58555123", "CU")
    assert (title, text, under_18) == ("[AGE] años", "snap: [HANDLE] [PHONE] o [PHONE]", False)
    assert [one.token for one in found] == [KEY.digest("phone", "+5358555123")]
    assert masker.mask_again("", "j'ai 17 ans")[1:] == ("j'ai [AGE] ans", [], True)
