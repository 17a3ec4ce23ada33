import os
from contextlib import suppress
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models.masking.key import Key
from adwatch.models.masking.versions import version
from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.files import read
from adwatch.stream.records import worded_dates
from adwatch.stream.records.worded_dates import read_date

NOW = datetime(2026, 3, 26, 12, 0, tzinfo=UTC)
EVENING = datetime(2026, 3, 25, 18, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        *(
            "25 de marzo de 2026 18:30",
            "25 de março de 2026 às 18:30",
            "25 mars 2026 à 18h30",
            "25. März 2026, 18:30 Uhr",
        ),
        *("Publicado el 25/03/2026 a las 18:30", "Posted: Wednesday, March 25, 2026 6:30 PM", "25 mars 2026 19:30 CET"),
        "miércoles, 25 de marzo de 2026, 6:30 PM",
    ],
)
def test_a_date_is_read_in_each_language(written):
    assert read_date(written, None, lambda: NOW) == (EVENING, False)


@pytest.mark.parametrize(
    ("written", "hours"),
    [
        *(
            (text, 2)
            for text in ("2 hours ago", "hace 2 horas", "il y a 2 heures", "há 2 horas", "vor 2 Stunden", "2 horas")
        ),
        *((text, 17.5) for text in ("yesterday at 6:30 PM", "Ayer 18:30", "Gestern, 18:30", "Mar 25 18:30")),
        *(("a day ago", 24), ("hace 3 días", 72), ("30 dic", 86.5 * 24)),
    ],
)
def test_a_relative_date_counts_from_the_given_present(written, hours):
    moment, is_estimate = read_date(written, None, lambda: NOW)
    assert ((NOW - moment).total_seconds() / 3600, is_estimate) == (hours, True)


@pytest.mark.parametrize(
    "written", ["marzo de 2026", "18:30", "2026", "31/02/2026", "ask me", "Publicado 03/04/2026", "May"]
)
def test_a_part_of_a_date_is_not_filled_in(written):
    with pytest.raises(RejectedRecord):
        read_date(written, None, lambda: NOW)


@given(st.lists(st.sampled_from(["hace", "9999", "25", "marzo", "años", "ago", "18:30", "+99", "de", "0"]), max_size=5))
def test_any_words_give_a_moment_in_utc_or_a_rejection(words):
    try:
        assert read_date(" ".join(words), None, lambda: NOW)[0].tzinfo == UTC
    except RejectedRecord as rejection:
        assert rejection.cause == "bad_date"


FORMS = [
    "25 de marzo de 2026 {}",
    "{}, 31 déc. 2025",
    "Ayer {}",
    "31 dic {}",
    "hoy {} +05:30",
    "{} hours ago",
    "lunes {}",
]


@given(st.sampled_from(FORMS), st.times(), st.sampled_from(["%H:%M", "%H:%M:%S", "%I:%M %p", "%H:%M CET"]))
def test_minutes_that_are_added_give_what_the_whole_text_does(form, time, clock):
    def reading():
        with suppress(RejectedRecord):
            return read_date(form.format(time.strftime(clock)), None, lambda: NOW)

    with patch.object(worded_dates, "_readings", worded_dates._parsed):
        whole = reading()
    assert reading() == whole


def test_a_file_of_relative_dates_gives_the_same_ads_and_a_copy_the_same_versions(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,date,scraped_at\na,2 hours ago,2026-03-25 20:30\nb,2 hours ago,\n")
    os.utime(path, (0, NOW.timestamp()))
    ads, key = list(read(path)), Key.random()
    assert [ad.posted_at for ad in ads] == [EVENING, NOW.replace(hour=10)]
    path.touch()
    assert [version(key, ad) for ad in read(path)] == [version(key, ad) for ad in ads]
