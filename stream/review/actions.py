"""The forms by which an analyst decides. Each leads back to a page that says what was done, and offers to undo it."""

from typing import Literal
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import msgspec
from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from adwatch.schemas.alert import Verdict
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.case import Case
from adwatch.stream.desk.decisions import Analyst, Overtaken, Refused
from adwatch.stream.desk.history import VERDICTS
from adwatch.stream.review.given import Number, posted, tell
from adwatch.stream.review.overtaken import changes_since
from adwatch.stream.review.pages import cluster_page
from adwatch.stream.review.site import site
from adwatch.stream.review.wording import sentence

actions = Blueprint("actions", __name__, url_prefix="/decide")


class OnCluster(msgspec.Struct, kw_only=True):
    """`ad` stands for the cluster, and the page goes back to wherever that ad is afterwards."""

    ad: Number


class VerdictForm(OnCluster):
    verdict: Verdict | Literal["muted"]
    stamp: str
    cluster_id: str = ""
    note: str = ""
    opened: str = ""


class NoteForm(OnCluster):
    decision: Number
    note: str
    before: str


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
    form = posted(VerdictForm)
    store, note = site().store, _typed(form.note)
    # The ad may have been taken out of the cluster that the analyst is looking at.
    with store.snapshot():
        number = store.clusters.resolve(form.cluster_id)
        ad = store.ads.numbers_in(number, 1)[0] if number else form.ad
    try:
        if form.verdict == "muted":
            decision, words = _analyst().mute(ad, note, form.stamp), "a known business"
        else:
            decision, words = (
                _analyst().give_verdict(ad, form.verdict, note, form.stamp),
                VERDICTS[form.verdict].lower(),
            )
    except AdwatchError as error:
        return _not_saved(error, ad, note, form.opened)
    _done(f"Marked as {words}.{_on_masking(decision, note)}", decision)
    cluster = Clusters(store).of_ad(ad)
    alerted = bool(cluster and cluster.level)
    return redirect(url_for("pages.queue" if alerted else "pages.lone") + _filters(alerted), 303)


@actions.post("/note")
def note() -> ResponseReturnValue:
    form = posted(NoteForm)
    try:
        _analyst().edit_note(form.decision, _typed(form.note), _typed(form.before))
    except AdwatchError as error:
        return _not_saved(error, form.ad, _typed(form.note))
    flash(f"The note is saved.{_on_masking(form.decision, _typed(form.note))}", "done")
    return _to_ad(form.ad)


@actions.post("/remove")
def remove() -> ResponseReturnValue:
    decision = _analyst().remove_ad(posted(OnCluster).ad)
    parts = _parts_after(decision)
    split = f" The rest fell into {len(parts) - 1} parts, and this is the largest." * (len(parts) > 2)
    _done(f"The ad is out of this cluster, and will not be linked to it again.{split}", decision)
    return _to_ad(parts[0])


@actions.post("/cut")
def cut() -> ResponseReturnValue:
    form = posted(CutForm)
    store = site().store
    were_apart = len(store.ads.clusters_of([form.ad, form.other])) > 1
    decision = _analyst().cut_link(form.ad, form.other)
    _done("The two clusters will stay apart." if were_apart else "Those two ads will stay apart.", decision)
    return _to_ad(form.ad if were_apart else _parts_after(decision)[0])


@actions.post("/merge")
def merge() -> ResponseReturnValue:
    form = posted(MergeForm)
    _done("The clusters are merged.", _analyst().merge(form.ad, form.other or form.target.strip()))
    return _to_ad(form.ad)


@actions.post("/same-person")
def same_person() -> ResponseReturnValue:
    form = posted(NameForm)
    _done("The two names now count as one person.", _analyst().same_person(form.ad, form.name, form.same_as))
    return _to_ad(form.ad)


@actions.post("/add-name")
def add_name() -> ResponseReturnValue:
    form = posted(NameForm)
    _done("The name is added to the ad.", _analyst().add_name(form.ad, form.name))
    return _to_ad(form.ad)


@actions.post("/no-name")
def no_name() -> ResponseReturnValue:
    form = posted(NameForm)
    _done("The word no longer counts as a name, in any cluster.", _analyst().no_name(form.ad, form.name))
    return _to_ad(form.ad)


@actions.post("/restore")
def restore() -> ResponseReturnValue:
    _done("The contact links its ads again.", _analyst().restore_hub(posted(HubForm).token))
    return redirect(url_for("pages.hubs"), 303)


@actions.post("/undo")
def undo() -> ResponseReturnValue:
    _analyst().undo(posted(UndoForm).decision)
    flash("Undone.", "done")
    return _back()


@actions.app_errorhandler(Refused)
def refused(error: Refused) -> ResponseReturnValue:
    flash(str(error), "refused")
    return _back()


def _analyst() -> Analyst:
    return Analyst(g.analyst, site().store, site().audit, site().settings.region)


def _done(message: str, decision: int) -> None:
    flash(message, f"done {decision}")


def _typed(text: str) -> str:
    """A browser counts a line break as one character, and sends two."""
    return text.replace("\r\n", "\n")


def _on_masking(decision: int, typed: str) -> str:
    masked = any(one.note != typed.strip() for one in site().store.decisions.get([decision]))
    return " A contact in your note was masked. To name one, write its label." * masked


def _not_saved(error: AdwatchError, ad: int, note: str, opened: str = "") -> ResponseReturnValue:
    """The cluster as it now stands, with the reason and the analyst's words."""
    store, status = site().store, 409 if isinstance(error, Refused) else 503
    with store.snapshot():
        if (number := store.ads.cluster_of(ad)) is None:
            return render_template("error.html", title="Not saved", message=sentence(str(error)), note=note), status
        tell(f"{sentence(str(error)).rstrip('.')}.{' Your note is kept in the box below.' * bool(note)}")
        g.changes = changes_since(opened, Case(store, number)) if isinstance(error, Overtaken) else []
        return cluster_page(number, note), status


def _filters(alerted: bool) -> str:
    """The filters that the analyst last had on that list. The page's script keeps them."""
    filters = request.form.get("queue_filters" if alerted else "lone_filters", "")
    return f"?{urlencode(parse_qsl(filters))}" if filters else ""


def _to_ad(ad: int) -> ResponseReturnValue:
    return redirect(url_for("pages.ad", number=ad), 303)


def _parts_after(decision: int) -> list[int]:
    """An ad of each cluster that a separation has left, the largest first and a removed ad last."""
    store = site().store
    with store.snapshot():
        parts = map(Clusters(store).get, store.decisions.clusters_under([decision]))
        ranked = sorted(parts, key=lambda part: (part.removed, -part.summary.ads, part.summary.oldest))
    return [part.summary.oldest for part in ranked]


def _back() -> ResponseReturnValue:
    """To the page that the form was on. Only the path and query of the referrer count, so it stays on this site."""
    came_from = urlsplit(request.referrer or "")
    path = "/" + quote(came_from.path.lstrip("/"))
    if path.startswith(f"{actions.url_prefix}/"):
        path = url_for("pages.queue")
    return redirect(f"{path}?{came_from.query}" if came_from.query else path, 303)
