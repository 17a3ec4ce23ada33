import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models.folders import SHIPPED
from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.training.examples import CORPUS, HELD_OUT, corpus_examples
from adwatch.models.names.training.scoring import Truth, score_advertised
from adwatch.models.words import Words
from adwatch.schemas.errors import AdwatchError


@pytest.fixture(scope="module")
def tagger():
    return NameTagger.load()


@pytest.fixture(scope="module")
def held_out():
    return corpus_examples(CORPUS / f"{name}.jsonl" for name in HELD_OUT)


@pytest.mark.parametrize(
    ("text", "advertised"),
    [
        ("Hi, it's Mia. Text [PHONE]", ["mia"]),
        ("hey its destiny, in town till friday [PHONE]", ["destiny"]),
        ("💋 𝐁𝐞𝐥𝐥𝐚 💋 new in town, call [PHONE]", ["bella"]),
        ("My name is J a d e, available tonight", ["jade"]),
        ("K4YLEE is back! Text [PHONE]", ["kaylee"]),
        ("Mia and Mila are available tonight, call [PHONE]", ["mia", "mila"]),
        ("I'm Honey, visiting Savannah this week. [PHONE]", ["honey"]),
        ("I'm Nora. People say I look like Taylor Swift. [PHONE]", ["nora"]),
        ("Relaxing massage on Madison Street, open late. [PHONE]", []),
        ("Sunny two-bedroom flat near the Isabella Stewart Gardner Museum, with a full kitchen.", []),
    ],
)
def test_finds_who_is_advertised(tagger, text, advertised):
    assert tagger.find(Words([text]))[0].advertised == advertised


def test_keeps_its_accuracy_on_ads_that_it_was_not_trained_on(tagger, held_out):
    truths = [Truth(text, None, [text[a:b] for a, b, offered in marks if offered]) for text, marks in held_out]
    score = score_advertised(tagger.find(Words([truth.text for truth in truths])), truths)
    assert score.precision > 0.92
    assert score.f1 > 0.9


def test_no_result_depends_on_the_batch(tagger, held_out):
    texts = [example.text for example in held_out]
    assert tagger.find(Words(texts)) == [tagger.find(Words([text]))[0] for text in texts]


@given(st.lists(st.lists(st.sampled_from(["I'm ", "Mia", " and ", "J o y", "\n"]) | st.text(max_size=5)).map("".join)))
def test_every_mention_is_in_its_own_text(tagger, texts):
    for text, names in zip(texts, tagger.find(Words(texts)), strict=True):
        assert all(mention in text for mention in names.mentions)
        assert len(set(names.advertised)) == len(names.advertised) <= len(names.mentions)


@pytest.mark.parametrize("file", ["model.json", "lexicon.npz", "network.onnx"])
def test_a_damaged_model_is_a_clear_error(tmp_path, file):
    path = shutil.copytree(SHIPPED / "names", tmp_path / "names") / file
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(AdwatchError, match="damaged"):
        NameTagger.load(tmp_path)


def test_a_model_of_another_format_is_refused(tmp_path):
    path = shutil.copytree(SHIPPED / "names", tmp_path / "names") / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 0}))
    with pytest.raises(AdwatchError, match="another version"):
        NameTagger.load(tmp_path)
