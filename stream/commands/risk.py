"""The review priority: train risk, eval risk and label."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adwatch.models.risk.indicators import FILTER_LEAVES
from adwatch.schemas.dates import Order
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.commands.feeds import DateOrder, Encoding, Fields, open_feed
from adwatch.stream.commands.groups import app, evaluate, train
from adwatch.stream.commands.options import Models, NewModels, Region

if TYPE_CHECKING:
    from adwatch.models.risk.examples import Example
    from adwatch.models.risk.phrases import Phrases

# The sample's size bounds time and memory, however large the feed.
MAX_UNLABELLED = 100_000
PLOT_FORMATS = (".png", ".svg", ".pdf")

LabelledFiles = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE...]", allow_dash=True, help="Ads or labelling sheets. The field label is 1, 0, or absent."
    ),
]
# These don't read ADWATCH_STATE: it would add verdicts to files unasked.
Verdicts = Annotated[
    Path | None, typer.Option("--state", metavar="DIR", help="Also read this store's ads, labelled by its verdicts.")
]
PhraseFile = Annotated[
    Path | None, typer.Option("--phrases", metavar="FILE", help="Your own phrase lists for the indicators.")
]
WithOrigin = Annotated[
    bool,
    typer.Option("--with-origin", help="Read nationality and ethnicity, as the paper does. For research, not review."),
]
MaxUnlabelled = Annotated[int, typer.Option(min=0, metavar="N", help="Use a sample of at most N unlabelled ads.")]
FilterLeaves = Annotated[
    int,
    typer.Option(
        min=0, metavar="N", help="Filter out unlabelled ads with no indicator until N are left. The paper has 0."
    ),
]


@train.command("risk")
def train_risk(
    models: NewModels,
    files: LabelledFiles = None,
    state: Verdicts = None,
    phrases: PhraseFile = None,
    with_origin: WithOrigin = False,
    trust_indicators: Annotated[
        bool, typer.Option("--trust-indicators", help="Every indicator raises the priority, whatever the labels say.")
    ] = False,
    words_of: Annotated[
        str, typer.Option(metavar="CODES", help="Weigh only the ordinary words of these languages, such as en,es.")
    ] = "",
    weights: Annotated[
        tuple[float, float, float] | None,
        typer.Option(metavar="CL CR CS", help="Use these weights and trust the indicators, without cross-validating."),
    ] = None,
    unexplained_limit: Annotated[
        float | None,
        typer.Option(min=0.01, max=100, metavar="LOG_ODDS", help="The most that wording with no indicator may add."),
    ] = None,
    max_unlabelled: MaxUnlabelled = MAX_UNLABELLED,
    filter_leaves: FilterLeaves = FILTER_LEAVES,
    note: Annotated[str, typer.Option(metavar="TEXT", help="A note to keep in the model's card.")] = "",
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train the review priority from a few labelled ads and many unlabelled ones."""
    from adwatch.models.names.tagger import NameTagger
    from adwatch.models.risk.training.trainer import MAX_LABELS, Options, train_model
    from adwatch.stream.output import print_message, print_rows

    if models.exists() and not models.is_dir():
        raise AdwatchError(f"--models: {models} is not a folder")
    if weights and (weights[0] <= 0 or not all(0 <= weight < float("inf") for weight in weights)):
        raise typer.BadParameter("Cl must be above 0, and Cr and Cs 0 or more", param_hint="--weights")
    lists = _read_phrases(phrases, with_origin)
    options = Options(
        with_origin, trust_indicators, filter_leaves, words_of.replace(",", " ").split(), weights, unexplained_limit
    )
    with _examples(files, state, max_unlabelled, region, date_order, fields, encoding) as examples:
        if sum(example.label is not None for example in examples) > MAX_LABELS:
            print_message(f"a sample of {MAX_LABELS:,} labels is used, and the other ads count as unlabelled")
        tagger = NameTagger.load(models if models.is_dir() else None)
        model = train_model(examples, lists, options, tagger.find)
        print_rows([model.card])
        if note:
            model.card["note"] = note
        model.save(models / "risk", lists)
        if model.card["cross_validated_auc"] < 0.6:
            print_message("on held-out labels, this model does little better than chance. Label more ads")
        print_message(f"wrote {models / 'risk'}. Use it with --models {models}")


@evaluate.command("risk")
def evaluate_risk(
    files: LabelledFiles = None,
    state: Verdicts = None,
    labels: Annotated[
        int, typer.Option(min=20, max=4000, metavar="N", help="Use at most N labels, and the other ads as unlabelled.")
    ] = 500,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Plot AUC against the number of labels, as png, svg or pdf.")
    ] = None,
    phrases: PhraseFile = None,
    with_origin: WithOrigin = False,
    max_unlabelled: MaxUnlabelled = 10_000,
    filter_leaves: FilterLeaves = FILTER_LEAVES,
    models: Models = None,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print ten-fold metrics of S3VM-R and its baselines, the indicators by χ², and AUC by number of labels."""
    from adwatch.models.names.tagger import NameTagger
    from adwatch.models.risk.training.evaluation import Evaluation, plot_curve
    from adwatch.models.risk.training.trainer import Options, limit_labels
    from adwatch.stream.output import print_message, print_rows

    if plot and (plot.suffix.lower() not in PLOT_FORMATS or not plot.parent.is_dir()):
        raise typer.BadParameter(f"give a {', '.join(PLOT_FORMATS)} file in a folder that exists", param_hint="--plot")
    lists, options = _read_phrases(phrases, with_origin), Options(with_origin, filter_leaves=filter_leaves)
    with _examples(files, state, max_unlabelled, region, date_order, fields, encoding) as examples:
        evaluation = Evaluation(limit_labels(examples, labels), lists, options, NameTagger.load(models).find)
        used = evaluation.labels
        print_message(
            f"{len(used):,} labels, {used.sum():,} of them 1, and {evaluation.ads.shape[0] - len(used):,} unlabelled"
            " ads. F1 is the indicators and F2 is TF-IDF"
        )
        print_rows(evaluation.metrics())
        print_rows(evaluation.indicators())
        print_rows(curve := evaluation.curve())
        if plot:
            plot_curve(curve, plot)


@app.command()
def label(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="SHEET.csv", help="The new sheet to write.")],
    files: LabelledFiles = None,
    state: Verdicts = None,
    count: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="How many ads to pick.")] = 30,
    models: Models = None,
    max_unlabelled: MaxUnlabelled = MAX_UNLABELLED,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write the ads most worth labelling next, as a sheet that `train risk` reads back."""
    from adwatch.models.risk.active import worth_labelling
    from adwatch.models.risk.scorer import RiskScorer
    from adwatch.stream.output import print_message
    from adwatch.stream.training.labels import write_sheet

    if output.suffix.lower() != ".csv" or not output.parent.is_dir():
        raise typer.BadParameter("give a .csv file in a folder that exists", param_hint="--output")
    if output.exists():
        raise AdwatchError(f"{output} exists, and may hold labels. Give the new sheet another name")
    scorer = RiskScorer.load(models)
    with _examples(files, state, max_unlabelled, region, date_order, fields, encoding) as examples:
        if all(example.label is not None for example in examples):
            raise AdwatchError("there is no unlabelled ad to pick")
        write_sheet(output, picked := worth_labelling(examples, scorer, count))
        print_message(
            f"wrote {len(picked):,} ads to {output}. In its label column, put 1 for of interest and 0 for not. Then"
            " give it to `adwatch train risk` after the same ads"
        )


def _read_phrases(path: Path | None, with_origin: bool) -> "Phrases":
    from adwatch.models.risk.phrases import read_phrases
    from adwatch.models.risk.reader import Reader

    phrases = read_phrases(path)
    Reader(phrases, with_origin).check_phrases()
    return phrases


@contextmanager
def _examples(
    files: list[Path] | None,
    state: Path | None,
    max_unlabelled: int,
    region: str,
    date_order: Order | None,
    fields: list[str] | None,
    encoding: str,
) -> Iterator[list["Example"]]:
    """The store's ads and then the files', so that a label in a sheet overrules a verdict on a whole cluster."""
    from itertools import chain

    from adwatch.models.risk.examples import Collection
    from adwatch.stream.output import print_message
    from adwatch.stream.training.labels import examples_in_feed, examples_in_store

    if not files and not state:
        raise typer.BadParameter("give files of ads, or --state DIR, or both")
    collection = Collection(max_unlabelled)
    with open_feed(files or [], date_order, fields, encoding) as feed:
        for example in chain(examples_in_store(state) if state else (), examples_in_feed(feed, region)):
            collection.add(example)
        examples = collection.examples()
        if collection.relabelled:
            print_message(f"{collection.relabelled:,} copies of an ad have another label than before. The last counts")
        if collection.sampled:
            print_message(f"a sample of {max_unlabelled:,} unlabelled ads is used. --max-unlabelled sets its size")
        yield examples
