"""Commands on the store, and those that train and measure linking."""

from datetime import datetime
from typing import Annotated

import typer

from adwatch.stream.commands.feeds import DateOrder, Encoding, Fields, open_feed
from adwatch.stream.commands.groups import app, evaluate, train
from adwatch.stream.commands.options import Files, Models, NewModels, Region, State

VendorField = Annotated[str, typer.Option(metavar="FIELD", help="The field that names the vendor.")]
DAY_OR_TIME = ["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S%z"]


@app.command()
def clusters(
    state: State,
    since: Annotated[
        datetime | None,
        typer.Option(
            formats=DAY_OR_TIME, metavar="DATE", help="Only those with a new ad or alert from then on, in UTC."
        ),
    ] = None,
) -> None:
    """Print every cluster that has two ads or an alert, the most pressing first."""
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_rows

    with Monitor(state, create=False) as monitor:
        columns = ["cluster_id", "level", "confidence", "priority", "kind", "verdict", "ad_count", "names"]
        print_rows(monitor.clusters(since), columns)


@app.command()
def reindex(state: State, models: Models = None) -> None:
    """Bring the store's names, priorities, vectors and links up to the models. Decisions stay as they are."""
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_message, show_progress

    with Monitor(state, models=models, create=False) as monitor:
        done: list[int] = []
        with show_progress(lambda: (sum(done), "reindexing"), monitor.store.texts.count()):
            monitor.reindex(done.append)
    print_message(f"read {sum(done):,} texts again")


@train.command("links")
def train_links(
    files: Files,
    models: NewModels,
    label: VendorField = "vendor",
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train the link model on three files or more of known vendors. An ad with no vendor counts as a lone poster's."""
    from adwatch.stream.output import print_message
    from adwatch.stream.training.links import train_judge
    from adwatch.stream.training.vendors import labelled_files

    with open_feed(files, date_order, fields, encoding) as feed:
        train_judge(*labelled_files(feed, label, region, models if models.is_dir() else None), print_message).save(
            models / "links"
        )
        print_message(f"wrote {models / 'links'}. Use it with --models {models}")


@evaluate.command("leads")
def eval_leads(
    files: Files,
    label: VendorField = "vendor",
    shuffle: Annotated[
        int | None, typer.Option(metavar="SEED", help="Mix the files' ads, in an order that the seed decides.")
    ] = None,
    models: Models = None,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print how many groups get a lead and how many leads are true, beside contacts alone.

    The field `people` gives the number of people whom an ad's vendor advertises. Three or more make a group.
    """
    import random

    from adwatch.schemas.errors import AdwatchError
    from adwatch.stream.output import print_rows
    from adwatch.stream.training.lead_scores import lead_rows
    from adwatch.stream.training.vendors import labelled_files

    with open_feed(files, date_order, fields, encoding) as feed:
        labelled, people = labelled_files(feed, label, region, models)
        if not people:
            raise AdwatchError("no ad has the field people, with the number of people whom its vendor advertises")
        stream = [ad for file in labelled for ad in file]
        if shuffle is not None:
            random.Random(shuffle).shuffle(stream)
        print_rows(lead_rows(stream, people, models))
