"""Commands that train and measure the name tagger."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.stream.commands.feeds import DateOrder, Encoding, Fields, open_feed
from adwatch.stream.commands.groups import evaluate, train
from adwatch.stream.commands.options import Files, Models, NewModels, Region

if TYPE_CHECKING:
    from adwatch.schemas.ad import Ad
    from adwatch.schemas.enriched import MaskedText
    from adwatch.stream.files.feed import Feed

Labelled = TypeVar("Labelled")

BASES = ["FacebookAI/xlm-roberta-base", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"]
ADAPTING_STEPS, NEW_STEPS = 600, 8000
TAGGERS = ["dslim/distilbert-NER"]

Taggers = Annotated[
    list[str],
    typer.Option("--tagger", metavar="MODEL", help="A published name tagger that votes as it is. May be repeated."),
]


def _read_labelled(
    feed: "Feed", read: Callable[["Ad", Mapping[str, Any], str], Labelled], region: str
) -> list[Labelled]:
    found = []
    for ad, labels in feed.labelled("names", "mentions"):
        try:
            found.append(read(ad, labels, region))
        except RejectedRecord as rejection:
            feed.reject(rejection)
    return found


def _masked_texts(feed: "Feed", region: str) -> Iterator["MaskedText"]:
    from adwatch.models.names.training.examples import masked_body

    return (masked_body(ad, region) for ad in feed)


def _stored_texts(state: Path | None) -> Iterator["MaskedText"]:
    from adwatch.stream.upgrade import open_store

    if state is not None:
        with open_store(state) as store:
            yield from (text.body for ad, text in store.ads.with_texts() if ad.original)


@train.command("names")
def train_names(
    models: NewModels,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", allow_dash=True, help="Unlabelled ads from your feed.")
    ] = None,
    # It doesn't read ADWATCH_STATE, which would add a store's ads to files unasked.
    state: Annotated[Path | None, typer.Option(metavar="DIR", help="Also learn from this store's ads.")] = None,
    labelled: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Text with `names` or `mentions`. May be repeated.")
    ] = None,
    background: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Unlabelled text that offers nobody, such as rentals. May be repeated."),
    ] = None,
    bases: Annotated[
        list[str],
        typer.Option("--base", metavar="MODEL", help="A transformer to fine-tune on each corpus. May be repeated."),
    ] = BASES,
    taggers: Taggers = TAGGERS,
    teacher_words: Annotated[int, typer.Option(min=1, help="Words that each teacher is fine-tuned on.")] = 80_000,
    excerpts: Annotated[int, typer.Option(min=1, help="Excerpts of the feed that the teachers label.")] = 1500,
    steps: Annotated[
        int | None,
        typer.Option(min=1, help=f"The student's steps: {ADAPTING_STEPS:,}, or {NEW_STEPS:,} with --vectors."),
    ] = None,
    vectors: Annotated[
        list[str] | None,
        typer.Option(metavar="PIPELINE", help="Train a new student on this spaCy pipeline's vectors. One a language."),
    ] = None,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Adapt the name tagger to your own ads, with no labels. Run it again to go on after an interruption."""
    from itertools import chain

    from adwatch.models.names.training.examples import labelled_example
    from adwatch.models.names.training.excerpts import sample_texts
    from adwatch.stream.output import print_message

    if not (files or state or labelled or background):
        raise typer.BadParameter("give files of ads, --state, --labelled or --background")
    with (
        open_feed(files or [], date_order, fields, encoding) as feed,
        open_feed(labelled or [], date_order, fields, encoding) as marked,
        open_feed(background or [], date_order, fields, encoding) as others,
    ):
        ads = sample_texts(chain(_stored_texts(state), _masked_texts(feed, region)))
        examples = _read_labelled(marked, labelled_example, region)
        unrelated = sample_texts(_masked_texts(others, region))
        if not (ads or examples or unrelated):
            raise AdwatchError("there is no text to learn from")

        from adwatch.models.names.training import recipe

        steps = steps or (NEW_STEPS if vectors else ADAPTING_STEPS)
        settings = recipe.Recipe(bases, taggers, teacher_words, excerpts, steps, vectors or [])
        recipe.train(recipe.Texts(ads, unrelated, examples), settings, models / "names")
        print_message(f"wrote the name model to {models / 'names'}. Use it with --models {models}")


@evaluate.command("names")
def evaluate_names(
    files: Files,
    models: Models = None,
    student_only: Annotated[
        bool, typer.Option("--student-only", help="Run no transformer, which takes seconds and needs no extra.")
    ] = False,
    taggers: Taggers = TAGGERS,
    baseline: Annotated[str, typer.Option(metavar="MODEL", help="The tagger to compare with.")] = "dslim/bert-base-NER",
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print word-level precision, recall, F1 and speed of each labelling function, the HMM and the student."""
    from adwatch.models.names.tagger import NameTagger
    from adwatch.models.names.training.evaluation import student_row, sweet_rows
    from adwatch.models.names.training.scoring import truth_of
    from adwatch.stream.output import print_rows

    student = NameTagger.load(models)
    with open_feed(files, date_order, fields, encoding) as feed:
        truths = _read_labelled(feed, truth_of, region)
        if not any(truth.names or truth.advertised for truth in truths):
            raise AdwatchError("no text has a labelled name. Give `names` as [start, end] pairs, or `mentions`")
        rows = [student_row(student, truths)]
        if not student_only:
            rows += sweet_rows(student, truths, taggers, baseline, student.folder)
        print_rows(rows)
