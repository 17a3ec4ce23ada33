"""A store under models other than the shipped ones."""

import json
import shutil

import numpy as np
import pytest

import adwatch
from adwatch.models.folders import SHIPPED
from adwatch.models.links.judge import load_judge
from adwatch.stream.commands.pipeline import DEMO_FEED
from adwatch.stream.desk.decisions import Analyst
from adwatch.stream.store.models import judge_of

# The inputs of a link model that adwatch 0.1.0 trained.
RELEASED_FEATURES = [
    *("shorter", "length ratio", "copied share", "tail", "own words", "passage uses", "same form", "passages"),
    *(f"{name} {family}" for name in ("weight", "overlap", "title") for family in range(3)),
    *(f"rare {family} {few}" for family in range(3) for few in (1, 4)),
    *(f"{name} {family}" for name in ("before tail", "opening", "close") for family in (1, 2)),
    *("rest 0", "rest 1", "long passages", "cosine", "nearest", "second nearest", "near", "far", "closeness", "rank"),
    *("its nearest", "its near", "its far", "texts", "both 2", "both 9", "both 10", "same city", "other city"),
    *(f"habit {habit}" for habit in range(16)),
    "contacts",
]


@pytest.fixture
def state(tmp_path):
    with adwatch.Monitor(tmp_path / "state") as monitor:
        monitor.process(adwatch.read(DEMO_FEED))
        Analyst("ana", monitor.store, monitor.audit).give_verdict(1, "of_interest")
    return tmp_path / "state"


@pytest.fixture
def doubting_models(tmp_path):
    """A link model in the released form that links no text, and whose language knows one poster."""
    folder = tmp_path / "models" / "links"
    folder.mkdir(parents=True)
    layers = [[[[0.0]] * len(RELEASED_FEATURES), [-9.0]]]
    (folder / "model.json").write_text(json.dumps({"features": RELEASED_FEATURES, "layers": layers}))
    np.savez(folder / "language.npz", slots=np.uint32([1]), counts=np.int32([1]), posters=1)
    return folder.parent


def leads(monitor):
    return [cluster.ad_ids[0] for cluster in monitor.clusters() if cluster.level == "lead"]


def test_reindexing_with_the_same_models_changes_nothing_and_makes_lost_sketches(state):
    with adwatch.Monitor(state) as monitor:
        before = monitor.clusters()
        monitor.store.db.execute("DELETE FROM sketches WHERE text = 3")
        monitor.reindex()
        assert (monitor.clusters(), monitor.process([])) == (before, [])
        assert monitor.linker.indexed_texts == monitor.store.texts.count()


def test_reindexing_brings_priorities_up_to_a_new_model_and_keeps_verdicts(state, tmp_path):
    folder = shutil.copytree(SHIPPED / "risk", tmp_path / "models" / "risk")
    model = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(model | {"bias": model["bias"] - 50}))
    with adwatch.Monitor(state, models=folder.parent) as monitor:
        [before] = monitor.lookup("demo-01")
        monitor.reindex()
        [after] = monitor.lookup("demo-01")
    assert (after.ad_ids, after.verdict) == (before.ad_ids, "of_interest")
    assert after.priority < before.priority


def test_reindexing_for_another_link_model_judges_the_links_again(state, doubting_models):
    with adwatch.Monitor(state, models=doubting_models) as monitor:
        assert sorted(leads(monitor)) == ["demo-01", "demo-03"]
        monitor.reindex()
        assert leads(monitor) == ["demo-01"]
        assert [alert.change for alert in monitor.process([])] == ["withdrawn"]


def test_whatever_opens_a_store_uses_the_link_model_that_linked_it(tmp_path, doubting_models):
    with adwatch.Monitor(tmp_path / "state", models=doubting_models) as monitor:
        monitor.process(adwatch.read(DEMO_FEED))
    with adwatch.Monitor(tmp_path / "state") as monitor:
        assert judge_of(monitor.store).language.posters == 1 < load_judge().language.posters
