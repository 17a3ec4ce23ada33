"""The inspect command: how files would be read."""

from itertools import islice
from typing import TYPE_CHECKING, Any

from adwatch.stream.commands.feeds import DateOrder, Encoding, Fields, chosen_columns
from adwatch.stream.commands.groups import app
from adwatch.stream.commands.options import Files, Region

if TYPE_CHECKING:
    from adwatch.models.masking.masker import MaskedAd

SHOWN_ADS = 3


@app.command()
def inspect(
    files: Files,
    region: Region = "US",
    date_order: DateOrder = None,
    fields: Fields = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Show which column would fill each field, which would be dropped, and a few masked ads. Stores nothing."""
    import sys

    from adwatch.models.masking.key import Key
    from adwatch.models.masking.masker import Masker
    from adwatch.stream.files.feed import Feed
    from adwatch.stream.output import print_message, print_rows, printable
    from adwatch.stream.records.shown import shown

    masker, chosen = Masker(Key.random(), region), chosen_columns(fields)
    for path in files:
        feed = Feed([path], date_order, print_message, fields=chosen, encoding=encoding, checked=False)
        ads = [_row(ad) for ad in masker.mask_all(list(islice(feed, SHOWN_ADS)))]
        ((name, sample),) = feed.samples.items()
        taken = {field: list(map(shown, columns)) for field, columns in sample.survey.taken.items()}
        dropped, doubts = list(map(shown, sample.survey.dropped)), list(map(str, sample.survey.doubts()))
        if sys.stdout.isatty():
            print(printable(name))
            print_rows({"field": field, "from": columns} for field, columns in (taken | {"(dropped)": dropped}).items())
            print_rows(ads)
        else:
            print_rows([{"file": name, "fields": taken, "dropped": dropped, "doubts": doubts, "ads": ads}])
        for doubt in doubts:
            print_message(f"{name}: a run would stop here: {doubt}")


def _row(ad: "MaskedAd") -> dict[str, Any]:
    shown = {field: getattr(ad, field) for field in ("id", "posted_at", "city", "country", "title", "text")}
    return shown | {"identifiers": [found.type for found in ad.identifiers]}
