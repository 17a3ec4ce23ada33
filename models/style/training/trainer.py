"""All of `adwatch train style`: splits the ads, trains the encoders, and writes the one that is to be served."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.finetuning import Checkpoints
from adwatch.models.folders import SHIPPED
from adwatch.models.style.corpus import Corpus
from adwatch.models.style.encoder import FILES, Kind, Vectors, load_encoder, write_card
from adwatch.models.style.evaluation import in_test_share, query_groups, search_rows
from adwatch.models.style.fast import FastModel, unit_rows
from adwatch.models.style.retrieval import VENDOR_ADS, Scores, macro_f1, search_scores
from adwatch.models.style.training.fast import part_scales, train_fast
from adwatch.models.style.training.scale import match_scale
from adwatch.schemas.errors import AdwatchError

# With fewer vendors who have several ads, the shares that are kept out of training leave too little to learn from.
LEAST_VENDORS = 10
VALIDATION_SHARE = 0.05
# One vendor in this many is kept out whole for the test, and as many for validation.
VENDOR_STRIDE = 12
SUMMARY_SHARES = (0.25, 0.4, 0.55, 0.7)
# A change is kept if it gains this many standard errors of validation R-precision.
CLEAR_GAIN = 1.0
# Bounds the time that training spends measuring itself.
MAX_QUERIES = 4000
# Bounds memory.
MAX_TEXTS = 150_000


@dataclass(frozen=True)
class Options:
    serve: Kind
    teacher: bool
    base_model: str
    max_tokens: int
    epochs: int
    hold_out: bool
    from_scratch: bool

    @property
    def needs_transformer(self) -> bool:
        return self.teacher or self.serve == "transformer"


class Split(NamedTuple):
    """Masks over the corpus."""

    training: NDArray[np.bool_]
    validation: NDArray[np.bool_]
    test: NDArray[np.bool_]


def split(corpus: Corpus, hold_out: bool) -> Split:
    """The paper's 75/5/20 within each vendor, after some vendors are set aside whole, to stand for unseen ones."""
    sizes, ranks = corpus.vendor_ads, corpus.ranks
    first = np.flatnonzero(ranks == 0)
    # Dealt out in order of size, so that each share gets large vendors and small.
    places = np.empty(len(first), np.intp)
    places[corpus.vendors[first[np.lexsort((corpus.digests[first], -sizes[first]))]]] = np.arange(len(first))
    turns = places[corpus.vendors] % VENDOR_STRIDE
    test_vendor, validation_vendor = hold_out & (turns == VENDOR_STRIDE // 3), turns == 2 * VENDOR_STRIDE // 3
    test = test_vendor | (hold_out & in_test_share(corpus) & ~validation_vendor)
    validation = ~test & (validation_vendor | (ranks >= sizes - np.rint(VALIDATION_SHARE * sizes)))
    return Split(~test & ~validation, validation, test)


def train_style(corpus: Corpus, models: Path, options: Options, say: Callable[[str], None]) -> list[dict[str, Any]]:
    """Writes the model into `models`, and returns its measures on the test share beside the shipped encoder's."""
    if len(corpus) > MAX_TEXTS:
        say(f"of {len(corpus):,} different texts, the last {MAX_TEXTS:,} are used")
        corpus = corpus.subset(np.arange(len(corpus))[-MAX_TEXTS:])
    _check_size(corpus, options)
    parts = split(corpus, options.hold_out)
    training = corpus.subset(np.flatnonzero(parts.training))
    say(f"training on {len(training):,} ads by {training.vendors.max() + 1:,} vendors")
    # Checkpoints outlive an interrupted run, and its half-written model doesn't.
    work, staged = models / "style.partial", models / "style.partial" / "style"
    shutil.rmtree(staged, ignore_errors=True)
    staged.mkdir(parents=True, exist_ok=True)
    systems = {"shipped fast encoder": corpus.embedded(load_encoder(None).embed)}
    rows: list[dict[str, Any]] = []
    facts: dict[str, Any] = {"ads": len(training), "vendors": int(training.vendors.max()) + 1}

    if options.needs_transformer:
        from adwatch.models.style.training.transformer import fine_tune

        in_class = parts.training & (corpus.vendor_ads >= VENDOR_ADS)
        classes = corpus.subset(np.flatnonzero(in_class))
        classifier = fine_tune(classes, options.base_model, options.max_tokens, options.epochs, Checkpoints(work))
        if options.serve == "transformer":
            from adwatch.models.style.transformer import TransformerModel

            classifier.pooled.export(staged)
            say(f"embedding {len(corpus):,} ads with the exported transformer")
            systems["transformer"] = corpus.embedded(TransformerModel(staged).embed)
        else:
            systems["transformer"] = classifier.pooled.embed(corpus.texts)
        facts["base_model"] = Path(options.base_model).name
        tested = np.flatnonzero(parts.test & np.isin(corpus.vendors, corpus.vendors[in_class]))
        if len(tested):
            vendor_of_class = corpus.vendors[in_class][np.unique(classes.vendors, return_index=True)[1]]
            answers = vendor_of_class[classifier.classify(systems["transformer"][tested])]
            f1 = round(macro_f1(corpus.vendors[tested], answers), 4)
            rows.append({"task": "classify", "vendors": "seen", "system": "transformer's head", "macro_f1": f1})

    earlier = [SHIPPED / "style"] if options.serve == "fast" and not options.from_scratch else []
    if known := np.count_nonzero(corpus.trained_on(SHIPPED / "style")[parts.test]):
        flattered = "its measures, and those of an encoder that goes on from it," if earlier else "its measures"
        say(f"the shipped encoder was trained on {known:,} of the test ads, so {flattered} are too high")
    if options.serve == "fast":
        start = FastModel.load(*earlier) if earlier else None
        model, facts["teacher_helped"] = _best_fast(corpus, parts, start, systems.get("transformer"), say)
        model.save(staged)
        systems["fast encoder"] = corpus.embedded(model.embed)
    served = systems["fast encoder" if options.serve == "fast" else "transformer"]
    scale = match_scale(
        served, systems["shipped fast encoder"], corpus.vendors, np.flatnonzero(_sample(~parts.training))
    )
    training.record_as_trained(staged, *earlier)
    write_card(staged, options.serve, served.shape[1], scale, **facts)
    _install(staged, models / "style")
    shutil.rmtree(work)

    groups = query_groups(corpus, parts.training, among=_sample(parts.test))
    return [*search_rows(systems, corpus.vendors, groups), *rows]


def _install(staged: Path, folder: Path) -> None:
    """Replaces an earlier model's files, and leaves any others alone."""
    folder.mkdir(exist_ok=True)
    for name in chain(*FILES.values()):
        (folder / name).unlink(missing_ok=True)
    for file in staged.iterdir():
        file.replace(folder / file.name)


def _check_size(corpus: Corpus, options: Options) -> None:
    least_ads = VENDOR_ADS if options.needs_transformer else 2
    found = np.count_nonzero(np.bincount(corpus.vendors) >= least_ads)
    if found < LEAST_VENDORS:
        raise AdwatchError(
            f"training needs at least {LEAST_VENDORS} vendors with {least_ads} different texts or more, and these ads"
            f" have {found}. Give more ads, or go on with the shipped encoder"
        )


def _best_fast(
    corpus: Corpus, parts: Split, start: FastModel | None, teacher: Vectors | None, say: Callable[[str], None]
) -> tuple[FastModel, bool]:
    """The fast encoder, and whether the teacher taught it. The validation ads decide that, and the summary's share."""
    training = corpus.subset(np.flatnonzero(parts.training))
    rest = np.flatnonzero(~parts.test)
    pool = corpus.subset(rest)
    queries = np.flatnonzero(_sample(parts.validation[rest] & (pool.vendor_ads > 1)))

    def tuned(model: FastModel) -> tuple[FastModel, Scores]:
        centred = pool.embedded(model.parts) - model.centre
        best: tuple[FastModel, Scores] | None = None
        for scales in (model.scales, *map(part_scales, SUMMARY_SHARES)):
            scores = search_scores(unit_rows(centred * scales), pool.vendors, queries)["r_precision"]
            if best is None or _clearly_better(scores, best[1]):
                best = replace(model, scales=scales), scores
        assert best is not None
        return best

    alone, scores = tuned(train_fast(training, start))
    if teacher is None:
        return alone, False
    taught, taught_scores = tuned(train_fast(training, start, teacher=teacher[parts.training]))
    helped = _clearly_better(taught_scores, scores)
    say(
        f"validation R-precision is {scores.mean():.3f} alone and {taught_scores.mean():.3f} with the teacher, so the"
        f" fast encoder is trained {'with' if helped else 'without'} it"
    )
    return (taught if helped else alone), helped


def _clearly_better(new: Scores, old: Scores) -> bool:
    gains = new - old
    return len(gains) > 1 and bool(gains.mean() > CLEAR_GAIN * gains.std(ddof=1) / np.sqrt(len(gains)))


def _sample(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    sample = np.zeros(len(mask), bool)
    sample[np.random.default_rng(0).permutation(np.flatnonzero(mask))[:MAX_QUERIES]] = True
    return sample
