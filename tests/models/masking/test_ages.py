"""An age under 18 is tested on bare phrases only, never on a written ad."""

import json
from pathlib import Path

import pytest

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.schemas.ad import Ad

CORPUS = Path(__file__).parents[3] / "models" / "corpus"
mask = Masker(Key.random()).mask


@pytest.mark.parametrize(
    "phrase",
    [
        *("I'm 17", "im 16", "I am 17.", "i’m only 17", "I'm just 15", "I'M 17", "I am seventeen", "I'm 17 and"),
        *("17 years old", "17-year-old", "16 yrs old", "17yo", "17 y/o", "17 y.o.", "seventeen years old", "17 yr old"),
        *(
            "age: 17",
            "Age 16",
            "aged 15",
            "age is 17",
            "AGE-17",
            "just turned 17",
            "I am 11 years old",
            "17 years young",
        ),
        *("she is 17", "she's 16", "he is 15 years old", "I'm a 17 year old", "17 year old girl", "girl, 17"),
        *(
            "Mia, 17",
            "Mia (17)",
            "Mia is 17",
            "Mia - 17",
            "Mia, 17 years old",
            "Mia 17yo",
            "I'm Mia, 17",
            "17F",
            "17/f",
        ),
        *("tengo 17 años", "edad: 16", "diecisiete años", "I'm １７", "age 1️⃣7️⃣", "I'm 1\u200b7", "<b>I'm</b> 17"),
        *("I'm 17 but", "not 18 yet", "I'm under 18", "I'm almost 18", "turning 18 next month", "I'll be 18 soon"),
        *(
            "My name is Mia and I'm 17",
            "my age is 17",
            "I'm 17yrs",
            "she is only 16 years old",
            "Hi, 17 yo",
            "from Reno, 17yo",
            "hi...17 years old",
        ),
    ],
)
def test_a_stated_age_under_18_is_flagged_and_masked(phrase):
    masked = mask(Ad(text=phrase))
    assert masked.under_18
    assert "[AGE]" in masked.text


@pytest.mark.parametrize(
    "phrase",
    [
        *("I'm 18", "21 years old", "age: 25", "Mia, 22", "I'm 41 years young", "twenty one years old", "I'm 170cm"),
        *("no one under 18", "No one under 18 years old", "must be 18+", "nobody under the age of 18", "18 and over"),
        *("no guests under 16 years old", "minimum age 16", "min. 12 years old", "ages 12-17", "age 12 and up"),
        *("children aged 12 stay free", "kids under age 12", "suitable for a 12 year old", "age limit: 16", "age 16+"),
        *(
            "my son is 12",
            "my daughter, 15, lives here",
            "I have a 16 year old",
            "we have two boys, 12 and 14 years old",
        ),
        *("our dog is 13 years old", "Our cat Luna (14) lives here", "the lab is friendly, she is 12 years old"),
        *("15 min", "I'm 15 min away", "I'm 10 minutes from the airport", "I am 12 miles out", "I'm 15 mins from you"),
        *("17 years experience", "17 years of experience", "I'm 17 years sober", "in business 15 years", "17 years"),
        *("Experience: 15 years.", "tengo 15 años de experiencia", "hace 12 años", "I am 16 years in the trade"),
        *(
            "I'm 5'7",
            "I'm 16 stone",
            "she is 17 hands",
            "I'm a size 14",
            "I'm a 16",
            "I'm 12 weeks along",
            "I'm 15% off",
        ),
        *("when I was 17", "since I was 15 years old", "since age 12", "playing from age 14", "started at age 16"),
        *(
            "Piano, 15 years old, tuned",
            "Selling my bike. 12 years old.",
            "15 years old, runs well",
            "12 year old scotch",
        ),
        *(
            "Dublin 15",
            "Room 17",
            "Studio (12)",
            "Unit 16F",
            "17F outside",
            "Bus (16)",
            "June 17",
            "April, 15",
            "Route 17",
        ),
        *(
            "Madison 17",
            "I'm not 17",
            "if I'm 17 minutes late",
            "no one under 18 please",
            "I don't see anyone under 18",
        ),
        *("if you are not 18 yet, leave", "the shop is turning 18 next month", "I'm under 18 minutes away"),
        *("Tutor for students aged 14", "16 year old girls' bike", "babysitter wanted for 12 year old boy"),
        *(
            "The business just turned 15",
            "Warranty, 12 years",
            "Jordan 13",
            "T&Cs apply, age16, text stop",
            "Jordan 13, size 10",
        ),
    ],
)
def test_other_numbers_and_other_peoples_ages_are_not_flagged(phrase):
    assert not mask(Ad(text=phrase)).under_18


def test_no_ad_in_the_corpus_is_flagged():
    records = [json.loads(line) for path in CORPUS.glob("*.jsonl") for line in path.read_bytes().splitlines()]
    assert len(records) > 1000
    assert [ad["id"] for ad in records if mask(Ad(title=ad.get("title") or "", text=ad["text"])).under_18] == []


def phrases(name):
    return [line.replace("\\n", "\n") for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()]


@pytest.mark.parametrize("phrase", phrases("ages_under_18.txt"))
def test_an_age_under_18_is_flagged_in_each_language(phrase):
    assert mask(Ad(text=phrase)).under_18


@pytest.mark.parametrize("phrase", phrases("no_ages_under_18.txt"))
def test_sizes_distances_goods_animals_and_years_of_work_are_not_flagged(phrase):
    assert not mask(Ad(text=phrase)).under_18


@pytest.mark.parametrize(("age", "flagged"), [(17, True), (12, True), (18, False), (0, False), (3, False)])
def test_the_age_on_a_sites_form_is_read_and_dropped(age, flagged):
    masked = mask(Ad(text="hello", age=age))
    assert (masked.under_18, masked.ages) == (flagged, [])


@pytest.mark.parametrize(
    "text",
    [
        *("Mia, 34, downtown", "34yo", "tengo 34 años", "Chloé, 34 ans", "Alter: 34", "Bia 34 anos", "latina 34"),
        *("Tamara\n34, 5'7", "I'm thirty four", "I have 34 years and", "34yo. I'm 34. Over 40 years old only"),
    ],
)
def test_every_wording_of_one_age_gives_one_token(text):
    assert mask(Ad(text=text)).ages == mask(Ad(text="I'm 34")).ages != []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("35yo curvy lady and her 24yo friend", 2),
        ("I am 17 years old. She is 15.", 2),
        ("20 años de experiencia", 0),
        ("My boat is 22 years old", 0),
        ("gentlemen over 35 only, $45", 0),
    ],
)
def test_only_the_ages_of_people_give_tokens(text, count):
    assert len(set(mask(Ad(text=text)).ages)) == count


def test_an_ages_token_depends_on_the_key():
    ad = Ad(text="I'm 34")
    assert mask(ad).ages != Masker(Key.random()).mask(ad).ages
