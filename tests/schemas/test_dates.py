from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.schemas.dates import AmbiguousDate, Order, parse_date
from adwatch.schemas.errors import RejectedRecord

EVENING = datetime(2026, 3, 25, 18, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-25T18:30:00Z", "2026-03-25 18:30", "2026-03-25T13:30:00-05:00", "2026/03/25 18:30:00"),
        *("3/25/2026 6:30 PM", "3/25/26 18:30", "25/03/2026 18:30", "25.03.2026 18:30:00", "25-Mar-26 18:30"),
        *("March 25, 2026 6:30pm", "Wed, 25 Mar 2026 18:30:00 GMT", "2026-03-25 14:30 EDT", "25 March 2026 18:30"),
        *("Wed Mar 25 2026 20:30:00 GMT+0200 (Eastern European Time)", "2026-03-25 18:30:00 UTC", "20260325183000"),
        *(
            "2026-03-25 20:30 GMT +2",
            "March 25, 2026 1:30 PM UTC -5",
            "2026-03-25 13:30 EST-0500",
            "25/03/2026 19:30 CET+1",
        ),
        *("Wed Mar 25 2026 15:30:00 BRT-03:00", "2026-03-26 00:00:00 UTC+5:30", "Wed Mar 25 20:30:00 GMT+02:00 2026"),
        *(1774463400, 1774463400000, "1774463400", 46106.7708333333, "46106,7708333333", datetime(2026, 3, 25, 18, 30)),
    ],
)
def test_every_spelling_gives_the_same_moment(written):
    assert parse_date(written) == EVENING


@pytest.mark.parametrize("written", ["2026-03-25", "25/3/2026", 20260325, 46106, date(2026, 3, 25), "Mar 25th 2026"])
def test_a_day_alone_is_its_midnight_in_utc(written):
    assert parse_date(written) == datetime(2026, 3, 25, tzinfo=UTC)


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(AmbiguousDate, match="--date-order"):
        parse_date("03/04/2026")
    assert parse_date("03/04/2026", Order.DAY_FIRST).month == 4
    assert parse_date("03/04/2026", Order.MONTH_FIRST).month == 3
    assert parse_date("04/04/2026").month == 4


@pytest.mark.parametrize(
    "written",
    ["yesterday", "March 2026", "March 25", "18:30", "2026", "31/02/2026", "2026-03-25 18:30 XYZ", 7, True, [], 1e300],
)
def test_what_is_not_a_whole_date_is_rejected(written):
    with pytest.raises(RejectedRecord) as raised:
        parse_date(written)
    assert raised.value.cause == "bad_date"


@given(
    st.datetimes(datetime(1991, 1, 1), datetime(2068, 1, 1)),
    st.sampled_from(
        [
            *(("%d/%m/%Y %H:%M", Order.DAY_FIRST), ("%d.%m.%y %H:%M", Order.DAY_FIRST), ("%Y/%m/%d %H:%M", None)),
            *(("%m/%d/%Y %I:%M %p", Order.MONTH_FIRST), ("%b %d, %Y %H:%M", None), ("%d-%b-%Y %H:%M", None)),
        ]
    ),
)
def test_a_written_moment_reads_back(moment, style):
    assert parse_date(moment.strftime(style[0]), style[1]) == moment.replace(second=0, microsecond=0, tzinfo=UTC)


@given(st.text("0123456789-/:.,+ TZMarpe²٣", max_size=30) | st.floats() | st.integers())
def test_anything_gives_a_moment_in_utc_or_a_rejection(written):
    try:
        assert parse_date(written).tzinfo == UTC
    except RejectedRecord as rejection:
        assert rejection.cause in ("bad_date", "ambiguous_date")
