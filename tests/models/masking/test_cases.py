"""The cases that the rules were tuned on, and properties over generated disguises."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adwatch.models.masking import finder
from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker, mask_text
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import PLACEHOLDER
from benchmarks.masking import WORST_UNITS, ad_of, check_case, read_records

FOLDER = Path(__file__).parents[3] / "benchmarks" / "masking_cases"
CASES = read_records([FOLDER / name for name in ("tuning.jsonl", "languages.jsonl", "reported.jsonl")])
masker = Masker(Key("a key for these tests and for nothing else"))
WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@pytest.mark.parametrize("case", [case for case in CASES if not case.get("limit")], ids=lambda case: case["id"])
def test_contacts_get_the_token_of_their_plain_spelling_and_the_rest_stays(case):
    checks = check_case(masker, case)
    assert checks
    assert [name for name, passed in checks if not passed] == [], masker.mask(Ad(text=case["text"])).text


def spellings(digit):
    value = int(digit)
    word = WORDS[value]
    return [digit, word, word.upper(), f"{digit}\ufe0f\u20e3", chr(0xFF10 + value), chr(0x1D7CE + value)]


@st.composite
def disguised_phones(draw):
    number = draw(st.sampled_from(["212", "305", "617", "702", "818", "954"])) + f"55501{draw(st.integers(0, 99)):02}"
    gap = draw(st.sampled_from(["", " ", "-", ".", " - ", "*", "_", "🌹", "\u200b", "\n", "/"]))
    cuts = draw(st.sampled_from([(3, 6), (), tuple(range(1, 10)), (6,), (3,), (3, 6, 8)]))
    parts = [gap * (at in cuts) + draw(st.sampled_from(spellings(digit))) for at, digit in enumerate(number)]
    return number, "".join(parts)


@settings(max_examples=400)
@given(disguised_phones(), st.sampled_from(["", "Call ", "New in town ", "✨"]), st.sampled_from(["", " today", "!"]))
def test_any_mix_of_spellings_gives_the_numbers_token(phone, before, after):
    number, written = phone
    masked = masker.mask(Ad(text=before + written + after))
    assert masked.text == f"{before}[PHONE]{after}"
    assert [found.token for found in masked.identifiers] == [masker.key.digest("phone", f"+1{number}")]


@given(
    st.from_regex(r"[b-h][a-z]{2,6}[._]?q[a-z0-9]{1,4}", fullmatch=True),
    st.sampled_from(["@", " @ ", " at ", "(at)", " [AT] ", "＠"]),
    st.sampled_from([".", " dot ", "(dot)", "[.]", " . "]),
)
def test_any_spelling_of_an_address_gives_its_token(name, at, dot):
    masked = masker.mask(Ad(text=f"Write to {name}{at}example{dot}com today"))
    assert masked.text == "Write to [EMAIL] today"
    assert [found.token for found in masked.identifiers] == [masker.key.digest("email", f"{name}@example.com")]


fragments = st.sampled_from([*WORST_UNITS, *(word for case in CASES for word in case["text"].split())])
texts = st.lists(fragments | st.text(max_size=3), max_size=25).flatmap(
    lambda parts: st.sampled_from([" ".join(parts), "".join(parts)])
)


@settings(max_examples=400)
@given(texts)
def test_spans_are_in_order_apart_and_inside_the_text(text):
    spans = finder.find_spans(text, "US")
    bounds = [0, *(bound for span in spans for bound in (span.start, span.end)), len(text)]
    assert bounds == sorted(bounds)
    assert all(span.start < span.end for span in spans)


@settings(max_examples=200)
@given(texts)
def test_training_sees_the_text_that_serving_sees(text):
    mapped = mask_text(text)
    assert mapped.text == masker.mask(Ad(text=text)).text
    assert mapped.offsets == sorted(mapped.offsets)


@settings(max_examples=300)
@given(texts, st.sampled_from(["702-555-0143", "(702) 555-0143", "+1 702 555 0143", "miaq0143@example.com"]), texts)
def test_a_plain_contact_never_survives_whatever_surrounds_it(before, contact, after):
    masked = masker.mask(Ad(text=f"{before} and {contact} and {after}"))
    assert contact not in masked.text or contact in before + after


def test_a_batch_gives_what_each_of_its_ads_gives_alone():
    ads = [Ad(id=case["id"], title=CASES[0]["text"] * (at % 2), text=case["text"]) for at, case in enumerate(CASES * 2)]
    assert Masker(masker.key).mask_all(ads) == [Masker(masker.key).mask(ad) for ad in ads]


@settings(max_examples=400)
@given(texts, texts, st.sampled_from(["US", "ES", "DE"]))
def test_masking_again_keeps_every_placeholder_and_then_changes_nothing(title, text, country):
    masked = masker.mask(Ad(title=title, text=text, country=country))
    once = masker.mask_again(masked.title, masked.text, country)
    for placeholder in PLACEHOLDER.findall(masked.body):
        assert (once[0] + once[1]).count(placeholder) >= masked.body.count(placeholder)
    assert masker.mask_again(once[0], once[1], country) == (once[0], once[1], [], False)


def test_masking_again_finds_nothing_in_the_cases():
    for case in CASES:
        masked = masker.mask(ad_of(case))
        assert masker.mask_again("", masked.text, case.get("country"))[1:] == (masked.text, [], False), case["text"]
