import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models import finetuning
from adwatch.models.finetuning import Checkpoints, fit, length_batches


def trained(checkpoint, stop_at=None):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(4, 1)).to(finetuning.device())
    seen = []

    def loss_of(step):
        if step == stop_at:
            raise KeyboardInterrupt
        seen.append(step)
        return (model(torch.ones(8, 4, device=finetuning.device())) - step).square().mean()

    fit(model, range(10), loss_of, learning_rate=0.1, checkpoint=checkpoint, description="Fitting")
    return model[1].weight.tolist(), seen


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(finetuning, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "broken.pt", stop_at=6)
    assert trained(tmp_path / "broken.pt") == (trained(tmp_path / "whole.pt")[0], [6, 7, 8, 9])


def test_a_result_is_made_again_only_when_its_inputs_change(tmp_path):
    checkpoints = Checkpoints(tmp_path)
    assert checkpoints.remember("stage", ["a"], lambda: 1) == 1
    assert checkpoints.remember("stage", ["a"], lambda: 2) == 1
    assert checkpoints.remember("stage", ["b"], lambda: 3) == 3


@given(st.lists(st.integers(1, 50)))
def test_batches_hold_every_text_once_within_their_budget(lengths):
    batches = length_batches(lengths, 40, random.Random(0))
    assert sorted(at for batch in batches for at in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[at] for at in batch) <= 40 for batch in batches)
