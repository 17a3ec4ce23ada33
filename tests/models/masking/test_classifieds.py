"""Habits of writing in ordinary classifieds, and of the programs that save them."""

import pytest

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.schemas.ad import Ad

mask = Masker(Key.random()).mask


def linking(ad):
    return [found for found in mask(ad).identifiers if not found.public]


@pytest.mark.parametrize("country", ["US", "ES"])
@pytest.mark.parametrize(
    ("before", "number", "after"),
    [
        ("Mesa de pino $$ ", "612 555 014", " $$"),
        ("Mesa de pino, 40 € ", "612 555 014", ""),
        ("Mesa de pino ", "612. 55. 50. 14", " Paco"),
        ("Mesa de pino ", "680 555 415", ""),
        ("Mesa a buen precio ", "612555010", ""),
        ("Mesa de pino ", "612Â\xa0555Â\xa0014", ""),
        ("Mesa de pino ", r"612\xe2\x80\x93555\xe2\x80\x93014", ""),
    ],
)
def test_a_number_gets_its_token_whatever_the_site_or_the_scraper_did_to_it(before, number, after, country):
    masked = mask(Ad(text=before + number + after, country=country))
    plain = "612555014" if "\\" in number else "".join(filter(str.isdigit, number))
    assert masked.text == f"{before}[PHONE]{after}"
    assert masked.identifiers == mask(Ad(text=f"tel {plain}", country=country)).identifiers


@pytest.mark.parametrize("text", ["Guitar with case 3125550143", "Nevera con factura. 55550147"])
def test_digits_after_a_word_that_may_be_a_label_are_masked_and_link_nothing(text):
    masked = mask(Ad(text=text))
    assert masked.text == text.rpartition(" ")[0] + " [PHONE]"
    assert masked.identifiers == []


@pytest.mark.parametrize("country", ["US", "ES"])
@pytest.mark.parametrize(
    "text",
    [
        "Headlights for 07 08 09 10 11 Civic",
        "Faros de Peugeot 206 207 307 308",
        "Memorias ddr3 1333 1600 1866",
        "Dos ruedas 205 55 16 91V",
        "Records 4k @60fps",
        "Vendo tele 43lm6300",
        "More on facebook.com/marketplace",
    ],
)
def test_what_strangers_write_alike_links_nothing(text, country):
    assert linking(Ad(text=text, country=country)) == []


@pytest.mark.parametrize("domain", ["example.org", "example.co.uk"])
def test_a_link_to_another_host_of_the_ads_own_site_links_nothing(domain):
    url, other = f"https://reno.{domain}/ad/1.html", domain.replace("example", "elsewhere")
    assert linking(Ad(text=f"Read https://www.{domain}/about/scams", url=url)) == []
    assert len(linking(Ad(text=f"Read https://www.{other}/about/scams", url=url))) == 1


def test_an_ampersand_in_a_mailbox_is_no_at_sign():
    assert mask(Ad(text="Mail tom&jo.rentals@example.org")).text == "Mail [EMAIL]"
