from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.stream.kafka.rejections import STRAYS, Rejections


def judge(rejections, pattern):
    """In `pattern`, x is a bad message and a dot a good one."""
    records = [SimpleNamespace(topic="ads.raw", partition=0, offset=n, value=b"{") for n in range(len(pattern))]
    rejected = {n: RejectedRecord("bad_json", "not valid JSON") for n, mark in enumerate(pattern) if mark == "x"}
    return rejections.judge(records, rejected)


def test_a_feed_that_is_mostly_good_goes_on_for_ever():
    rejections = Rejections(50)
    for _ in range(100):
        assert [letter.offset for letter in judge(rejections, "x.x..")] == [0, 2]
        assert rejections.may_commit


def test_a_broken_feed_that_trickles_in_is_never_committed():
    rejections = Rejections(50)
    for _ in range(49):
        judge(rejections, "x")
        assert not rejections.may_commit
    with pytest.raises(AdwatchError, match=r"ads.raw\[0\] offset 0: not valid JSON"):
        judge(rejections, "x")


def test_a_long_good_past_does_not_hide_a_feed_that_breaks():
    rejections = Rejections(50)
    judge(rejections, "." * 10_000 + "x" * STRAYS)
    assert rejections.may_commit
    with pytest.raises(AdwatchError):
        judge(rejections, "x" * 50)


def test_good_ads_after_a_burst_let_it_be_committed():
    rejections = Rejections(50)
    judge(rejections, "x" * 30)
    judge(rejections, "." * 30)
    assert rejections.may_commit


@given(st.lists(st.text("x.", max_size=200), max_size=5))
def test_with_no_limit_every_bad_message_is_a_dead_letter_and_committed(batches):
    rejections = Rejections(None)
    for batch in batches:
        assert len(judge(rejections, batch)) == batch.count("x")
        assert rejections.may_commit
