"""The pages that only read: the queue, a cluster and its exports, hubs, and decisions."""

from datetime import UTC, datetime, timedelta
from typing import Literal

import msgspec
from flask import Blueprint, Response, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from adwatch.models.places.gazetteer import find_place
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.case import Case
from adwatch.stream.desk.history import PAGE_DECISIONS, latest_decisions
from adwatch.stream.desk.shared_contacts import describe_hub
from adwatch.stream.review.given import Number, given, page_of, posted, tell
from adwatch.stream.review.handover import export_case
from adwatch.stream.review.layout import ads_in_order, parts_of
from adwatch.stream.review.site import site
from adwatch.stream.review.wording import clip
from adwatch.stream.store.lists import Filters

PAGE_ROWS = 50
PAGE_ADS = 20
PAGE_PAIRS = 4

pages = Blueprint("pages", __name__)


class View(msgspec.Struct):
    """`ad` is the ad in focus, `person` the place of the person whose ads are listed, and `found` names a search."""

    ad: Number | None = None
    person: int | None = None
    found: str = ""


class Export(msgspec.Struct):
    ad: Number
    format: Literal["html", "csv", "xlsx", "json", "graphml"]


@pages.get("/")
def queue() -> ResponseReturnValue:
    store, filters = site().store, _filters()
    site().record_list_view("queue")
    with store.snapshot():
        numbers, pager = page_of(lambda most, skipped: store.lists.alerted(filters, most, skipped), PAGE_ROWS)
        clusters, counts = list(map(Clusters(store).get, numbers)), store.lists.open_counts()
        watches = {one.number: one for one in store.watches.get({n for one in clusters for n in one.summary.watches})}
    lists = {"clusters": clusters, "counts": counts, "watches": watches}
    return render_template("queue.html", filters=filters, is_empty=not store.lists.has_ads(), **lists, **pager)


@pages.get("/lone")
def lone() -> ResponseReturnValue:
    store, filters = site().store, _filters()
    site().record_list_view("lone_ads")
    with store.snapshot():
        found, pager = page_of(
            lambda most, skipped: list(store.lists.lone(filters, most + skipped).items())[skipped:], PAGE_ROWS
        )
        clusters, ads = Clusters(store), {ad.number: ad for ad in store.ads.by_number(ad for _, ad in found)}
        rows = [(clusters.get(number), ads[ad]) for number, ad in found]
        texts = store.texts.get(ad.text for ad in ads.values())
    is_empty = not store.lists.has_ads()
    return render_template("lone.html", rows=rows, texts=texts, filters=filters, is_empty=is_empty, **pager)


@pages.get("/clusters/<cluster_id>")
def cluster(cluster_id: str) -> ResponseReturnValue:
    store = site().store
    with store.snapshot():
        if (number := store.clusters.resolve(cluster_id)) is None:
            abort(404, "No cluster has that id. Its ads may have expired or been erased.")
        return cluster_page(number)


@pages.get("/ads/<int(max=4611686018427387904):number>")
def ad(number: int) -> ResponseReturnValue:
    """An ad's cluster. A lone ad has no cluster id, so its page is here."""
    store = site().store
    with store.snapshot():
        cluster_number = _cluster_of(number)
        if cluster_id := Clusters(store).get(cluster_number).id:
            return redirect(url_for(".cluster", cluster_id=cluster_id, found=request.args.get("found")))
        return cluster_page(cluster_number)


@pages.post("/export")
def export() -> ResponseReturnValue:
    store, asked = site().store, posted(Export)
    with store.snapshot():
        case = Case(store, _cluster_of(asked.ad))
        response = Response(
            export_case(case, asked.format, g.analyst, site().audit), mimetype="application/octet-stream"
        )
    response.headers.set(
        "Content-Disposition", "attachment", filename=f"cluster-{case.cluster.id_to_be}.{asked.format}"
    )
    return response


@pages.get("/hubs")
def hubs() -> ResponseReturnValue:
    store = site().store
    site().record_list_view("hubs")
    with store.snapshot():
        found, pager = page_of(store.identifiers.describe_hubs, PAGE_ROWS)
        return render_template("hubs.html", contacts=[describe_hub(store, hub) for hub in found], **pager)


@pages.get("/decisions")
def decisions() -> ResponseReturnValue:
    store = site().store
    site().record_list_view("decisions")
    with store.snapshot():
        _, pager = page_of(store.decisions.latest, PAGE_DECISIONS)
        return render_template("decisions.html", decisions=latest_decisions(Clusters(store), pager["page"]), **pager)


def cluster_page(number: int, note: str = "") -> str:
    """`note` is one that the analyst has written, and that is not saved yet."""
    view = given(View)
    case = Case(site().store, number, view.ad)
    own = case.cluster
    g.path = url_for("pages.cluster", cluster_id=own.id) if own.id else url_for("pages.ad", number=own.summary.oldest)
    if view.person is not None and not 0 <= view.person < len(case.people):
        view.person = None
    found = site().recall(view.found)
    matches = found.ads.intersection(post.number for copies in case.copies.values() for post in copies) if found else ()
    listed = ads_in_order(case, view.person, matches)
    shown, pager = page_of(lambda most, skipped: listed[skipped : skipped + most], PAGE_ADS)
    site().audit.record(g.analyst, "view", "cluster", cluster_id=own.id_to_be)
    return render_template(
        "cluster.html", view=view, note=note, found=found, matches=matches, **pager, **parts_of(case, shown, PAGE_PAIRS)
    )


def _filters() -> Filters:
    filters = given(Filters)
    if filters.since and filters.until and filters.since > filters.until:
        tell("“From” was after “To”, so the two dates are taken the other way round.")
        filters = replace(filters, since=filters.until, until=filters.since)
    if request.args.get("new"):
        filters = replace(filters, new_since=datetime.now(UTC) - timedelta(days=1))
    if near := request.args.get("near", "").strip():
        filters = replace(filters, centre=find_place(near, site().settings.region))
        if filters.centre is None:
            tell(f"No town is known as “{clip(near, 40)}”, so distance is left out. Try it with its state or country.")
    return filters


def _cluster_of(ad: int) -> int:
    number = site().store.ads.cluster_of(ad)
    return number or abort(404, "That ad is not in the store. It may have expired or been erased.")
