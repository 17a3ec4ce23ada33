import json
import random

import numpy as np
import pytest
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from typer.testing import CliRunner

from adwatch.models.style.encoder import comparable, load_encoder
from adwatch.models.words import Words
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.commands import style  # noqa: F401
from adwatch.stream.commands.groups import app

VENDORS, ADS = 24, 6
WORDS = [
    first + second + third for first in "bdfgklmnprst" for second in ("a", "ee", "oo", "u") for third in "bdgklmnpx"
]


def ads_with():
    """Each vendor has a phone and a few words of its own."""
    draw = random.Random(0)
    for ad in range(ADS):
        for vendor in range(VENDORS):
            words = draw.sample(WORDS[4 * vendor : 4 * vendor + 4], 3) + draw.sample(WORDS[4 * VENDORS :], 9)
            text = f"{' '.join(words)} {'🌙' * (ad == 2)}"
            yield {"id": f"{vendor}-{ad}", "text": text, "host": f"h{vendor}", "phone": f"212-555-01{vendor:02}"}


def write(path, ads):
    path.write_text("".join(json.dumps(ad) + "\n" for ad in ads))
    return path


def run(*arguments, status=0):
    """In this process, since importing torch takes seconds."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.stderr
    return done


def rows_of(done):
    return {(row["task"], row.get("vendors"), row["system"]): row for row in map(json.loads, done.stdout.splitlines())}


def card_of(folder):
    return json.loads((folder / "style" / "model.json").read_text())


@pytest.fixture
def feed(tmp_path):
    return write(tmp_path / "ads.jsonl", ads_with())


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    vocabulary = {piece: number for number, piece in enumerate(["[PAD]", "[UNK]", "[CLS]", *WORDS])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 2)])
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]")
    wrapped.save_pretrained(folder)
    transformers.set_seed(0)
    sizes = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=32, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def test_a_model_trained_on_a_label_is_served_and_measured_on_seen_and_unseen_vendors(feed, tmp_path, tiny_bert):
    trained = rows_of(run("train", "style", feed, "--label", "host", "--models", tmp_path / "own"))
    assert trained["search", "seen", "fast encoder"]["r_precision"] > 0.7
    assert [path.name for path in (tmp_path / "own").iterdir()] == ["style"]
    assert load_encoder(tmp_path / "own").fingerprint != load_encoder(None).fingerprint

    options = "--label", "host", "--models", tmp_path / "own", "--sentence-model", tiny_bert
    rows = rows_of(run("eval", "links", feed, *options))
    seen, unseen = rows["search", "seen", "adwatch"], rows["search", "unseen", "adwatch"]
    assert (seen["vendor_count"], seen["queries"], unseen["vendor_count"], unseen["queries"]) == (20, 20, 4, 24)
    assert seen["r_precision"] == trained["search", "seen", "fast encoder"]["r_precision"]
    assert rows["search", "unseen", "contacts alone"]["macro_f1"] == 1
    assert rows["clusters", None, "adwatch"]["b3_recall"] == 1
    assert ("search", "unseen", tiny_bert.name) in rows
    assert sum("TF-IDF" in system for _, _, system in rows) == 3


@pytest.mark.parametrize("from_store", [False, True])
def test_contacts_give_the_vendors_and_a_hub_joins_none(adwatch, tmp_path, from_store):
    # An emoji of its own between words makes each vendor read as another hand.
    ads = [ad | {"text": ad["text"].replace(" ", chr(0x1F340 + int(ad["host"][1:])))} for ad in ads_with()]
    source = [write(tmp_path / "ads.jsonl", [ad | {"email": "listings@example.com"} for ad in ads])]
    if from_store:
        adwatch("scan", *source, "--state", tmp_path / "state")
        source = ["--state", tmp_path / "state"]
    done = run("train", "style", *source, "--models", tmp_path, "--no-hold-out")
    # Two vendors are kept for validation.
    assert card_of(tmp_path)["training"]["vendors"] == VENDORS - 2
    assert "555" not in done.output


def test_the_transformer_is_served_without_torch(feed, tmp_path, tiny_bert, adwatch):
    options = "--serve", "transformer", "--base-model", tiny_bert, "--epochs", 80
    rows = rows_of(run("train", "style", feed, "--label", "host", "--models", tmp_path, *options))
    assert rows["classify", "seen", "transformer's head"]["macro_f1"] > 0.5

    encoder, texts = load_encoder(tmp_path), ["bab 🌙", "bab 🌵", "", "deek " * 500]
    vectors = encoder.embed(Words(texts))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert (vectors[0] == encoder.embed(Words(texts[:1]))).all()
    assert (vectors[0] != vectors[1]).any(), "an emoji of the training ads has a piece of its own"
    assert (np.diff(comparable(np.linspace(-1, 1, 50), encoder.scale)) >= 0).all()

    done = adwatch("scan", feed, "--models", tmp_path, env={"PYTHONPROFILEIMPORTTIME": 1})
    assert " tokenizers\n" in done.stderr
    assert " torch\n" not in done.stderr


def test_a_teacher_is_tried_and_the_outcome_is_told(feed, tmp_path, tiny_bert):
    (tmp_path / "style").mkdir()
    for name in ("transformer.onnx", "notes.txt"):
        (tmp_path / "style" / name).touch()
    options = "--teacher", "--base-model", tiny_bert, "--epochs", 1
    done = run("train", "style", feed, "--label", "host", "--models", tmp_path, *options)
    card = card_of(tmp_path)
    assert card["kind"] == "fast"
    assert {path.name for path in (tmp_path / "style").iterdir()} == {
        "model.json",
        "notes.txt",
        "trained.npy",
        "weights.npz",
    }
    assert f"is trained {'with' if card['training']['teacher_helped'] else 'without'} it" in done.stderr


@pytest.mark.parametrize(
    ("command", "ads", "cause"),
    [
        ("train style --label host", list(ads_with())[: VENDORS + 3], "at least 10 vendors with 2 .* have 3"),
        ("train style --label host --teacher", list(ads_with())[: 4 * VENDORS], "with 5 .* have 0"),
        ("train style --label owner", list(ads_with()), "no ad has the field owner"),
        ("train style", [{"text": "one"}, {"text": "two"}], "no two ads share a contact"),
        ("eval links --label host", list(ads_with())[:VENDORS], "no vendor has 5 different texts"),
        ("eval links", list(ads_with()), "no ad has the field vendor"),
    ],
)
def test_too_little_to_go_on_is_a_clear_error(tmp_path, command, ads, cause):
    with pytest.raises(AdwatchError, match=cause):
        run(*command.split(), write(tmp_path / "ads.jsonl", ads), "--models", tmp_path)
    assert not (tmp_path / "style").exists()


@pytest.mark.parametrize("arguments", [[], ["ads.jsonl", "--state", "state"], ["--state", "state", "--label", "host"]])
def test_training_takes_one_source_of_ads(tmp_path, arguments):
    run("train", "style", "--models", tmp_path, *arguments, status=2)


def test_a_label_that_is_a_list_is_rejected_and_the_rest_go_on(tmp_path):
    feed = write(tmp_path / "ads.jsonl", [{"text": "odd", "host": ["a"]}, *ads_with()])
    done = run("eval", "links", feed, "--label", "host", "--sentence-model", "none", "--no-clusters", status=3)
    assert "line 1: the field host must be" in done.stderr
    assert rows_of(done)["search", "unseen", "adwatch"]["queries"] == VENDORS * ADS
