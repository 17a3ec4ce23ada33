import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models.folders import SHIPPED
from adwatch.models.style.encoder import comparable, load_encoder, pack_vectors, unpack_vectors
from adwatch.models.style.fast import RUN_TEXTS
from adwatch.models.words import Words
from adwatch.schemas.errors import AdwatchError

TEXTS = st.text(st.sampled_from("ab AB1.!\n💋é") | st.characters(), max_size=60)


def embed(*texts):
    return load_encoder(None).embed(Words(texts))


@given(st.lists(TEXTS, min_size=1, max_size=6))
def test_a_vector_has_unit_length_and_ignores_its_batch_mates(texts):
    together = embed(*texts)
    assert together.dtype == np.float32
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    assert (together == np.vstack([embed(text) for text in texts])).all()


def test_a_batch_of_several_runs_gives_the_same_vectors():
    texts = [f"Room {number}\n" + "Quiet, by the park. " * (number % 7) for number in range(2 * RUN_TEXTS + 3)]
    assert (embed(*texts) == embed(*texts[::-1])[::-1]).all()


def test_an_empty_batch_gives_no_rows():
    assert embed().shape == (0, 1024)


def test_one_hand_under_two_names_is_closer_than_two_hands_under_one_name():
    first, same_hand, same_name = embed(
        "🦋 Dana 🦋\n~~ sweet n bubbly ~~ txt me hun, im free 2nite 🦋 [PHONE]",
        "🦋 Carla 🦋\n~~ tall n funny ~~ hmu hun, here til sunday 🦋 [PHONE]",
        "Dana, dinner companion\nI am available for evenings out. Please write to [EMAIL].",
    )
    assert first @ same_hand > first @ same_name + 0.15


def test_words_that_training_never_met_count_for_more_than_common_ones():
    ending = " is close to the station"
    first, rare, common = embed("A room\nQuorvandel" + ending, "Flat\nWelcome to Quorvandel", "Flat\nWelcome to the")
    assert first @ rare > first @ common + 0.05


def test_vectors_survive_packing():
    vectors = embed("one ad", "another")
    assert unpack_vectors(pack_vectors(vectors), 1024) == pytest.approx(vectors, abs=1e-3)


def test_the_shipped_encoder_is_its_own_scale_and_is_small():
    cosines = np.linspace(-1, 1, 9)
    assert (comparable(cosines, load_encoder(None).scale) == cosines).all()
    assert sum(file.stat().st_size for file in (SHIPPED / "style").iterdir()) < 9e6


def change_card(folder, **changes):
    card = folder / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "weights.npz").write_bytes(b"cut"), "not those that model.json describes"),
        (lambda folder: (folder / "weights.npz").unlink(), "No such file"),
        (lambda folder: (folder / "model.json").write_text("{"), "truncated"),
        (lambda folder: change_card(folder, format=0), "it has format 0"),
    ],
)
def test_a_damaged_model_is_refused_by_place_and_cause(tmp_path, damage, cause):
    damage(shutil.copytree(SHIPPED / "style", tmp_path / "style"))
    with pytest.raises(AdwatchError, match=f"{tmp_path}.*{cause}"):
        load_encoder(tmp_path)
