"""Trains the fast encoder, by pulling each ad toward its vendor's other ads and away from strangers'."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch.nn import functional

from adwatch.models.finetuning import progress
from adwatch.models.style.corpus import Corpus
from adwatch.models.style.fast import (
    DIMENSIONS,
    FIRST_COMMON,
    SKETCH,
    SUMMARY,
    SUMMARY_FAMILIES,
    FastModel,
    Floats,
    sketch_places,
)
from adwatch.models.style.grams import BUCKETS, LEVELS, LOYALTIES, RATES, level_entries, settings
from adwatch.models.style.training.sources import Source, split_sources
from adwatch.models.style.training.usage import Usage, count_usage, most_common, recall_usage, tabulate
from adwatch.models.style.training.weigher import Weigher
from adwatch.models.words import Positions, Words

# Settings near these do as well, within noise, when one city and two feeds are left out at a time.
COMMON = 16_000
SUMMARY_SHARE = 0.14
SUMMARY_SHARPNESS = 12
# From scratch, and going on from a model, which the higher rate would make forget too much.
FRESH_RATE, LATER_RATE = 0.03, 0.01
DROPOUT = 0.5
SOURCE_POWER = 0.7
# One step for this many ads that have a fellow, within these bounds: more would only learn a small corpus by heart.
ADS_PER_STEP, STEPS = 10, (10, 600)
# The spread of a summary row's values at first, and about what training from there makes it.
NEW_ROW, TRAINED_ROW = 0.05, 0.2
CENTRED_TEXTS = 1000


class Schedule(NamedTuple):
    steps: int
    rate: float


def train_fast(
    corpus: Corpus, start: FastModel | None = None, *, teacher: Floats | None = None, steps: int | None = None
) -> FastModel:
    """Goes on from the model `start`, if given. `teacher` holds another encoder's vector for each text."""
    steps = steps or int(np.clip(np.count_nonzero(corpus.vendor_ads > 1) // ADS_PER_STEP, *STEPS))
    sources = split_sources(corpus)
    usages = [count_usage(source.grams, source.vendors) for source in sources]
    common, shares = most_common(usages, COMMON), [usage.vendors for usage in usages]
    if start:
        common = np.union1d(common, np.flatnonzero(start.entries >= FIRST_COMMON))
        usages.append(recall_usage(start))
    own_entries = np.zeros(BUCKETS, np.uint16)
    own_entries[common] = FIRST_COMMON + np.arange(len(common))
    levels, brevities = tabulate(usages)
    entries = level_entries(np.arange(BUCKETS), levels)

    weigher, schedule = Weigher(common, start), Schedule(steps, LATER_RATE if start else FRESH_RATE)
    _train_sketch(weigher, sources, usages, own_entries, schedule)
    rarities = (RATES - levels[common] // LOYALTIES).astype(np.float32)
    rows = _train_summary(_first_rows(common, rarities, start), rarities, sources, own_entries, teacher, schedule)

    model = FastModel(
        entries=np.where(own_entries, own_entries, entries),
        brevities=brevities,
        levels=np.concatenate([np.arange(FIRST_COMMON) % LEVELS, levels[common]]).astype(np.uint8),
        rows=np.rint(rows * 127 / np.abs(rows).max()).astype(np.int8),
        centre=np.zeros(DIMENSIONS, np.float32),
        scales=part_scales(SUMMARY_SHARE),
        **weigher.served(entries[common]),
    )
    samples = (source.positions[:: -(-len(source.positions) // CENTRED_TEXTS)] for source in sources)
    means = [model.parts(Words(corpus.subset(sample).texts)).mean(axis=0) for sample in samples]
    model.centre = np.average(means, axis=0, weights=shares).astype(np.float32)
    return model


def part_scales(summary_share: float) -> Floats:
    return np.sqrt(np.repeat([1 - summary_share, summary_share], [SKETCH, SUMMARY]), dtype=np.float32)


def _train_sketch(
    weigher: Weigher,
    sources: Sequence[Source],
    usages: Sequence[Usage],
    own_entries: NDArray[np.uint16],
    schedule: Schedule,
) -> None:
    """Each source's levels are counted on the other sources, so that its n-grams look as a newcomer's will."""
    inputs = []
    for number, source in enumerate(sources):
        levels, brevities = tabulate([*usages[:number], *usages[number + 1 :]])
        buckets = source.grams.buckets
        facts = settings(source.grams, levels[buckets[0]], brevities[buckets[0]])
        inputs.append((level_entries(buckets, levels[buckets]), own_entries[buckets], facts.T.copy()))
    for number, texts, anchors in _batches(sources, weigher.parameters(), schedule, "Weighing n-grams"):
        source, (by_level, own, facts) = sources[number], inputs[number]
        at, offsets = source.columns(texts)
        places = sketch_places(source.grams.buckets.take(at, axis=1), offsets)
        vectors = weigher(by_level.take(at, axis=1), own.take(at, axis=1), facts[at], places, len(texts))
        losses = _pair_losses(weigher.sharpness.exp() * vectors[:anchors] @ vectors.T, source.vendors[texts])
        # The logarithm keeps pairs with nothing in common from drowning those that can be won.
        (2 * torch.log1p(0.3 * losses).mean() + weigher.penalty()).backward()


def _first_rows(common: Positions, rarities: Floats, start: FastModel | None) -> Floats:
    rows = NEW_ROW * np.random.default_rng(0).standard_normal((len(common), SUMMARY), np.float32)
    if start:
        known = start.entries[common] >= FIRST_COMMON
        learned = start.rows[start.entries[common[known]] - FIRST_COMMON] / rarities[known, None]
        rows[known] = TRAINED_ROW * learned / learned.std()
    return rows


def _common_counts(entries: NDArray[np.uint16], offsets: Positions, common: int) -> csr_array:
    """How often each text has each common n-gram."""
    by_word = entries[:SUMMARY_FAMILIES].T.ravel()
    found = np.flatnonzero(by_word >= FIRST_COMMON)
    columns = by_word.take(found).astype(np.int32) - FIRST_COMMON
    starts = np.searchsorted(found, offsets * SUMMARY_FAMILIES).astype(np.int32)
    return csr_array((np.ones(len(found), np.float32), columns, starts), shape=(len(offsets) - 1, common))


def _train_summary(
    first_rows: Floats,
    rarities: Floats,
    sources: Sequence[Source],
    own_entries: NDArray[np.uint16],
    teacher: Floats | None,
    schedule: Schedule,
) -> Floats:
    rows, random = torch.nn.Parameter(torch.from_numpy(first_rows)), np.random.default_rng(1)
    counts = [_common_counts(own_entries[source.grams.buckets], source.grams.offsets, len(rows)) for source in sources]
    for number, texts, anchors in _batches(sources, [rows], schedule, "Learning the summary of style"):
        batch = counts[number][texts]
        batch.data = rarities.take(batch.indices) * (random.random(batch.nnz, np.float32) > DROPOUT)
        batch.eliminate_zeros()
        sums = torch.from_numpy(batch @ rows.detach().numpy()).requires_grad_()
        vectors = functional.normalize(sums)
        scores = SUMMARY_SHARPNESS * vectors[:anchors] @ vectors.T
        loss = _pair_losses(scores, sources[number].vendors[texts]).mean()
        if teacher is not None:
            taught = torch.from_numpy(teacher[sources[number].positions[texts]])
            itself = -1e4 * torch.eye(*scores.shape)
            targets = (SUMMARY_SHARPNESS * taught[:anchors] @ taught.T + itself).softmax(dim=1)
            loss = loss + functional.cross_entropy(scores + itself, targets)
        loss.backward()
        rows.grad = torch.from_numpy(batch.T @ np.asarray(sums.grad))
    return rows.detach().numpy() * rarities[:, None]


def _batches(
    sources: Sequence[Source], parameters: Iterable[torch.Tensor], schedule: Schedule, description: str
) -> Iterator[tuple[int, Positions, int]]:
    """A source's number and a sample of it. The parameters take a step after each, along their gradients."""
    steps, rate = schedule
    random, optimizer = np.random.default_rng(0), torch.optim.Adam(parameters, rate, fused=True)
    odds = np.array([len(source.vendors) ** SOURCE_POWER * (source.sizes.max() > 1) for source in sources])
    for step in progress(range(steps), description):
        number = int(random.choice(len(sources), p=odds / odds.sum()))
        yield number, *sources[number].sample(random)
        optimizer.param_groups[0]["lr"] = rate * min(1, 2 * (1 - step / steps))
        optimizer.step()
        optimizer.zero_grad()


def _pair_losses(scores: torch.Tensor, vendors: Positions) -> torch.Tensor:
    """For each pair of one vendor's ads, about the logarithm of its rank among the first ad's strangers."""
    same = torch.from_numpy(vendors[: len(scores), None] == vendors)
    strangers = scores.masked_fill(same, -1e4).logsumexp(dim=1)
    first, second = same.clone().fill_diagonal_(False).nonzero(as_tuple=True)
    return functional.softplus(strangers[first] - scores[first, second])
