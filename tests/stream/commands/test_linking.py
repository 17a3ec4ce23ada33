import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from adwatch.models.folders import SHIPPED
from adwatch.models.style.encoder import write_card
from adwatch.models.style.fast import DIMENSIONS, FastModel
from adwatch.models.style.training.fast import train_fast
from adwatch.stream.commands.linking import train_links
from adwatch.stream.commands.pipeline import DEMO_FEED
from adwatch.stream.desk.decisions import Analyst
from adwatch.stream.monitor import Monitor

CORPUS = Path(__file__).parents[3] / "models" / "corpus"
DEMO = DEMO_FEED.read_text().splitlines(keepends=True)


@pytest.fixture
def other_models(tmp_path):
    """A style model whose vectors mean nothing to the shipped one, though its cosines are the same."""
    folder = shutil.copytree(SHIPPED / "style", tmp_path / "models" / "style")
    model = FastModel.load(folder)
    model.scales = model.scales * np.random.default_rng(0).choice(np.float32([-1, 1]), DIMENSIONS)
    model.save(folder)
    write_card(folder, "fast", DIMENSIONS)
    return folder.parent


def test_reindex_moves_a_store_to_a_new_model_with_its_clusters_and_verdicts(adwatch, other_models, tmp_path):
    state = ("--state", tmp_path / "state")
    adwatch("scan", "-", *state, stdin="".join(DEMO[:12]))
    with Monitor(state[1]) as monitor:
        Analyst("ana", monitor.store, monitor.audit).same_person(1, "noor", "talia")
    before = adwatch("clusters", *state).stdout
    assert "adwatch reindex" in adwatch("scan", DEMO_FEED, *state, "--models", other_models, status=1).stderr

    adwatch("reindex", *state, "--models", other_models)
    assert adwatch("clusters", *state).stdout == before
    adwatch("scan", DEMO_FEED, *state, "--models", other_models)
    clusters = map(json.loads, adwatch("clusters", *state).stdout.splitlines())
    people = sorted(sorted(cluster["names"]) for cluster in clusters if cluster["level"])
    assert people == [["bree", "jo"], ["marisol", "paloma", "yesenia"], ["noor", "renata"]]


def test_a_link_model_of_ones_own_is_trained_and_served(adwatch, tmp_path, monkeypatch):
    monkeypatch.setattr("adwatch.stream.training.links.train_fast", partial(train_fast, steps=3))
    monkeypatch.setattr("adwatch.stream.training.streams.SMALL_STORES", (4, 4, 4, 60))
    monkeypatch.setattr("adwatch.models.links.training.STEPS", 300)
    assert "3 files or more" in adwatch("train", "links", DEMO_FEED, "--models", tmp_path, status=1).stderr
    train_links([CORPUS / f"feed-{number}.jsonl" for number in (1, 2, 3)], tmp_path)
    own, shipped = (adwatch("scan", CORPUS / "feed-8.jsonl", *models).stdout for models in (("--models", tmp_path), ()))
    assert own != shipped
    kinds = {link["kind"] for alert in map(json.loads, own.splitlines()) for link in alert["links"]}
    assert {"template", "style"} <= kinds


def test_eval_leads_counts_groups_and_false_leads_beside_contacts_alone(adwatch, tmp_path):
    posters = [("group", 3, "0141")] * 3 + [(f"stranger {number}", 1, "0142") for number in range(3)]
    posters += [("unlinked", 3, f"015{number}") for number in range(3)]
    names = ["Mia", "Carla", "Yesenia", "Paloma", "Marisol", "Renata", "Talia", "Noor", "Bree"]
    rows = (
        {"text": f"{name} here, incall downtown 775-555-{phone}", "vendor": vendor, "people": people}
        for name, (vendor, people, phone) in zip(names, posters, strict=True)
    )
    (feed := tmp_path / "feed.jsonl").write_text("\n".join(map(json.dumps, rows)))
    scores = list(map(json.loads, adwatch("eval", "leads", feed).stdout.splitlines()))
    assert [(one["groups"], one["groups_found"], one["leads"], one["false_leads"]) for one in scores] == [
        (2, 1, 2, 1)
    ] * 2
    assert scores[0]["true_share"] == 0.5
