"""The search page. A query comes by POST and is not kept, so it is in no address, history or log."""

from typing import NamedTuple

import msgspec
from flask import Blueprint, abort, flash, g, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from adwatch.schemas.ad import MAX_CHARACTERS
from adwatch.stream.clusters.cluster import Cluster
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.results import by_cluster
from adwatch.stream.desk.search import Hits, Search, by_token
from adwatch.stream.review.given import Paging, given
from adwatch.stream.review.site import Found, site
from adwatch.stream.store.records import StoredAd, Text
from adwatch.stream.store.store import Store

MOST_ADS = 5000
PAGE_CLUSTERS = 15

searching = Blueprint("searching", __name__)


class Query(msgspec.Struct):
    """What was typed, or the token of a contact that was clicked."""

    query: str = ""
    token: str = ""


class Result(NamedTuple):
    """A cluster, the best of its ads that were found, and how many those are."""

    cluster: Cluster
    ad: StoredAd
    text: Text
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
    store, asked = site().store, given(Query)
    if asked.token:
        if not store.identifiers.get(asked.token):
            abort(404, "No ad has that contact any more.")
        tokens, found = [asked.token], Found([by_token(store, asked.token, MOST_ADS)], [], True)
    elif not 0 < len(asked.query.strip()) <= MAX_CHARACTERS:
        flash(f"Type something to look for, of {MAX_CHARACTERS:,} characters at most.", "refused")
        return redirect(url_for(".form"), 303)
    else:
        search = Search(store, site().masker, asked.query, MOST_ADS)
        tokens = search.tokens()
        if (number := search.cluster()) is not None:
            site().audit.record(g.analyst, "search", "cluster", tokens=tokens)
            return redirect(url_for("pages.cluster", cluster_id=Clusters(store).get(number).id), 303)
        hits = search.any_way()
        # Words are kept only if ads have them, and ads hold no contact.
        words = search.query.words if any(each.way in ("name", "words") for each in hits) else []
        found = Found(hits, words, search.query.has_contact)
    ways, ads = ",".join(each.way for each in found.hits), sum(len(each.ads) for each in found.hits)
    site().audit.record(g.analyst, "search", ways or None, ads=ads, tokens=tokens)
    return redirect(url_for(".results", name=site().remember(found)), 303)


@searching.get("/search/<name>")
def results(name: str) -> ResponseReturnValue:
    if (found := site().searches.get(name)) is None:
        flash("Those results are no longer kept. Search again.", "refused")
        return redirect(url_for(".form"))
    store, page = site().store, given(Paging).page
    site().record_list_view("results")
    with store.snapshot():
        sections = [_section(store, hits, page) for hits in found.hits]
    more = any(section.clusters > page * PAGE_CLUSTERS for section in sections)
    return render_template("search.html", found=found, sections=sections, page=page, more=more)


def _section(store: Store, hits: Hits, page: int) -> Section:
    groups = by_cluster(store, hits.ads, ranked=hits.way == "similar")
    numbers = list(groups)[(page - 1) * PAGE_CLUSTERS : page * PAGE_CLUSTERS]
    clusters = list(map(Clusters(store).get, numbers))
    best = {ad.cluster: ad for ad in store.ads.by_number(groups[n][0] for n in numbers)}
    texts = store.texts.get(ad.text for ad in best.values())
    results = [
        Result(cluster, best[number], texts[best[number].text], len(groups[number]))
        for number, cluster in zip(numbers, clusters, strict=True)
    ]
    return Section(hits, len(groups), results)
