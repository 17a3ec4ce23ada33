"""The style encoder: train style and eval links."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.commands.feeds import DateOrder, Encoding, Fields, open_feed
from adwatch.stream.commands.groups import evaluate, train
from adwatch.stream.commands.options import Files, Models, NewModels, Region

if TYPE_CHECKING:
    from collections.abc import Sequence

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# What all-MiniLM-L6-v2 reads of a text in sentence-transformers.
MINILM_TOKENS = 256
SEARCH_COLUMNS = [
    "vendors",
    "system",
    "queries",
    "macro_f1",
    "r_precision",
    "precision_at_1",
    "recall_at_10",
    "map_at_10",
]


class Served(StrEnum):
    FAST = "fast"
    TRANSFORMER = "transformer"


@train.command("style")
def train_style(
    models: NewModels,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", allow_dash=True, help="Ads.")] = None,
    # It doesn't read ADWATCH_STATE, which would then clash with files.
    state: Annotated[Path | None, typer.Option(metavar="DIR", help="Train on this store's ads.")] = None,
    label: Annotated[
        str | None, typer.Option(metavar="FIELD", help="The field that names the vendor. Without it, contacts do.")
    ] = None,
    serve: Annotated[
        Served, typer.Option(help="The encoder to write. The transformer takes hundreds of times the CPU to serve.")
    ] = Served.FAST,
    teacher: Annotated[
        bool,
        typer.Option("--teacher", help="Fine-tune the transformer, and let it teach the fast encoder if that helps."),
    ] = False,
    base_model: Annotated[
        str, typer.Option(metavar="NAME", help="The transformer to start from: a Hugging Face name or a folder.")
    ] = MINILM,
    max_tokens: Annotated[int, typer.Option(min=8, metavar="N", help="How much of an ad the transformer reads.")] = 256,
    epochs: Annotated[int, typer.Option(min=1, metavar="N", help="The transformer's passes over the ads.")] = 8,
    hold_out: Annotated[bool, typer.Option(help="Keep a test share out of training, and print its measures.")] = True,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Don't start the fast encoder from the shipped one.")
    ] = False,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train the style encoder on vendors, known from shared contacts or from a field."""
    if bool(files) == bool(state):
        raise typer.BadParameter("give files or --state, and not both")
    if state and label:
        raise typer.BadParameter("a store keeps no labels: its vendors come from contacts", param_hint="--label")
    if models.exists() and not models.is_dir():
        raise AdwatchError(f"--models: {models} is not a folder")

    from adwatch.models.style.corpus import Corpus
    from adwatch.models.style.training import trainer
    from adwatch.stream.output import print_message
    from adwatch.stream.training import vendors

    options = trainer.Options(serve.value, teacher, base_model, max_tokens, epochs, hold_out, from_scratch)
    with open_feed(files or [], date_order, fields, encoding) as feed:
        if label:
            corpus = vendors.labelled_corpus(feed, label, region)
        else:
            connected = vendors.connected_in_state(state) if state else vendors.connected_in_feed(feed, region)
            corpus = Corpus.of((ad.body, vendor, None) for ad, vendor in connected)
        _print_search(trainer.train_style(corpus, models, options, print_message))
        print_message(f"wrote {models / 'style'}. Use it with --models {models}; a store needs `adwatch reindex` first")


@evaluate.command("links")
def evaluate_links(
    files: Files,
    label: Annotated[str, typer.Option(metavar="FIELD", help="The field that names the vendor.")] = "vendor",
    least_ads: Annotated[int, typer.Option(min=2, metavar="N", help="Search for vendors with N texts or more.")] = 5,
    sentence_model: Annotated[
        str, typer.Option(metavar="NAME", help="The pretrained baseline: a Hugging Face name, a folder, or none.")
    ] = MINILM,
    clusters: Annotated[bool, typer.Option(help="Also link the ads in order, and score the clusters.")] = True,
    models: Models = None,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print how well ads find their vendor's others, and how right the clusters are, beside baselines."""
    import numpy as np

    from adwatch.models.folders import model_folder
    from adwatch.models.style import baselines
    from adwatch.models.style.corpus import Corpus
    from adwatch.models.style.encoder import load_encoder, unpack_vectors
    from adwatch.models.style.evaluation import query_groups, search_rows
    from adwatch.stream.output import print_message, print_rows
    from adwatch.stream.training.cluster_scores import cluster_rows
    from adwatch.stream.training.vendors import labelled_ads

    with open_feed(files, date_order, fields, encoding) as feed:
        ads, vendors = zip(*labelled_ads(feed, label, region, models), strict=True)
        corpus = Corpus.of((ad.body, vendor, None) for ad, vendor in zip(ads, vendors, strict=True))
        groups = query_groups(corpus, corpus.trained_on(model_folder("style", models)), least_ads)
        if not groups:
            raise AdwatchError(f"no vendor has {least_ads} different texts. Give more ads, or a lower --least-ads")
        if models and [group.name for group in groups] == ["unseen"]:
            print_message("the model was trained on none of these texts. To tell seen vendors, add its training files")
        rows = {text: row for row, text in enumerate(corpus.texts)}
        text_of_ad = np.array([rows[ad.body] for ad in ads])
        by_text: dict[str, Any] = {}
        if sentence_model != "none":
            from adwatch.models.style.training.transformer import Pooled

            by_text[Path(sentence_model).name] = Pooled(sentence_model, MINILM_TOKENS).embed(corpus.texts)
        by_text.update([baselines.strongest_tfidf(corpus, np.concatenate([group.queries for group in groups]))])
        vectors = {ad.body: ad.vector for ad in ads}
        systems = {
            "adwatch": unpack_vectors(list(vectors.values()), load_encoder(models).dimensions),
            "contacts alone": baselines.contact_vectors(ads, text_of_ad),
            **by_text,
        }
        _print_search(list(search_rows(systems, corpus.vendors, groups)))
        if clusters:
            print_rows(cluster_rows(ads, vendors, models, {name: by_text[name][text_of_ad] for name in by_text}))


def _print_search(rows: "Sequence[dict[str, Any]]") -> None:
    from adwatch.stream.output import print_rows

    print_rows(rows, SEARCH_COLUMNS)
