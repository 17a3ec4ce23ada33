"""Commands on the store, and the one that trains the link model."""

from pathlib import Path
from typing import Annotated

import typer

from adwatch.stream.commands.feeds import DateOrder, Encoding, Fields, open_feed
from adwatch.stream.commands.groups import app, train
from adwatch.stream.commands.options import Files, Models, NewModels, Region, State


@app.command()
def clusters(state: State) -> None:
    """Print every cluster that has two ads or an alert, the most pressing first."""
    from adwatch.stream.linking.listing import list_clusters
    from adwatch.stream.linking.store import Store
    from adwatch.stream.output import print_rows

    with Store.open(state, None) as store, store.snapshot():
        print_rows(list_clusters(store), columns=["cluster_id", "level", "priority", "kind", "ad_count", "names"])


@app.command()
def backup(
    state: State, target: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new folder for the copy.")]
) -> None:
    """Copy the store while the link worker runs. The copy works as a state folder."""
    from adwatch.stream.linking.store import Store
    from adwatch.stream.output import print_message

    with Store.open(state, None) as store:
        store.backup(target)
    print_message(f"copied the store to {target}. The key is not in it, and needs a backup of its own")


@app.command()
def reindex(state: State, models: Models = None) -> None:
    """Move the store to a new style model. Clusters and verdicts stay as they are."""
    from adwatch.stream.linking import reindex
    from adwatch.stream.linking.store import Store
    from adwatch.stream.output import print_message, show_progress

    with Store.open(state, None) as store:
        done: list[int] = []
        with show_progress(lambda: (sum(done), "embedding"), store.value("SELECT count(*) FROM texts")):
            reindex.reindex(store, models, done.append)
    print_message(f"embedded {sum(done):,} texts again")


@train.command("links")
def train_links(
    files: Files,
    models: NewModels,
    label: Annotated[str, typer.Option(metavar="FIELD", help="The field that names the vendor.")] = "vendor",
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train the link model on three files or more of known vendors. An ad with no vendor counts as a lone poster's."""
    from adwatch.stream.linking.training import train_judge
    from adwatch.stream.output import print_message
    from adwatch.stream.vendors import labelled_files

    with open_feed(files, date_order, fields, encoding) as feed:
        train_judge(labelled_files(feed, label, region), print_message).save(models / "links")
        print_message(f"wrote {models / 'links'}. Use it with --models {models}")
