"""Gathers what a cluster's page and its report both show."""

from collections.abc import Collection, Sequence
from typing import Any

from adwatch.stream.desk.case import Case, time_of
from adwatch.stream.review.picture import draw_picture
from adwatch.stream.review.timeline import draw_timeline
from adwatch.stream.review.travels import draw_travels
from adwatch.stream.store.ads import Post


def ads_in_order(case: Case, person: int | None = None, found: Collection[int] = ()) -> list[Post]:
    """Each ad that a search `found`, or else a watch, then each other text by its first ad. Of both, those that
    state an age under 18 come first, and then the latest by date."""
    found, matches, others = found or case.watched, [], []
    for text, copies in case.copies.items():
        if person is None or person in case.offered[text]:
            own = [[post] for post in copies if post.number in found] if found else []
            matches += own
            others += [copies] * (not own)
    return [copies[0] for listed in (matches, others) for copies in sorted(listed, key=_rank, reverse=True)]


def _rank(copies: Sequence[Post]) -> tuple[bool, float, int]:
    return any(post.under_18 for post in copies), max(map(time_of, copies)), copies[-1].number


def parts_of(case: Case, listed: Sequence[Post], pairs: int) -> dict[str, Any]:
    read = {ad.number: ad for ad in case.read(listed)}
    timeline = draw_timeline(case)
    return {
        "case": case,
        "cluster": case.cluster,
        "focus": case.focus,
        "ads": [read[post.number] for post in listed],
        "pairs": case.pairs(pairs),
        "picture": draw_picture(case),
        "texts": case.store.texts.get(ad.text for ad in (*read.values(), case.focus) if ad),
        "timeline": timeline,
        "travels": draw_travels(case, timeline.rows),
    }
