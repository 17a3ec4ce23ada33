"""`adwatch eval names`: every labelling function, their mergers, the student and a baseline, on labelled text."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from adwatch.models.names.evidence import PRIOR_WEIGHTS
from adwatch.models.names.mentions import Names, Tags, collect_names, decided_tags
from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.training.scoring import Truth, score_advertised, score_names
from adwatch.models.names.units import Features, Units
from adwatch.models.words import Words

Result = TypeVar("Result")
Row = dict[str, Any]

# The size of the batches that `enrich` hands the student.
BATCH = 512


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def _row(system: str, found: Sequence[Names], truths: Sequence[Truth], seconds: float) -> Row:
    row: Row = {"system": system}
    scores = {"": score_names(found, truths), "advertised_": score_advertised(found, truths)}
    for prefix, score in scores.items():
        row |= {prefix + measure: score and getattr(score, measure) for measure in ("precision", "recall", "f1")}
    return row | {"ads_per_cpu_second": round(len(truths) / max(seconds, 1e-6), 1)}


def student_row(student: NameTagger, truths: Sequence[Truth]) -> Row:
    texts, places = [truth.text for truth in truths], [truth.place for truth in truths]

    def tag() -> list[Names]:
        batches = (slice(at, at + BATCH) for at in range(0, len(texts), BATCH))
        return [names for batch in batches for names in student.find(Words(texts[batch]), places[batch])]

    # The first pass fills the tables of characters, which a running monitor has.
    tag()
    found, seconds = _timed(tag)
    return _row("student", found, truths, seconds)


def sweet_rows(
    student: NameTagger, truths: Sequence[Truth], taggers: Sequence[str], baseline: str, folder: Path
) -> Iterator[Row]:
    """The teachers are those that taught the model in `folder`, or the published `taggers` if it kept none."""
    from adwatch.models.names.training.rules import Votes
    from adwatch.models.names.training.sweet import Ballot
    from adwatch.models.names.training.teachers import CHECKPOINTS, Teacher, TeacherSpec, kept_teachers

    units = Units(Words([truth.text for truth in truths]))
    plain = Features(units, student.lexicon).plain

    def row(system: str, tags: Tags, seconds: float, roles: bool) -> Row:
        """A system that knows no roles is taken to advertise every name that it finds."""
        tags = decided_tags(tags.units, tags.begins, (tags.advertised > 0) | (not roles))
        return _row(
            system, collect_names(units, tags, plain, [truth.place for truth in truths], PRIOR_WEIGHTS), truths, seconds
        )

    def run(spec: TeacherSpec) -> tuple[Row, np.ndarray, float]:
        labels, seconds = _timed(partial(Teacher.load(spec, folder / CHECKPOINTS).label, units))
        chances = labels.numpy()
        named = np.flatnonzero((chances[:, 0] > 0.5) & units.nameable)
        tags = decided_tags(named, chances[named, 1] > 0.5, chances[named, 2] > 0.5)
        return row(spec.name, tags, seconds, spec.knows_roles), chances, seconds

    specs = kept_teachers(folder) or [TeacherSpec(tagger) for tagger in taggers]
    rows, chances, times = zip(*map(run, specs), strict=True)
    yield from rows
    ballot, ruling = _timed(lambda: Ballot(units, dict(zip((spec.name for spec in specs), chances, strict=True))))
    for name, rule in ballot.rules().items():
        votes, seconds = _timed(rule)
        yield row(name, ballot.tags(votes), seconds, roles=False)
    for name, votes in ballot.against.items():
        # An antirule finds no names. Its row shows what is left of the other functions' finds if it is a veto.
        yield row(f"any vote less {name}", ballot.tags(ballot.proposed & ~votes), sum(times) + ruling, roles=False)
    mergers: dict[str, Callable[[], Votes]] = {
        "majority vote": ballot.majority_vote,
        "HMM without antirules": partial(ballot.hmm, with_antirules=False),
        "HMM": ballot.hmm,
    }
    for name, merge in mergers.items():
        votes, seconds = _timed(merge)
        yield row(name, ballot.tags(votes), sum(times) + ruling + seconds, any(spec.knows_roles for spec in specs))
    yield run(TeacherSpec(baseline))[0]
