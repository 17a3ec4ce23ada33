import numpy as np
import pytest
from scipy.sparse import csr_array

from adwatch.stream.training.cluster_scores import b_cubed, cluster_rows


def test_b_cubed_matches_a_worked_example():
    precision, recall = b_cubed(clusters=[1, 1, 1, 2, 3], vendors="aabac")
    assert precision == pytest.approx((2 / 3 + 2 / 3 + 1 / 3 + 1 + 1) / 5)
    assert recall == pytest.approx((2 / 3 + 2 / 3 + 1 / 3) / 3)


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_a_baseline_gets_its_best_threshold(ad, form):
    ads = [ad(phone="p"), ad(phone="p"), ad(), ad()]
    angles = np.array([0, 0.3, 1.2, 1.7])
    rows = cluster_rows(ads, "aabb", None, {"angles": form(np.c_[np.cos(angles), np.sin(angles)])})
    assert [(row["system"], row["b3_precision"], row["b3_recall"]) for row in rows] == [
        ("adwatch", 1, 0.75),
        ("contacts alone", 1, 0.75),
        ("angles", 1, 1),
    ]
