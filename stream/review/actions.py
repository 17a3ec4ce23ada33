"""The forms by which an analyst decides. Each leads back to a page that says what was done, and offers to undo it."""

from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import msgspec
from flask import Blueprint, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from adwatch.schemas.alert import Verdict
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.decisions import Analyst, Overtaken, Refused
from adwatch.stream.desk.history import VERDICTS
from adwatch.stream.review.given import Number, given
from adwatch.stream.review.pages import cluster_page
from adwatch.stream.review.site import site

actions = Blueprint("actions", __name__, url_prefix="/decide")


class OnCluster(msgspec.Struct, kw_only=True):
    """`ad` stands for the cluster, and the page goes back to wherever that ad is afterwards."""

    ad: Number


class VerdictForm(OnCluster):
    verdict: Verdict
    stamp: str
    cluster_id: str = ""
    note: str = ""


class CutForm(OnCluster):
    other: Number


class MergeForm(OnCluster):
    """The other cluster is given by an id that was typed, or by one of its ads."""

    target: str = ""
    other: Number | None = None


class NameForm(OnCluster):
    name: str
    same_as: str = ""


class HubForm(msgspec.Struct):
    token: str


class UndoForm(msgspec.Struct):
    decision: Number


@actions.post("/verdict")
def verdict() -> ResponseReturnValue:
    form = given(VerdictForm)
    # A browser counts a line break as one character, and sends two.
    store, note = site().store, form.note.replace("\r\n", "\n")
    # The ad may have been taken out of the cluster that the analyst is looking at.
    number = store.clusters.resolve(form.cluster_id) or store.ads.cluster_of(form.ad)
    try:
        decision = _analyst().give_verdict(
            store.ads.numbers_in(number, 1)[0] if number else form.ad, form.verdict, note, form.stamp
        )
    except Overtaken as error:
        flash(f"{error} This is how it stands now, and your note is kept below.", "refused")
        with store.snapshot():
            return cluster_page(number or 0, note), 409
    _done(f"Marked as {VERDICTS[form.verdict].lower()}.", decision)
    alerted = bool(Clusters(store).get(number or 0).level)
    return redirect(url_for("pages.queue" if alerted else "pages.lone") + _filters(alerted), 303)


@actions.post("/remove")
def remove() -> ResponseReturnValue:
    decision = _analyst().remove_ad(given(OnCluster).ad)
    _done("The ad is out of this cluster, and will not be linked to it again.", decision)
    return _to_largest_part(decision)


@actions.post("/cut")
def cut() -> ResponseReturnValue:
    form = given(CutForm)
    decision = _analyst().cut_link(form.ad, form.other)
    _done("Those two ads will stay apart.", decision)
    return _to_largest_part(decision)


@actions.post("/merge")
def merge() -> ResponseReturnValue:
    form = given(MergeForm)
    _done("The clusters are merged.", _analyst().merge(form.ad, form.other or form.target.strip()))
    return _to_ad(form.ad)


@actions.post("/same-person")
def same_person() -> ResponseReturnValue:
    form = given(NameForm)
    _done("The two names now count as one person.", _analyst().same_person(form.ad, form.name, form.same_as))
    return _to_ad(form.ad)


@actions.post("/no-name")
def no_name() -> ResponseReturnValue:
    form = given(NameForm)
    _done("The word no longer counts as a name, in any cluster.", _analyst().no_name(form.ad, form.name))
    return _to_ad(form.ad)


@actions.post("/restore")
def restore() -> ResponseReturnValue:
    _done("The contact links its ads again.", _analyst().restore_hub(given(HubForm).token))
    return redirect(url_for("pages.hubs"), 303)


@actions.post("/undo")
def undo() -> ResponseReturnValue:
    _analyst().undo(given(UndoForm).decision)
    flash("Undone.", "done")
    return _back()


@actions.errorhandler(Refused)
def refused(error: Refused) -> ResponseReturnValue:
    flash(str(error), "refused")
    return _back()


def _analyst() -> Analyst:
    return Analyst(g.analyst, site().store, site().audit, site().settings.region)


def _done(message: str, decision: int) -> None:
    flash(message, f"done {decision}")


def _filters(alerted: bool) -> str:
    """The filters that the analyst last had on that list. The page's script keeps them."""
    filters = request.form.get("queue_filters" if alerted else "lone_filters", "")
    return f"?{urlencode(parse_qsl(filters))}" if filters else ""


def _to_ad(ad: int) -> ResponseReturnValue:
    return redirect(url_for("pages.ad", number=ad), 303)


def _to_largest_part(decision: int) -> ResponseReturnValue:
    store = site().store
    with store.snapshot():
        parts = map(Clusters(store).get, store.decisions.clusters_under([decision]))
        return _to_ad(max(parts, key=lambda part: (not part.removed, part.summary.ads)).summary.oldest)


def _back() -> ResponseReturnValue:
    """To the page that the form was on. Only the path and query of the referrer count, so it stays on this site."""
    came_from = urlsplit(request.referrer or "")
    path = "/" + quote(came_from.path.lstrip("/"))
    return redirect(f"{path}?{came_from.query}" if came_from.query else path, 303)
