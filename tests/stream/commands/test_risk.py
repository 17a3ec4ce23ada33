import csv
import json
import random
import stat

import pytest
from sklearn.metrics import roc_auc_score

from adwatch.stream.training.labels import examples_in_store
from tests.stream.desk.bench import ad

TOPICS = ("tea scone garden book quiet walk poem river", "desk shift driver booking lobby agency rota van")


def messages(count, labelled, seed=0):
    """The class shows in the choice of words alone."""
    chance = random.Random(seed)
    for at in range(count):
        words = chance.sample(TOPICS[at % 2].split(), 3) + [f"word{chance.randrange(60)}" for _ in range(4)]
        yield {"id": f"m{at}", "text": " ".join(words)} | ({"label": at % 2} if at < labelled else {})


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_model_from_few_labels_and_own_phrases_ranks_new_ads_through_enrich(adwatch, tmp_path):
    (phrases := tmp_path / "own.toml").write_text('spa = ["hot stones"]')
    known = [message | {"text": message["text"].replace("desk", "hot stones")} for message in messages(300, 20)]
    ads = write(tmp_path / "ads.jsonl", [*known, {"text": "secret", "label": "perhaps"}])
    done = adwatch("train", "risk", ads, "--models", tmp_path / "models", "--phrases", phrases, status=3)
    assert "line 301: label must be 1, 0" in done.stderr and "secret" not in done.stderr
    assert rows(done)[0].items() >= {"labels": 20, "of_interest": 10, "unlabelled": 280}.items()

    new = write(tmp_path / "new.jsonl", [*messages(100, 0, seed=1), {"text": "hot stones"}])
    *scored, own = rows(adwatch("enrich", new, "--models", tmp_path / "models"))
    assert roc_auc_score([0, 1] * 50, [row["priority"] for row in scored]) > 0.98
    assert "Mentions a spa or massage: “hot stones”" in own["reasons"]


@pytest.mark.parametrize(("change", "cause"), [({}, "too few labels"), ({"label": 1}, "only one class")])
def test_unusable_labels_give_a_clear_error_and_no_model(adwatch, tmp_path, change, cause):
    ads = write(tmp_path / "ads.jsonl", [record | change for record in messages(40, 6)])
    assert cause in adwatch("train", "risk", ads, "--models", tmp_path / "models", status=1).stderr
    assert not (tmp_path / "models").exists()


def test_a_sheet_is_private_masked_and_safe_and_is_read_back(adwatch, tmp_path):
    hostile = [{"id": "=1+1", "text": "=HYPERLINK(A1) 617-555-0143"}, {"id": 10**15 + 7, "title": "@x", "text": "-2+3"}]
    ads, sheet = write(tmp_path / "ads.jsonl", [*messages(16, 4), *hostile]), tmp_path / "sheet.csv"
    adwatch("label", ads, "-o", sheet)
    picked = read_sheet(sheet)
    assert len(picked) == 14 and not {"m0", "m1", "m2", "m3"} & {row["id"] for row in picked}
    assert not any(cell.startswith(tuple("=+-@")) or "555" in row["text"] for row in picked for cell in row.values())
    assert stat.S_IMODE(sheet.stat().st_mode) == 0o600

    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, picked[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"label": ("no", "1")[at % 2]} for at, row in enumerate(picked))
    [card] = rows(adwatch("train", "risk", ads, sheet, "--models", tmp_path))
    assert (card["labels"], card["unlabelled"]) == (18, 0)
    assert "may hold labels" in adwatch("label", ads, "-o", sheet, status=1).stderr


def test_verdicts_are_labels_and_a_sheet_overrules_them(adwatch, bench, tmp_path):
    texts = [f"{TOPICS[at % 2].split()[0]} word{at}" for at in range(16)]
    ads = [ad(f"a{at}", phone=f"212-555-010{at % 2}" if at < 12 else None, text=text) for at, text in enumerate(texts)]
    ads[1].disguised_phone = True
    bench.link(*ads)
    bench.analyst.give_verdict(bench.number("a0"), "not_of_interest")
    bench.analyst.give_verdict(bench.number("a1"), "of_interest")
    stored = list(examples_in_store(bench.state))
    assert [example.label for example in stored] == [0, 1] * 6 + [None] * 4
    assert [example.id for example in stored if example.disguised_phone] == ["a1"]

    sheet = write(tmp_path / "sheet.jsonl", [{"text": texts[at], "label": 1} for at in (0, 15)])
    [card] = rows(adwatch("train", "risk", sheet, "--state", bench.state, "--models", tmp_path))
    assert (card["labels"], card["of_interest"], card["unlabelled"]) == (13, 8, 3)


def test_eval_gives_each_learner_on_each_space_the_indicators_and_a_plot(adwatch, tmp_path):
    records = [
        record | {"text": record["text"] + " spa" * (at % 4 == 1)} for at, record in enumerate(messages(150, 40))
    ]
    found = rows(adwatch("eval", "risk", write(tmp_path / "ads.jsonl", records), "--plot", tmp_path / "auc.png"))
    auc = {(row["learner"], row["space"]): row["auc"] for row in found if "space" in row}
    assert len(auc) == 15
    assert auc["S3VM-R", "F1"] < 0.9 < min(figure for (_, space), figure in auc.items() if space == "F2")
    assert next(row["indicator"] for row in found if "chi2" in row) == "spa"
    assert {row["labels"] for row in found if "labels" in row} == {10, 20, 36}
    assert (tmp_path / "auc.png").read_bytes().startswith(b"\x89PNG")
