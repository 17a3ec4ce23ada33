import numpy as np
import pytest
import spacy
import torch

from adwatch.models.finetuning import Checkpoints
from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.training.distil import Source, distil
from adwatch.models.names.training.examples import Example, Mention
from adwatch.models.names.training.export import export, read_back
from adwatch.models.names.training.knowledge import gather_knowledge
from adwatch.models.names.units import Features, Units
from adwatch.models.words import Words
from adwatch.schemas.errors import AdwatchError

TEXTS = ["Hi, it's Mia. Ask Tom at the desk", "K4YLEE and J a d e, new in Madison [PHONE]"]


def test_a_served_model_survives_being_read_back_and_exported(tmp_path):
    shipped = NameTagger.load()
    student, lexicon = distil([Source([Example("a")], 1)], *read_back(shipped), 0, Checkpoints(tmp_path))
    export(student, lexicon, tmp_path / "names")
    before, after = (
        tagger.judge(Features(Units(Words(TEXTS)), tagger.lexicon)) for tagger in (shipped, NameTagger.load(tmp_path))
    )
    assert before.candidates.tolist() == after.candidates.tolist() != []
    assert after.odds == pytest.approx(before.odds, abs=1e-3)


def test_a_new_student_learns_who_is_advertised_from_the_context(tmp_path):
    pipeline = spacy.blank("en")
    for word, vector in zip(["meet", "ask", "Anna", "Maria"], torch.eye(4).numpy(), strict=True):
        pipeline.vocab.set_vector(word, vector)
    pipeline.to_disk(tmp_path / "vectors")
    knowledge = gather_knowledge([str(tmp_path / "vectors")], size=500)
    assert np.isfinite(knowledge.features.numpy()).all()
    examples = [
        Example("come meet Anna today", (Mention(10, 14, True),)),
        Example("reviewed by Maria today", (Mention(12, 17, False),)),
    ]
    export(*distil([Source(examples, 16)], knowledge, None, 120, Checkpoints(tmp_path)), tmp_path / "names")
    found = NameTagger.load(tmp_path).find(Words(["come meet Zuleika today", "reviewed by Zuleika today"]))
    assert [names[:2] for names in found] == [(["Zuleika"], ["zuleika"]), (["Zuleika"], [])]


def test_a_pipeline_without_vectors_is_a_clear_error(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(AdwatchError, match="no word vectors"):
        gather_knowledge([str(tmp_path)], size=500)
