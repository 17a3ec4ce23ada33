"""Trains the link model. Each file is rehearsed with a style encoder and a language that were learned without it."""

import random
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from adwatch.models.links.judge import Judge
from adwatch.models.links.language import Language
from adwatch.models.links.training import Examples, fit_layers
from adwatch.models.style.corpus import Corpus
from adwatch.models.style.encoder import Encoder
from adwatch.models.style.fast import DIMENSIONS
from adwatch.models.style.training.fast import train_fast
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.linking.rehearsal import Labelled, Rehearsal, embedded, rehearse, streams

FOLDS = 3
FEWEST_VENDORS = 20


def train_judge(files: Sequence[Labelled], say: Callable[[str], None]) -> Judge:
    """File n goes to fold n modulo three."""
    folds = [files[start::FOLDS] for start in range(FOLDS)]
    if any((np.bincount(_corpus(fold).vendors) > 1).sum() < FEWEST_VENDORS for fold in folds):
        raise AdwatchError(
            f"give {FOLDS} files or more, such as one for each city, with {FEWEST_VENDORS} vendors in each who have"
            " several different ads"
        )
    rehearsals: list[Rehearsal] = []
    for number, fold in enumerate(folds):
        say(f"rehearsing fold {number + 1} of {FOLDS}")
        rehearsals += _rehearse_fold(fold, [file for other in folds if other is not fold for file in other])
    say(f"fitting the model to {sum(len(rehearsal.texts) for rehearsal in rehearsals):,} pairs")
    return Judge(list(rehearsals[0].evidence), fit_layers(_examples(rehearsals)), Language.learn(files))


def _rehearse_fold(fold: Sequence[Labelled], others: Sequence[Labelled]) -> Iterator[Rehearsal]:
    encoder, language = Encoder(train_fast(_corpus(others)).embed, DIMENSIONS, "fold"), Language.learn(others)
    for stream in streams([embedded(file, encoder) for file in fold], random.Random(0)):
        yield rehearse(stream, encoder, language)


def _corpus(files: Sequence[Labelled]) -> Corpus:
    """A file of lone ads teaches the encoder nothing."""
    files = [file for file in files if len({vendor for _, vendor in file}) < len(file)]
    return Corpus.of((ad.body, vendor, source) for source, file in enumerate(files) for ad, vendor in file)


def _examples(rehearsals: Sequence[Rehearsal]) -> Examples:
    evidence = [np.array(list(rehearsal.evidence.values()), np.float32).T for rehearsal in rehearsals]
    firsts = np.cumsum([0, *(len(rehearsal.vendors) for rehearsal in rehearsals)])
    return Examples(
        evidence=np.concatenate(evidence),
        same_vendor=np.concatenate([rehearsal.same_vendor for rehearsal in rehearsals]),
        texts=np.concatenate([first + rehearsal.texts for first, rehearsal in zip(firsts, rehearsals, strict=False)]),
    )
