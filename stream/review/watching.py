"""The list of watches, and the forms that add and remove one."""

import msgspec
from flask import Blueprint, abort, flash, g, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from adwatch.models.masking.finder import find_contacts
from adwatch.schemas.alert import WatchKind
from adwatch.stream.desk.decisions import Refused
from adwatch.stream.desk.search import Hits, Way
from adwatch.stream.desk.watches import Watch, Watches, list_watches
from adwatch.stream.review.given import Number, page_of, posted
from adwatch.stream.review.searching import MOST_ADS
from adwatch.stream.review.site import Found, site
from adwatch.stream.review.wording import some
from adwatch.stream.store.word_index import plain_words

PAGE_WATCHES = 50
_WAYS: dict[WatchKind, Way] = {"contact": "contact", "name": "name", "phrase": "words"}

watching = Blueprint("watching", __name__, url_prefix="/watches")


class NewWatch(msgspec.Struct):
    """What was typed, or the name of a search whose query is to be watched."""

    value: str = ""
    search: str = ""
    note: str = ""


class OnWatch(msgspec.Struct):
    watch: Number


@watching.get("")
def watches() -> ResponseReturnValue:
    store = site().store
    site().record_list_view("watches")
    with store.snapshot():
        found, pager = page_of(lambda most, skipped: list_watches(store, most, skipped), PAGE_WATCHES)
    return render_template("watches.html", watches=found, **pager)


@watching.post("/add")
def add() -> ResponseReturnValue:
    form = posted(NewWatch)
    try:
        added = _add_searched(form) if form.search else [_watches().add(form.value, note=form.note)]
    except Refused as error:
        flash(str(error), "refused")
        return redirect(url_for("searching.results", name=form.search) if form.search else url_for(".watches"), 303)
    flash(f"Watching {some([one.label for one in added], 4)}. A new ad that matches will come to the queue.", "done")
    return redirect(url_for(".watches"), 303)


@watching.post("/remove")
def remove() -> ResponseReturnValue:
    flash(f"No longer watching {_watches().remove(posted(OnWatch).watch).label}.", "done")
    return redirect(url_for(".watches"), 303)


@watching.post("/matches")
def matches() -> ResponseReturnValue:
    store, number = site().store, posted(OnWatch).watch
    [watch] = store.watches.get([number]) or abort(404, "That watch has been removed.")
    ads = store.watches.matched_by(number, MOST_ADS + 1)
    terms = [] if watch.kind == "contact" else plain_words([watch.label])
    hits = Hits(_WAYS[watch.kind], ads[:MOST_ADS], len(ads) > MOST_ADS, terms=terms)
    site().audit.record(g.analyst, "search", "watch", ads=len(hits.ads))
    found = Found(watch.label, [hits], origin="watch")
    return redirect(url_for("searching.results", name=site().remember(found)), 303)


def _add_searched(form: NewWatch) -> list[Watch]:
    """Of a pasted ad or tip, each contact is watched."""
    if (found := site().recall(form.search)) is None:
        raise Refused("Nothing is watched yet.")
    if found.origin == "picture":
        return [_watches().add_token(one.token, form.note) for one in found.contacts]
    if not found.is_pasted_ad:
        return [_watches().add(found.typed, note=form.note)]
    contacts = [span for span in find_contacts(found.typed, site().settings.region) if span.value]
    if not contacts:
        raise Refused("That has no contact to watch. Search for a name or a short phrase of it, and watch that.")
    return [_watches().add(found.typed[span.start : span.end], "contact", form.note) for span in contacts]


def _watches() -> Watches:
    return Watches(g.analyst, site().store, site().audit, site().masker)
