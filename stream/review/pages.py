"""The pages that only read: the queue, a cluster and its exports, hubs, and decisions."""

import io
import time
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

import msgspec
from flask import Blueprint, Response, abort, current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.case import Case
from adwatch.stream.desk.export import write_ads
from adwatch.stream.desk.history import PAGE_DECISIONS, latest_decisions
from adwatch.stream.review.given import Number, Paging, given
from adwatch.stream.review.picture import draw_picture
from adwatch.stream.review.site import site
from adwatch.stream.review.timeline import draw_timeline
from adwatch.stream.store.lists import Filters
from adwatch.stream.store.records import StoredAd

PAGE_ROWS = 50
PAGE_ADS = 20
PAGE_PAIRS = 4
# The CSV has every ad. A report is for reading.
REPORT_ADS = 200
REPORT_PAIRS = 12

pages = Blueprint("pages", __name__)


class View(Paging):
    """`ad` is the ad in focus, and `person` the place of the person whose ads are listed."""

    ad: Number | None = None
    person: int | None = None


class Export(msgspec.Struct):
    ad: Number
    format: Literal["report", "csv"]


class Listing(NamedTuple):
    """One page of a cluster's different texts, each as its first ad."""

    ads: list[StoredAd]
    total: int
    more: bool


@pages.app_template_global()
def here(**changes: Any) -> str:
    """The present address with some of its fields changed."""
    fields: dict[str, Any] = request.args.to_dict() | {"page": None} | changes
    query = urlencode({name: value for name, value in fields.items() if value not in (None, "")})
    return request.script_root + request.path + (f"?{query}" if query else "")


@pages.get("/")
def queue() -> ResponseReturnValue:
    store, filters, page = site().store, given(Filters), given(Paging).page
    site().record_list_view("queue")
    with store.snapshot():
        numbers, counts = store.lists.alerted(filters, PAGE_ROWS + 1, (page - 1) * PAGE_ROWS), store.lists.open_counts()
        clusters = list(map(Clusters(store).get, numbers[:PAGE_ROWS]))
    more = len(numbers) > PAGE_ROWS
    return render_template("queue.html", clusters=clusters, more=more, counts=counts, filters=filters, page=page)


@pages.get("/lone")
def lone() -> ResponseReturnValue:
    store, filters, page = site().store, given(Filters), given(Paging).page
    site().record_list_view("lone_ads")
    with store.snapshot():
        found = list(store.lists.lone(filters, page * PAGE_ROWS + 1).items())[(page - 1) * PAGE_ROWS :]
        clusters, ads = Clusters(store), {ad.number: ad for ad in store.ads.by_number(ad for _, ad in found)}
        rows = [(clusters.get(number), ads[ad]) for number, ad in found[:PAGE_ROWS]]
        texts = store.texts.get(ad.text for ad in ads.values())
    return render_template("lone.html", rows=rows, more=len(found) > PAGE_ROWS, texts=texts, filters=filters, page=page)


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
            focus = number if "focus" in request.args else None
            return redirect(url_for(".cluster", cluster_id=cluster_id, ad=focus, _anchor="pairs" if focus else None))
        return cluster_page(cluster_number)


@pages.post("/export")
def export() -> ResponseReturnValue:
    store, asked = site().store, given(Export)
    with store.snapshot():
        case = Case(store, _cluster_of(asked.ad))
        name = case.cluster.id_to_be
        site().audit.record(g.analyst, "export", asked.format, cluster_id=name, ads=case.cluster.summary.ads)
        if asked.format == "csv":
            # With its byte order mark, so that Excel reads it as UTF-8.
            file = io.StringIO(newline="")
            write_ads(case, file)
            response, suffix = Response(file.getvalue().encode("utf-8-sig"), mimetype="text/csv"), "csv"
        else:
            parts = _parts(case, _listing(case, View(), REPORT_ADS), REPORT_PAIRS)
            style = Path(current_app.root_path, "static", "style.css").read_text("utf-8")
            response, suffix = Response(render_template("report.html", style=style, now=time.time(), **parts)), "html"
    response.headers.set("Content-Disposition", "attachment", filename=f"cluster-{name}.{suffix}")
    return response


@pages.get("/hubs")
def hubs() -> ResponseReturnValue:
    store, page = site().store, given(Paging).page
    site().record_list_view("hubs")
    with store.snapshot():
        found = store.identifiers.describe_hubs(PAGE_ROWS + 1, (page - 1) * PAGE_ROWS)
    return render_template("hubs.html", hubs=found[:PAGE_ROWS], more=len(found) > PAGE_ROWS, page=page)


@pages.get("/decisions")
def decisions() -> ResponseReturnValue:
    store, page = site().store, given(Paging).page
    site().record_list_view("decisions")
    with store.snapshot():
        found = latest_decisions(Clusters(store), page)
    shown, more = found[:PAGE_DECISIONS], len(found) > PAGE_DECISIONS
    return render_template("decisions.html", decisions=shown, more=more, page=page)


def _cluster_of(ad: int) -> int:
    number = site().store.ads.cluster_of(ad)
    return number or abort(404, "That ad is not in the store. It may have expired or been erased.")


def cluster_page(number: int, note: str = "") -> str:
    """`note` is one that the analyst has written, and that is not saved yet."""
    view = given(View)
    case = Case(site().store, number, view.ad)
    site().audit.record(g.analyst, "view", "cluster", cluster_id=case.cluster.id_to_be)
    return render_template(
        "cluster.html", view=view, note=note, **_parts(case, _listing(case, view, PAGE_ADS), PAGE_PAIRS)
    )


def _listing(case: Case, view: View, size: int) -> Listing:
    """The newest texts first, after any that states an age under 18."""
    wanted = [ads for text, ads in case.copies.items() if view.person is None or view.person in case.offered[text]]
    wanted.sort(key=lambda ads: -ads[-1].number)
    if case.cluster.level == "urgent":
        wanted.sort(key=lambda ads: not any(ad.under_18 for ad in ads))
    firsts = [ads[0] for ads in wanted[(view.page - 1) * size : view.page * size]]
    read = {ad.number: ad for ad in case.read(firsts)}
    return Listing([read[post.number] for post in firsts], len(wanted), len(wanted) > view.page * size)


def _parts(case: Case, listing: Listing, pairs: int) -> dict[str, Any]:
    shown = [*listing.ads, case.focus] if case.focus else listing.ads
    return {
        "case": case,
        "cluster": case.cluster,
        "focus": case.focus,
        "listing": listing,
        "pairs": case.pairs(pairs),
        "picture": draw_picture(case),
        "texts": case.store.texts.get(ad.text for ad in shown),
        "timeline": draw_timeline(case),
    }
