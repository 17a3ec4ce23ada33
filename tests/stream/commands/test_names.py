import json
import string

import pytest

from adwatch.models.names.training.examples import CORPUS

ADS = CORPUS / "feed-4.jsonl"


def rows(done):
    return {row["system"]: row for row in map(json.loads, done.stdout.splitlines())}


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """An untrained tagger that reads letter by letter."""
    from transformers import BertConfig, BertForTokenClassification, BertTokenizerFast

    folder = tmp_path_factory.mktemp("tiny")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase]
    pieces += [f"##{letter}" for letter in string.ascii_lowercase]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(pieces), id2label=dict(enumerate(["O", "B-PER", "I-PER"])), **sizes)
    BertForTokenClassification(config).save_pretrained(folder)
    return folder


def test_a_model_adapted_to_a_store_is_served_and_measured_beside_its_teachers(adwatch, tiny, tmp_path):
    state, models = tmp_path / "state", tmp_path / "models"
    adwatch("scan", ADS, "--state", state)
    small = ("--base", tiny, "--tagger", tiny, "--teacher-words", 300, "--excerpts", 30, "--steps", 3)
    done = adwatch("train", "names", "--state", state, "--models", models, *small)
    assert "Labelling with" in done.stderr
    assert "Training the student" in done.stderr

    enriched = adwatch("enrich", "-", "--models", models, stdin='{"text": "Hi, I am Mia. Text 212-555-0142"}')
    assert json.loads(enriched.stdout)["advertised"] == ["mia"]

    measured = rows(adwatch("eval", "names", ADS, "--models", models, "--baseline", tiny))
    systems = {
        f"{tiny} on ads",
        str(tiny),
        "context rules",
        "gazetteer",
        "majority vote",
        "HMM without antirules",
        "HMM",
    }
    assert systems < set(measured)
    assert measured["student"]["advertised_f1"] > 0.85 > measured[str(tiny)]["f1"]
    assert all(row["ads_per_cpu_second"] > 0 for row in measured.values())


def test_a_record_with_bad_labels_is_reported_and_the_rest_are_scored(adwatch):
    records = '{"text": "My name is Jessica", "names": [[11, 18]]}\n{"text": "Mia", "names": [[0, 9]]}'
    done = adwatch("eval", "names", "-", "--student-only", stdin=records, status=3)
    assert "line 2" in done.stderr
    assert rows(done)["student"]["f1"] == 1


def test_eval_needs_labels(adwatch):
    assert "no text has a labelled name" in adwatch("eval", "names", "-", stdin='{"text": "Hi"}', status=1).stderr


def test_train_needs_text(adwatch, tmp_path):
    adwatch("train", "names", "--models", tmp_path, status=2)
    assert "no text" in adwatch("train", "names", "-", "--models", tmp_path, stdin="", status=1).stderr


def test_eval_takes_the_order_of_dates_like_any_command_that_reads_ads(adwatch):
    ad = json.dumps({"text": "Hi, I am Mia.", "names": [[9, 12]], "date": "03/04/2026"})
    done = adwatch("eval", "names", "-", "--student-only", "--date-order", "day-first", stdin=ad)
    assert rows(done)["student"]["recall"] == 1


def test_training_takes_no_store_from_the_environment(adwatch, tmp_path):
    done = adwatch("train", "names", "--models", tmp_path, env={"ADWATCH_STATE": tmp_path}, status=2)
    assert "give files of ads" in done.stderr
