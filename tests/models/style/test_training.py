import numpy as np
import pytest

from adwatch.models.folders import SHIPPED
from adwatch.models.style.corpus import Corpus
from adwatch.models.style.fast import FastModel
from adwatch.models.style.grams import LOYALTIES, read_grams
from adwatch.models.style.retrieval import search_scores
from adwatch.models.style.training.fast import train_fast
from adwatch.models.style.training.scale import match_scale
from adwatch.models.style.training.trainer import split
from adwatch.models.style.training.usage import count_usage, recall_usage, tabulate
from adwatch.models.words import Words


def signed_corpus(seed, vendors=30, ads=5):
    """Only a text's first word tells its vendor, and each seed has other vendors. Strangers use that word elsewhere."""
    random = np.random.default_rng(seed)
    words = ["".join(letters) for letters in np.random.default_rng(99).choice(list("abcdefghijklmnop"), (200, 6))]
    return Corpus.of(
        (f"{words[seed * vendors + vendor]} {' '.join(random.choice(words, 20))}", vendor, None)
        for vendor in range(vendors)
        for _ in range(ads)
    )


def test_training_learns_what_tells_vendors_apart_and_it_holds_for_new_vendors():
    known, new = signed_corpus(0), signed_corpus(1)

    def r_precision(steps):
        vectors = new.embedded(train_fast(known, steps=steps).embed)
        return search_scores(vectors, new.vendors, np.arange(len(new)))["r_precision"].mean()

    assert r_precision(1) < 0.5
    assert r_precision(40) > 0.9


def test_a_teacher_changes_the_summary_and_training_is_repeatable():
    corpus = signed_corpus(0)
    teacher = np.eye(30, dtype=np.float32)[corpus.vendors]
    first, again, taught = (train_fast(corpus, teacher=given, steps=4) for given in (None, None, teacher))
    assert (corpus.embedded(first.embed) == corpus.embedded(again.embed)).all()
    assert (first.rows != taught.rows).any()


def test_rarity_counts_vendors_and_not_ads():
    texts = [f"reposted {number}" for number in range(20)] + ["once"] + ["everyone"] * 20
    levels, _ = tabulate([count_usage(read_grams(Words(texts)), np.array([0] * 20 + list(range(1, 22))))])
    words = read_grams(Words(["unmet reposted once everyone"])).buckets[0]
    unmet, reposted, once, everyone = levels[words] // LOYALTIES
    assert 0 == unmet < reposted == once < everyone


@pytest.mark.parametrize("hold_out", [True, False])
def test_the_split_puts_each_ad_in_one_share_whatever_the_order(hold_out):
    corpus = signed_corpus(0, vendors=24, ads=20)
    parts = split(corpus, hold_out)
    assert (np.sum(parts, axis=0) == 1).all()
    per_vendor = {tuple(counts) for counts in np.transpose([np.bincount(corpus.vendors, part) for part in parts])}
    assert per_vendor == ({(15, 1, 4), (0, 20, 0), (0, 0, 20)} if hold_out else {(19, 1, 0), (0, 20, 0)})
    backwards = split(corpus.subset(np.arange(len(corpus))[::-1]), hold_out)
    assert (backwards.training[::-1] == parts.training).all()


def test_the_scale_undoes_a_crowded_encoders_high_cosines():
    spread = np.random.default_rng(0).standard_normal((300, 32))
    spread /= np.linalg.norm(spread, axis=1, keepdims=True)
    crowded = np.column_stack([0.6 * spread, np.full(300, 0.8)])
    own, theirs = np.transpose(match_scale(crowded, spread, np.arange(300), np.arange(100)))
    assert (np.diff(own) > 0).all()
    assert np.interp(0.64 + 0.36 * np.array([0, 0.2, 0.45, 1]), own, theirs) == pytest.approx(
        [0, 0.2, 0.45, 1], abs=0.01
    )


def test_going_on_from_a_model_keeps_what_it_knew():
    learned, new = train_fast(signed_corpus(0), steps=40), signed_corpus(1)
    vectors = new.embedded(train_fast(signed_corpus(2), learned, steps=1).embed)
    assert search_scores(vectors, new.vendors, np.arange(len(new)))["r_precision"].mean() > 0.9


def test_a_models_levels_can_be_recalled_as_counts():
    shipped = FastModel.load(SHIPPED / "style")
    levels, _ = tabulate([recall_usage(shipped)])
    assert (levels == shipped.levels[shipped.entries]).all()
