"""The forms by which an analyst decides. Each leads back to a page that says what was done, and offers to undo it."""

from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import msgspec
from flask import Blueprint, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from adwatch.stream.desk.decisions import Analyst, Refused
from adwatch.stream.desk.verdicts import VERDICTS, Verdict
from adwatch.stream.review.given import Number, given
from adwatch.stream.review.site import site

actions = Blueprint("actions", __name__, url_prefix="/decide")


class OnCluster(msgspec.Struct, kw_only=True):
    """`ad` stands for the cluster, and the page goes back to wherever that ad is afterwards."""

    ad: Number


class VerdictForm(OnCluster):
    verdict: Verdict
    raised_by: str
    note: str = ""


class CutForm(OnCluster):
    other: Number


class MergeForm(OnCluster):
    target: str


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
    decision = _analyst().give_verdict(form.ad, form.verdict, form.note.replace("\r\n", "\n"), form.raised_by)
    query = "SELECT raised_by FROM clusters WHERE number = (SELECT cluster FROM ads WHERE number = ?)"
    raised_by = site().store.value(query, form.ad)
    if raised_by and raised_by != form.raised_by:
        flash("Your verdict is kept, but the cluster changed while you read it, so it stays in the queue.", "refused")
        return _to_ad(form.ad)
    _done(f"Marked as {VERDICTS[form.verdict].lower()}.", decision)
    return redirect(url_for("pages.queue" if raised_by else "pages.lone") + _filters(bool(raised_by)), 303)


@actions.post("/remove")
def remove() -> ResponseReturnValue:
    decision = _analyst().remove_ad(given(OnCluster).ad)
    _done("The ad is out of this cluster, and will not be linked to it again.", decision)
    return _to_largest_part(decision, "SELECT other FROM separations WHERE decision = ?1")


@actions.post("/cut")
def cut() -> ResponseReturnValue:
    form = given(CutForm)
    decision = _analyst().cut_link(form.ad, form.other)
    _done("The link is cut, and those two ads will stay apart.", decision)
    return _to_largest_part(decision, "SELECT ad FROM decided_ads WHERE decision = ?1")


@actions.post("/merge")
def merge() -> ResponseReturnValue:
    form = given(MergeForm)
    _done("The clusters are merged.", _analyst().merge(form.ad, form.target.strip()))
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


def _to_largest_part(decision: int, ads: str) -> ResponseReturnValue:
    query = f"""
        SELECT ads.number FROM ads LEFT JOIN clusters ON clusters.number = cluster
        WHERE ads.number IN ({ads}) ORDER BY ad_count DESC"""
    return _to_ad(site().store.value(query, decision))


def _back() -> ResponseReturnValue:
    """To the page that the form was on. Only the path and query of the referrer count, so it stays on this site."""
    came_from = urlsplit(request.referrer or "")
    path = "/" + quote(came_from.path.lstrip("/"))
    return redirect(f"{path}?{came_from.query}" if came_from.query else path, 303)
