"""Trains the link model. Each file is played with a style encoder and a language that were learned without it."""

import dataclasses
import random
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from adwatch.models.links.judge import Judge, load_judge
from adwatch.models.links.language import Language
from adwatch.models.links.training import Examples, fit_layers
from adwatch.models.style.corpus import BATCH_TEXTS, Corpus
from adwatch.models.style.encoder import Encoder, load_encoder, pack_vectors, write_card
from adwatch.models.style.fast import DIMENSIONS
from adwatch.models.style.training.fast import train_fast
from adwatch.models.words import Words
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.clusters.people import Signs
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.training import people as headcounts
from adwatch.stream.training.cluster_scores import linked
from adwatch.stream.training.pairs import play
from adwatch.stream.training.streams import Labelled, streams

FOLDS = 3
FEWEST_VENDORS = 20


class Fold(NamedTuple):
    """Some files, with a folder of models and a language that were learned from the others."""

    files: list[Labelled]
    models: Path
    language: Language


def train_judge(files: Sequence[Labelled], people: headcounts.People, say: Callable[[str], None]) -> Judge:
    """File n goes to fold n modulo three. `people` has the number of them for each vendor where that is known."""
    files = [_kept_apart(file, number) for number, file in enumerate(files)]
    shares = [files[start::FOLDS] for start in range(FOLDS)]
    if any((np.bincount(_corpus(share).vendors) > 1).sum() < FEWEST_VENDORS for share in shares):
        raise AdwatchError(
            f"give {FOLDS} files or more, such as one for each city, with {FEWEST_VENDORS} vendors in each who have"
            " several different ads"
        )
    with tempfile.TemporaryDirectory() as scratch:
        folds, parts, rng = [], list[Examples](), random.Random(0)
        for number, share in enumerate(shares):
            say(f"playing fold {number + 1} of {FOLDS}")
            others = [file for other in shares if other is not share for file in other]
            folds.append(fold := _fold(share, others, Path(scratch, str(number))))
            for stream in streams(fold.files, rng):
                parts += play(stream, load_encoder(fold.models), fold.language, rng)
        examples = Examples.join(parts)
        say(f"fitting the model to {len(examples.evidence):,} pairs")
        shipped = load_judge()
        judge = Judge(
            examples.features, fit_layers(examples), Language.learn(files), shipped.one_person, shipped.confidence
        )
        if people:
            say("fitting the confidence")
            _fit_people(judge, folds, people)
    return judge


def _kept_apart(file: Labelled, number: int) -> Labelled:
    """With contacts of its own. Files are mixed into one stream, and vendors of two files count as strangers."""
    return [
        (replace(ad, identifiers=[replace(one, token=f"{number} {one.token}") for one in ad.identifiers]), vendor)
        for ad, vendor in file
    ]


def _fold(files: Sequence[Labelled], others: Sequence[Labelled], models: Path) -> Fold:
    (style := models / "style").mkdir(parents=True)
    train_fast(_corpus(others)).save(style)
    write_card(style, "fast", DIMENSIONS)
    return Fold([embedded(file, load_encoder(models)) for file in files], models, Language.learn(others))


def _fit_people(judge: Judge, folds: Sequence[Fold], people: headcounts.People) -> None:
    feeds = [[file for file in fold.files if any(vendor in people for _, vendor in file)] for fold in folds]
    pairs = (case for own in feeds for feed in own for case in headcounts.pairs_of_names(feed, people))
    judge.one_person = headcounts.fit(pairs) or judge.one_person
    cases: list[tuple[Signs, bool]] = []
    for fold, own in zip(folds, feeds, strict=True):
        dataclasses.replace(judge, language=fold.language).save(fold.models / "links")
        for feed in own:
            with linked([ad for ad, _ in feed], fold.models) as store:
                cases += headcounts.counts(store, Clusters(store), feed, people)
    judge.confidence = headcounts.fit(cases) or judge.confidence


def embedded(file: Labelled, encoder: Encoder) -> Labelled:
    """The ads with this encoder's vectors, so that no stream has to embed them again."""
    vectors = []
    for start in range(0, len(file), BATCH_TEXTS):
        vectors += pack_vectors(encoder.embed(Words([ad.body for ad, _ in file[start : start + BATCH_TEXTS]])))
    return [
        (replace(ad, vector=vector, style_fingerprint=encoder.fingerprint), vendor)
        for (ad, vendor), vector in zip(file, vectors, strict=True)
    ]


def _corpus(files: Sequence[Labelled]) -> Corpus:
    """A file of lone ads teaches the encoder nothing."""
    files = [file for file in files if len({vendor for _, vendor in file}) < len(file)]
    return Corpus.of((ad.body, vendor, source) for source, file in enumerate(files) for ad, vendor in file)
