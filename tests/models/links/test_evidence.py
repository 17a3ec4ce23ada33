from functools import partial

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models.links.evidence import explain as explain_in
from adwatch.models.links.evidence import shared_passages
from adwatch.models.links.grams import FAMILIES, read_grams, runs
from adwatch.models.links.judge import load_judge

explain = partial(explain_in, language=load_judge().language)
texts = st.lists(st.sampled_from(["the", "Quiet", "suite", "🌹", "!", "\n", "  ", "é", "7"]), max_size=40).map(" ".join)


def test_a_shared_passage_is_found_in_both_texts_whatever_its_case():
    one, other = (
        "Hi! A clean quiet suite with private parking, by the lake",
        "CLEAN QUIET SUITE WITH PRIVATE PARKING. Yes",
    )
    [(start, end)], [(other_start, other_end)] = shared_passages(one, other)
    assert one[start:end] == "clean quiet suite with private parking" == other[other_start:other_end].lower()


def test_a_style_link_names_wording_and_habits():
    evidence = explain("heyy luvs 🍒🍒 im back 🍒 no rushh ever ok", "heyy luvs 🍒🍒 new spot downtown 🍒 no rushh")
    assert evidence[0].startswith("wording:") and "heyy luvs" in evidence[0] and "no rushh" in evidence[0]
    assert "many emoji" in evidence[1]


def test_punctuation_and_masks_alone_are_no_evidence():
    assert explain("Noor is [AGE] and reads a lot. Call [PHONE]", "Gus rows most days at [AGE]. Text [PHONE]") == ()


@given(texts, texts)
def test_passages_lie_within_their_texts(one, other):
    for text, spans in zip((one, other), shared_passages(one, other), strict=True):
        assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(explain(one, other))


@given(st.lists(texts, min_size=1, max_size=5))
def test_a_texts_n_grams_do_not_depend_on_its_batch(batch):
    for family in FAMILIES:
        alone = [read_grams([text])[family] for text in batch]
        assert read_grams(batch)[family].tolist() == np.concatenate(alone).tolist()


@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=30))
def test_runs_cover_the_mask_and_never_cross_texts(cells):
    mask, owners = np.array([cell[0] for cell in cells], bool), np.cumsum([cell[1] for cell in cells])
    spans = list(zip(*runs(mask, owners), strict=True))
    assert [at for start, end in spans for at in range(start, end)] == np.flatnonzero(mask).tolist()
    assert all(owners[start] == owners[end - 1] for start, end in spans)
