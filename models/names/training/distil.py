"""Trains the student on labelled texts and on what the teachers made of unlabelled ones."""

import hashlib
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, embedding

from adwatch.models.finetuning import Checkpoints, autocast, device, fit
from adwatch.models.names.gate import TOPIC
from adwatch.models.names.lexicon import ENDING_ROWS, Lexicon, keys_of
from adwatch.models.names.training.augment import Augmenter
from adwatch.models.names.training.examples import UNKNOWN, Example, unit_labels, units_of
from adwatch.models.names.training.knowledge import Knowledge
from adwatch.models.names.training.student import Student, WordTables, offering_odds
from adwatch.models.names.units import RADIUS, Features

# A word learns a part of its own once so many texts use it, other than as a name.
OWN_PART_TEXTS = 25
# To the gate, a missed name costs as much as so many needless candidates.
GATE_MISS_COST = 30.0
# The network trains on a wider field than the gate lets through when serving.
TRAINING_GATE = -2.5
# The share of a window's and a topic's words hidden in training, so that no one word decides.
WORD_DROPOUT = 0.1
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.1
# A student that is being adapted takes short steps, so that it keeps what it knew.
ADAPTING_RATE = 3e-4


class Source(NamedTuple):
    """Texts of one kind, and how many of them each step draws."""

    examples: Sequence[Example]
    per_step: int


def _build_tables(knowledge: Knowledge, examples: Sequence[Example], learnt: bool) -> tuple[Lexicon, WordTables]:
    """A lexicon of the known words and of those frequent in the examples, such as emoji and jargon."""
    used = []
    for start in range(0, len(examples), 2000):
        units = units_of(part := examples[start : start + 2000])
        ordinary = (unit_labels(part, units)[:, 0] != 1) & ~units.spaced
        used.append(np.unique((units.owners << 32 | keys_of(units.hashes))[ordinary]).astype(np.uint32))
    seen, texts = np.unique(np.concatenate(used), return_counts=True)
    frequent = seen[texts >= OWN_PART_TEXTS]
    lexicon = Lexicon(np.union1d(knowledge.keys, frequent))
    shared = len(lexicon.keys) + np.arange(ENDING_ROWS + 1)
    # A word that is new to the lexicon starts as the average unknown word.
    features = knowledge.features[len(knowledge.keys) :].mean(0).repeat(lexicon.padding_row + 1, 1)
    features[np.append(lexicon.rows(knowledge.keys), shared)] = knowledge.features
    with_own = np.append(lexicon.rows(frequent), shared)
    own_rows = torch.zeros(len(features), dtype=torch.long)
    own_rows[with_own] = torch.arange(1, len(with_own) + 1)
    return lexicon, WordTables(features, own_rows, learnt)


def _tensor(array: np.ndarray) -> Tensor:
    return torch.as_tensor(array, dtype=torch.long, device=device())


def _loss(student: Student, lexicon: Lexicon, examples: Sequence[Example]) -> Tensor:
    features = Features(units := units_of(examples), lexicon)
    labels = _tensor(unit_labels(examples, units))
    named, known = labels[:, 0] == 1, (labels != UNKNOWN).any(1)
    rows = np.unique(np.append(features.rows, lexicon.padding_row))
    with autocast():
        vectors, cues = student.tables(_tensor(rows))
    layout = map(_tensor, (features.shapes, features.cases, units.owners, units.sizes))
    cues = embedding(_tensor(rows.searchsorted(features.rows)), cues)
    heard = torch.rand(len(cues), 1, device=device()) > WORD_DROPOUT
    scores, topics = student.gate(torch.cat([cues[:, :TOPIC], cues[:, TOPIC:] * heard], dim=1), *layout)
    # In unmarked text so few words are names that the gate can take them all for none.
    weights = known * (1 + (GATE_MISS_COST - 1) * named)
    gate_loss = binary_cross_entropy_with_logits(scores, named.float(), weights, reduction="sum")

    offering = _tensor(np.array([UNKNOWN if example.offering is None else example.offering for example in examples]))
    kind_loss = binary_cross_entropy_with_logits(
        offering_odds(topics), (offering == 1).float(), (offering != UNKNOWN).float(), reduction="sum"
    )

    chosen = (known & (named | (scores > TRAINING_GATE) | (torch.rand_like(scores) < 0.02))).nonzero()[:, 0]
    windows = features.windows(chosen.cpu().numpy())
    places = _tensor(rows.searchsorted(windows["rows"]))
    shown = torch.rand(*places.shape, 1, device=device()) > WORD_DROPOUT
    shown[:, RADIUS] |= torch.rand(len(places), 1, device=device()) < 0.5
    with autocast():
        odds = student.network(
            embedding(places, vectors) * shown,
            _tensor(windows["shapes"]),
            _tensor(windows["affixes"]),
            topics[_tensor(units.owners)[chosen]],
        )
    truth = labels[chosen]
    loss = binary_cross_entropy_with_logits(odds, (truth == 1).float(), (truth != UNKNOWN).float(), reduction="sum")
    return (loss + 0.15 * gate_loss + 0.5 * kind_loss) / len(examples)


def distil(
    sources: Sequence[Source],
    knowledge: Knowledge,
    weights: dict[str, Tensor] | None,
    steps: int,
    checkpoints: Checkpoints,
) -> tuple[Student, Lexicon]:
    """With `weights`, `knowledge` is an earlier student's table, and training goes on from that student."""
    sources = [source for source in sources if source.examples]
    examples = [example for source in sources for example in source.examples]
    torch.manual_seed(0)
    lexicon, tables = _build_tables(knowledge, examples, learnt=weights is not None)
    student = Student(tables)
    student.load_state_dict(weights or {}, strict=False)
    student.to(device())
    augmenter = Augmenter(examples)

    def loss_of(step: int) -> Tensor:
        rng = random.Random(step)
        drawn = [example for source in sources for example in rng.choices(source.examples, k=source.per_step)]
        return _loss(student, lexicon, [augmenter.vary(example, rng) for example in drawn])

    fit(
        student,
        range(steps),
        loss_of,
        learning_rate=ADAPTING_RATE if weights else LEARNING_RATE,
        weight_decay=WEIGHT_DECAY,
        checkpoint=checkpoints.path(
            "student", sources, hashlib.sha256(knowledge.features.numpy().data).digest(), steps
        ),
        description="Training the student",
    )
    return student.cpu(), lexicon
