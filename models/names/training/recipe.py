"""`adwatch train names` from end to end: fine-tune the teachers, label the feed with SWEET, train the student."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch

from adwatch.models.finetuning import Checkpoints
from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.training.calibration import calibrate
from adwatch.models.names.training.classifieds import made_up_classifieds
from adwatch.models.names.training.distil import Source, distil
from adwatch.models.names.training.examples import TUNING, Example, corpus_part, training_ads
from adwatch.models.names.training.excerpts import choose_excerpts
from adwatch.models.names.training.export import export, read_back, write_metadata
from adwatch.models.names.training.knowledge import gather_knowledge
from adwatch.models.names.training.sweet import Ballot, tagged_examples
from adwatch.models.names.training.teachers import CHECKPOINTS, TEACHERS, Teacher, TeacherSpec, fine_tune
from adwatch.models.names.units import Units
from adwatch.models.words import Words
from adwatch.schemas.enriched import MaskedText

# One checkpoint's worth of labelling: about half a minute on one core.
EXCERPTS_AT_ONCE = 400
# The student reads this many times more excerpts of the background with no teacher: nobody in them is advertised.
UNLABELLED_BACKGROUND = 8
# Few enough that no ware becomes a frequent word, which the student would learn by heart.
MADE_UP_CLASSIFIEDS = 6000


class Texts(NamedTuple):
    """What a user brings. `background` is unlabelled text that offers nobody, such as ads for rooms or cars."""

    feed: Sequence[MaskedText]
    background: Sequence[MaskedText]
    labelled: Sequence[Example]


class Recipe(NamedTuple):
    """With `vectors`, spaCy pipelines, the student starts from nothing. Without, it starts as the shipped one."""

    bases: Sequence[str]
    taggers: Sequence[str]
    teacher_words: int
    excerpts: int
    steps: int
    vectors: Sequence[str]


def _fine_tune_all(
    recipe: Recipe, corpora: dict[str, Sequence[Example]], checkpoints: Checkpoints
) -> list[TeacherSpec]:
    return [
        fine_tune(base, corpus, examples, recipe.teacher_words, checkpoints)
        for corpus, examples in corpora.items()
        for base in recipe.bases
        if examples
    ]


def _label(texts: Sequence[MaskedText], specs: Sequence[TeacherSpec], checkpoints: Checkpoints) -> list[Example]:
    if not texts:
        return []
    parts = [texts[start : start + EXCERPTS_AT_ONCE] for start in range(0, len(texts), EXCERPTS_AT_ONCE)]
    chances = {}
    for spec in specs:
        teacher = Teacher.load(spec, checkpoints.folder)
        labelled = [
            checkpoints.remember("votes", (spec, part), partial(teacher.label, Units(Words(part)))) for part in parts
        ]
        chances[spec.name] = torch.cat(labelled).numpy()
    ballot = Ballot(units := Units(Words(texts)), chances)
    return tagged_examples(units, ballot.tags(ballot.hmm()))


def _as_offering(example: Example) -> Example:
    return example._replace(offering=any(mention.advertised for mention in example.mentions) or None)


def _as_offering_nobody(example: Example) -> Example:
    mentions = tuple(mention._replace(advertised=False) for mention in example.mentions)
    return example._replace(mentions=mentions, offering=False)


def train(texts: Texts, recipe: Recipe, folder: Path) -> None:
    """Writes the model into `folder`. Run again with the same inputs, it goes on from where it was stopped."""
    shipped = NameTagger.load()
    knowledge, weights = (gather_knowledge(recipe.vectors), None) if recipe.vectors else read_back(shipped)
    # A wrong name among the models should fail now, and not after the teachers before it have been fine-tuned.
    specs = [Teacher(TeacherSpec(tagger)).spec for tagger in recipe.taggers]
    for base in recipe.bases:
        Teacher(TeacherSpec(base, "ads"))
    checkpoints = Checkpoints(folder / CHECKPOINTS)
    corpus = training_ads()
    specs += _fine_tune_all(recipe, {"ads": corpus, "labelled text": texts.labelled}, checkpoints)

    feed, background = (
        _label(choose_excerpts(unlabelled, recipe.excerpts, shipped), specs, checkpoints)
        for unlabelled in (texts.feed, texts.background)
    )
    unmarked = choose_excerpts(texts.background, UNLABELLED_BACKGROUND * recipe.excerpts, shipped)
    offering = [example for example in corpus if example.offering is not False]
    sources = [
        Source([example for example in offering if example.language == "en"], per_step=30),
        Source([example for example in offering if example.language != "en"], per_step=22),
        Source([example for example in corpus if example.offering is False], per_step=8),
        Source(made_up_classifieds(MADE_UP_CLASSIFIEDS), per_step=12),
        Source([example for example in texts.labelled if example.mentions], per_step=32),
        Source([example for example in texts.labelled if not example.mentions], per_step=20),
        Source(list(map(_as_offering, feed)), per_step=6),
        Source(list(map(_as_offering_nobody, background)), per_step=5),
        Source([Example(text, offering=False, marked=False) for text in unmarked], per_step=6),
    ]
    export(*distil(sources, knowledge, weights, recipe.steps, checkpoints), folder)
    write_metadata(folder, calibrate(NameTagger(folder), corpus_part(TUNING)))
    (folder / TEACHERS).write_bytes(msgspec.json.format(msgspec.json.encode([spec._asdict() for spec in specs])))
