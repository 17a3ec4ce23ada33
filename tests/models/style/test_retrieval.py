import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import f1_score

from adwatch.models.style.corpus import Corpus
from adwatch.models.style.evaluation import query_groups
from adwatch.models.style.retrieval import closed_set_f1, macro_f1, search_scores

# On an arc, so that the first ad's neighbours come in the order of the rows: hit, miss, hit, miss, hit.
ANGLES = np.array([0, 0.1, 0.25, 0.45, 0.7, 1.0])
ARC = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]).astype(np.float32)
VENDORS = np.array([0, 0, 1, 0, 1, 0])


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("r_precision", 2 / 3),
        ("precision_at_1", 1),
        ("precision_at_5", 3 / 5),
        ("precision_at_10", 3 / 10),
        ("recall_at_1", 1 / 3),
        ("recall_at_20", 1),
        ("map_at_3", (1 + 2 / 3) / 3),
        ("map_at_10", (1 + 2 / 3 + 3 / 5) / 3),
    ],
)
def test_measures_match_a_worked_example(measure, expected):
    assert search_scores(ARC, VENDORS, np.array([0]))[measure] == pytest.approx([expected])


def test_sparse_vectors_that_share_nothing_find_nothing():
    alone = csr_array(np.eye(6, dtype=np.float32))
    assert not search_scores(alone, VENDORS, np.arange(6))["recall_at_20"].any()
    assert closed_set_f1(alone, VENDORS, np.arange(3), np.arange(3, 6)) == 0


def test_the_closed_set_gives_each_ad_its_nearest_known_vendor():
    # Ads 1 and 4 are named rightly, and ad 3 is given to vendor 1.
    assert closed_set_f1(ARC[:5], VENDORS[:5], np.array([0, 2]), np.array([1, 3, 4])) == pytest.approx(2 / 3)


def test_macro_f1_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    truth, answers = random.integers(0, 6, 80), random.integers(-1, 8, 80)
    assert macro_f1(truth, answers) == pytest.approx(f1_score(truth, answers, labels=range(6), average="macro"))


def corpus_of(*sizes):
    return Corpus.of((f"ad {vendor} {ad}", vendor, None) for vendor, size in enumerate(sizes) for ad in range(size))


def test_seen_vendors_are_asked_about_only_by_ads_kept_out_of_training():
    unseen, seen = query_groups(corpus_of(5, 5, 2), np.arange(12) < 3)
    assert (seen.name, seen.queries.tolist(), seen.known.tolist()) == ("seen", [3, 4], [0, 1, 2])
    assert (unseen.name, unseen.queries.tolist()) == ("unseen", [5, 6, 7, 8, 9])
    assert sorted([*unseen.known, *unseen.tested]) == [5, 6, 7, 8, 9]


def test_ads_that_were_all_trained_on_are_reported_as_such():
    assert [group.name for group in query_groups(corpus_of(5, 5), np.ones(10, bool))] == ["trained on"]


def test_a_repeated_text_counts_once():
    corpus = Corpus.of([("same", "a", None), ("same", "b", None), ("other", "c", None)])
    assert (corpus.texts, corpus.vendors.tolist()) == (["same", "other"], [0, 1])
