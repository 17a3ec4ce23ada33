"""The search page. A query comes by POST and stays in memory, so it is in no address, history, log or file."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from adwatch.schemas.ad import MAX_CHARACTERS
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.clusters.cluster import Cluster
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.picture_search import PictureSearch
from adwatch.stream.desk.results import by_cluster
from adwatch.stream.desk.search import Hits, Search
from adwatch.stream.desk.tokens import contact_label
from adwatch.stream.review.given import page_of, posted
from adwatch.stream.review.site import Found, site
from adwatch.stream.review.wording import sentence
from adwatch.stream.store.records import StoredAd, Text
from adwatch.stream.store.store import Store

MOST_ADS = 5000
PAGE_CLUSTERS = 15
# A page shows about so many ads, and of each cluster at least so many. The cluster's own page has the rest.
PAGE_ADS = 30
FEWEST_SAMPLES = 4

searching = Blueprint("searching", __name__)


class SearchForm(msgspec.Struct):
    """What was typed, or the token of a contact that was clicked."""

    query: str = ""
    token: str = ""


class Result(NamedTuple):
    """A cluster, the best of its ads that one way found, and how many those are."""

    cluster: Cluster
    samples: list[tuple[StoredAd, Text]]
    ads: int


class Section(NamedTuple):
    hits: Hits
    clusters: int
    results: list[Result]


@searching.get("/search")
def form() -> ResponseReturnValue:
    return render_template("search.html")


@searching.post("/search")
def search() -> ResponseReturnValue:
    store, asked = site().store, posted(SearchForm)
    typed = asked.query.replace("\r\n", "\n").strip()
    if asked.token:
        if not (contacts := store.lists.starting_with([asked.token])):
            abort(404, "No ad has that contact any more.")
        typed = contact_label(contacts[0].type, contacts[0].token)
    if not 0 < len(typed) <= MAX_CHARACTERS:
        flash(f"Type something to look for, of {MAX_CHARACTERS:,} characters at most.", "refused")
        return redirect(url_for(".form"), 303)
    search = Search(store, site().masker, typed, MOST_ADS)
    if (number := search.cluster()) is not None:
        site().audit.record(g.analyst, "search", "cluster", tokens=search.tokens())
        return redirect(url_for("pages.cluster", cluster_id=Clusters(store).get(number).id), 303)
    query = search.query
    # Of the tokens that it might have, those that ads do have are the ones to name.
    known = store.identifiers.sharing(one.token for one in query.identifiers)
    contacts = [one for one in query.identifiers if one.token in known]
    contacts += [one for one in query.contacts if all(other.type != one.type for other in contacts)][:1]
    return _show(Found(typed, search.any_way(), contacts, query.terms, query.has_contact, query.is_pasted_ad), search)


@searching.post("/search-picture")
def by_picture() -> ResponseReturnValue:
    """The picture is hashed in memory, and is neither kept nor shown."""
    store, picture = site().store, request.files["picture"].read()
    try:
        search = PictureSearch(store, site().settings.key, picture, MOST_ADS)
    except AdwatchError as error:
        flash(f"{sentence(str(error))}.", "refused")
        return redirect(url_for(".form"), 303)
    return _show(Found("", search.any_way(), store.lists.starting_with(search.tokens()), origin="picture"), search)


def _show(found: Found, search: Search | PictureSearch) -> ResponseReturnValue:
    ways = ",".join(each.way for each in found.hits)
    site().audit.record(g.analyst, "search", ways or None, ads=len(found.ads), tokens=search.tokens())
    return redirect(url_for(".results", name=site().remember(found)), 303)


@searching.get("/search/<name>")
def results(name: str) -> ResponseReturnValue:
    if (found := site().recall(name)) is None:
        flash("Those results are no longer kept. Search again.", "refused")
        return redirect(url_for(".form"))
    store = site().store
    site().record_list_view("results")
    with store.snapshot():
        grouped = [list(by_cluster(store, hits.ads, ranked=bool(hits.likeness)).items()) for hits in found.hits]
        longest = range(max(map(len, grouped), default=0))
        rows, pager = page_of(lambda most, skipped: longest[skipped : skipped + most], PAGE_CLUSTERS)
        sections = [
            Section(hits, len(groups), _results(store, [groups[row] for row in rows if row < len(groups)]))
            for hits, groups in zip(found.hits, grouped, strict=True)
        ]
        sharing = store.identifiers.sharing(one.token for one in found.contacts)
    return render_template("search.html", name=name, found=found, sharing=sharing, sections=sections, **pager)


def _results(store: Store, groups: Sequence[tuple[int, list[int]]]) -> list[Result]:
    most, clusters = max(PAGE_ADS // max(len(groups), 1), FEWEST_SAMPLES), Clusters(store)
    ads = {ad.number: ad for ad in store.ads.by_number(ad for _, found in groups for ad in found[:most])}
    texts = store.texts.get(ad.text for ad in ads.values())
    return [
        Result(clusters.get(number), [(ads[ad], texts[ads[ad].text]) for ad in found[:most]], len(found))
        for number, found in groups
    ]
