"""When linking stops to review what it has done. It goes by the count of ads, so that batch sizes decide nothing."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

# A young store learns the most from each ad, so its reviews come sooner: each time it has grown by a quarter.
REVIEW_ADS = 256
# A text's links are judged again at the next review, and then once this many later texts have come.
LATER_TEXTS = (0, 512, 4096)
# No lead turns on a link between ads that name nobody or surely one person. It is reviewed once, and in a store past
# its youth only if it may rest on a site's wording: on listings, reviewing the others improved no score.
LATER_TEXTS_OF_NOBODY = (512,)
# Up to this many texts, every link is judged again at each review.
YOUNG_TEXTS = 512


def _early_reviews() -> Iterator[int]:
    ads = 1
    while ads < 4 * REVIEW_ADS:
        yield ads
        ads += max(ads // 4, 1)


_EARLY_REVIEWS = list(_early_reviews())


def next_review(ads: int) -> int:
    """The count of ads at the first review after this many."""
    if ads < _EARLY_REVIEWS[-1]:
        return _EARLY_REVIEWS[bisect_right(_EARLY_REVIEWS, ads)]
    return ads - ads % REVIEW_ADS + REVIEW_ADS


def due_texts(before: int, last: int, lags: Sequence[int] = LATER_TEXTS) -> list[int]:
    """The texts to judge again, at a review that has brought the count of texts from `before` to `last`."""
    if before < last <= YOUNG_TEXTS:
        return list(range(1, last + 1))
    return [text for lag in lags for text in range(max(before - lag, 0) + 1, last - lag + 1)]
