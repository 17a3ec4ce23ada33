"""Transformer labelling functions: token classifiers, fine-tuned here or used as published."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModelForTokenClassification

from adwatch.models.finetuning import (
    Checkpoints,
    autocast,
    device,
    fit,
    length_batches,
    load,
    load_pretrained,
    model_inputs,
    progress,
)
from adwatch.models.names.training.augment import Augmenter
from adwatch.models.names.training.examples import UNKNOWN, Example, unit_labels, units_of
from adwatch.models.names.units import Units
from adwatch.schemas.errors import AdwatchError

# In a trained model's folder: the list of its teachers, and the folder with their weights and all unfinished work.
TEACHERS = "teachers.json"
CHECKPOINTS = "checkpoints"
# A longer text is read in several passages.
PASSAGE_PIECES = 256
# Small batches, since a short run gains more from many steps than from steady ones.
PIECES_PER_STEP = 512
# For a model 768 wide. A narrower one takes longer steps.
LEARNING_RATE = 1e-4
# The embeddings and this share of the layers stay as pretrained, so no gradient is computed for them.
FROZEN_SHARE = 1 / 3


class TeacherSpec(NamedTuple):
    """A pretrained model, and unless it is used as published, what it was fine-tuned on and its checkpoint's name."""

    base: str
    corpus: str | None = None
    weights: str | None = None
    knows_roles: bool = False

    @property
    def name(self) -> str:
        return f"{self.base} on {self.corpus}" if self.corpus else self.base


def kept_teachers(folder: Path) -> list[TeacherSpec]:
    """The teachers of the model in `folder`. None are kept of the shipped one, or once the checkpoints are deleted."""
    if not (folder / TEACHERS).exists() or not (folder / CHECKPOINTS).exists():
        return []
    return [TeacherSpec(**spec) for spec in msgspec.json.decode((folder / TEACHERS).read_bytes())]


class Passage(NamedTuple):
    """A model's input, with each unit that starts in it and the place of that unit's first piece."""

    pieces: list[int]
    units: NDArray[np.intp]
    places: NDArray[np.intp]


def passages(units: Units, tokenizer: Any) -> list[Passage]:
    encoded = tokenizer(
        list(units.words.texts),
        truncation=True,
        max_length=PASSAGE_PIECES,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    found, last = [], -1
    columns = ("input_ids", "offset_mapping", "overflow_to_sample_mapping")
    for pieces, offsets, text in zip(*(encoded[column] for column in columns), strict=True):
        starts, ends = np.array(offsets, np.intp).reshape(-1, 2).T + units.words.char_offsets[text]
        covering = units.starts.searchsorted(ends - 1, "right") - 1
        inside = np.flatnonzero((starts < ends) & (covering > last))
        inside = inside[ends[inside] <= units.ends[covering[inside]]]
        begun, first = np.unique(covering[inside], return_index=True)
        if len(begun):
            found.append(Passage(pieces, begun, inside[first]))
            last = begun[-1]
    return found


class Teacher:
    """A model with our three outputs for each piece, or else a published one with labels such as B-PER."""

    def __init__(self, spec: TeacherSpec) -> None:
        self.spec = spec
        head = {"num_labels": 3, "ignore_mismatched_sizes": True} if spec.corpus else {}
        self.tokenizer, self.model = load_pretrained(AutoModelForTokenClassification, spec.base, **head)
        if not spec.corpus and not {"B-PER", "I-PER"} <= set(self.model.config.id2label.values()):
            raise AdwatchError(f"{spec.base} has no labels B-PER and I-PER. Give a model that tags people's names.")

    @classmethod
    def load(cls, spec: TeacherSpec, folder: Path) -> "Teacher":
        teacher = cls(spec)
        if spec.weights:
            teacher.model.load_state_dict(load(folder / spec.weights)["weights"], strict=False)
        return teacher

    def logits(self, batch: Sequence[Passage]) -> Tensor:
        """A row for each unit of the passages."""
        with autocast():
            logits = self.model(**model_inputs([passage.pieces for passage in batch], self.tokenizer)).logits
        return torch.cat([row[passage.places] for row, passage in zip(logits, batch, strict=True)]).float()

    def _chances(self, logits: Tensor) -> Tensor:
        if self.spec.corpus:
            return logits.sigmoid() * logits.new_tensor([1, 1, 1 if self.spec.knows_roles else torch.nan])
        chances = dict(zip(self.model.config.id2label.values(), logits.softmax(1).T, strict=True))
        name = chances["B-PER"] + chances["I-PER"]
        return torch.stack([name, chances["B-PER"] / name.clamp(min=1e-9), torch.full_like(name, torch.nan)], dim=1)

    @torch.inference_mode()
    def label(self, units: Units) -> Tensor:
        """For each unit, the chances that it is part of a name, that it begins one, and that it is advertised."""
        chances = torch.zeros(len(units), 3)
        read = passages(units, self.tokenizer)
        batches = length_batches([len(passage.pieces) for passage in read], 1024)
        for positions in progress(batches, f"Labelling with {self.spec.name}"):
            batch = [read[at] for at in positions]
            chances[np.concatenate([passage.units for passage in batch])] = self._chances(self.logits(batch)).cpu()
        return chances


def _lessons(examples: Sequence[Example], words: int, rng: random.Random) -> list[Example]:
    """About so many words of varied examples, at most four rounds of them. Texts with names come up more often."""
    augmenter = Augmenter(examples)
    lessons = []
    for _ in range(4):
        for example in rng.sample(examples, len(examples)):
            if words > 0 and (example.mentions or rng.random() < 0.4):
                lessons.append(augmenter.vary(example, rng))
                words -= len(example.text.split())
    return lessons or list(examples)


def fine_tune(base: str, corpus: str, examples: Sequence[Example], words: int, checkpoints: Checkpoints) -> TeacherSpec:
    checkpoint = checkpoints.path("teacher", base, examples, words)
    knows_roles = any(mention.advertised is not None for example in examples for mention in example.mentions)
    torch.manual_seed(0)
    teacher = Teacher(TeacherSpec(base, corpus, checkpoint.name, knows_roles))
    tokenizer, model = teacher.tokenizer, teacher.model
    frozen = ("embeddings.", *(f"layer.{at}." for at in range(int(model.config.num_hidden_layers * FROZEN_SHARE))))
    for name, weights in model.named_parameters():
        if any(part in name for part in frozen):
            weights.requires_grad_(False)
    # So short a run on varied texts can't overfit, and on a CPU the masks take time.
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0

    rng = random.Random(base)
    lessons = _lessons(examples, words, rng)
    labels = torch.as_tensor(unit_labels(lessons, units := units_of(lessons)), device=device())
    read = passages(units, tokenizer)

    def loss_of(positions: list[int]) -> Tensor:
        batch = [read[at] for at in positions]
        truth = labels[np.concatenate([passage.units for passage in batch])]
        targets, known = (truth == 1).float(), (truth != UNKNOWN).float()
        return (
            binary_cross_entropy_with_logits(teacher.logits(batch), targets, known, reduction="sum") / PIECES_PER_STEP
        )

    fit(
        model,
        length_batches([len(passage.pieces) for passage in read], PIECES_PER_STEP, rng),
        loss_of,
        learning_rate=LEARNING_RATE * (768 / model.config.hidden_size) ** 1.5,
        checkpoint=checkpoint,
        description=f"Fine-tuning {teacher.spec.name}",
    )
    return teacher.spec
