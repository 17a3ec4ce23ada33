import numpy as np
from scipy import sparse

from adwatch.models.risk.active import pick


def topics(*numbers):
    return sparse.csr_array(np.eye(5)[list(numbers)])


def test_the_most_uncertain_come_first():
    assert pick(np.array([0.99, 0.3, 0.5, 0.05]), topics(0, 1, 2, 3), 0, 3) == [2, 1, 3]


def test_a_twin_of_a_picked_ad_comes_last():
    assert pick(np.array([0.5, 0.49, 0.1]), topics(0, 0, 1), 0, 3) == [0, 2, 1]


def test_labelled_ads_are_never_picked_and_their_twins_come_last():
    assert pick(np.array([0.5, 0.5, 0.1]), topics(0, 0, 1), 1, 9) == [2, 1]


def test_an_ad_that_speaks_for_others_comes_before_an_oddity():
    assert pick(np.array([0.5, 0.4, 0.3]), topics(0, 1, 1), 0, 1) == [1]
