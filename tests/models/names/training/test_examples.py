import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models.names.mentions import Names
from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.training.augment import Augmenter
from adwatch.models.names.training.examples import Example, Mention, labelled_example
from adwatch.models.names.training.excerpts import EXCERPT_LENGTH, choose_excerpts, sample_texts, split_excerpts
from adwatch.models.names.training.scoring import score_advertised, score_names, truth_of
from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import RejectedRecord


def marked(example):
    return [example.text[start:end] for start, end, _ in example.mentions]


def test_labels_follow_their_names_through_masking():
    ad = Ad(title="Ava", text="Call 212-555-0142 for Mia, or write to zoe@example.com")
    spans = [("title", 0, 3), ("text", 22, 25), ("text", 39, 42)]
    example = labelled_example(ad, {"mentions": [{"field": f, "start": a, "end": b} for f, a, b in spans]})
    assert "555" not in example.text
    assert marked(example) == ["Ava", "Mia"]


@pytest.mark.parametrize("labels", [{}, {"names": "Mia"}, {"names": [[0, 99]]}, {"names": [[2, 1]]}, {"mentions": [1]}])
def test_bad_labels_reject_the_record(labels):
    with pytest.raises(RejectedRecord):
        labelled_example(Ad(title="", text="Mia here"), labels)


def test_variations_keep_their_labels_on_the_names():
    example = Example("12 Mia 34 Ava Stone 56 [PHONE]", (Mention(3, 6, True), Mention(10, 19, False)))
    augmenter = Augmenter([example])
    varied = [augmenter.vary(example, random.Random(seed)) for seed in range(200)]
    assert len({text for text, *_ in varied}) > 100
    assert any(len(mentions) > 2 for _, mentions, *_ in varied)
    for text, mentions, *_ in varied:
        for start, end, advertised in reversed(mentions):
            text = text[:start] + "FT"[advertised] + text[end:]
        assert re.fullmatch(
            r"12T((and|or|n|y|e|et|und)?T)*34F56PHONE", "".join(filter(str.isalnum, text)), re.IGNORECASE
        )


@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "x" * 200]), max_size=200).map("".join))
def test_excerpts_are_short_and_lose_nothing(text):
    excerpts = split_excerpts(text)
    assert all(0 < len(excerpt) <= EXCERPT_LENGTH for excerpt in excerpts)
    assert "".join("".join(excerpts).split()) == "".join(text.split())


def test_the_excerpts_with_names_are_chosen_first():
    texts = [f"Quiet room number {at} with a view." for at in range(200)] + ["Hi, my name is Jessica."]
    chosen = choose_excerpts(texts, 4, NameTagger.load())
    assert len(chosen) == 4
    assert texts[-1] in chosen


def test_a_sample_covers_the_whole_feed():
    sample = list(map(int, sample_texts(map(str, range(10_000)), most=200)))
    assert len(sample) == 200
    assert 4000 < sum(sample) / 200 < 6000


def test_scores_count_lower_cased_words():
    truth = truth_of(Ad(title="", text="Ava Stone and MIA"), {"names": [[0, 9], [14, 17]]})
    found = [Names(["ava", "Mia", "and", "Zoe"], [])]
    assert score_names(found, [truth]) == pytest.approx((2 / 4, 2 / 3, 4 / 7))
    assert score_advertised(found, [truth]) is None


def test_a_feed_that_lists_only_the_advertised_scores_only_those():
    truth = truth_of(Ad(title="", text="K4YLEE, ask Tom"), {"names": [{"surface": "K4YLEE"}]})
    found = [Names(["K4YLEE", "Tom"], ["kaylee"])]
    assert score_advertised(found, [truth]) == (1, 1, 1)
    assert score_names(found, [truth]) is None
