"""Who may come in: the Host check, the login token, the analyst's name, CSRF, and the headers of every answer."""

import hmac
import secrets
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, abort, g, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue

from adwatch.stream.review.site import site

LOOPBACK_HOSTS = frozenset({"localhost", "127.0.0.1", "::1"})
# The name in the audit log where no proxy gives one.
UNNAMED = "analyst"
MAX_NAME_CHARACTERS = 200

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self';"
        " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # A browser would otherwise look up the sites of the ads that a page links to.
    "X-DNS-Prefetch-Control": "off",
}

access = Blueprint("access", __name__)


class Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """Behind a proxy the server sees plain HTTP, but the browser names its scheme when it signs in."""
        return bool(session.get("https"))


@access.before_app_request
def admit() -> ResponseReturnValue | None:
    # A probe comes by whatever address the machine has, and learns nothing.
    if request.endpoint == "access.health":
        return None
    if host_name(request.headers.get("Host", "")) not in LOOPBACK_HOSTS | site().settings.allowed_hosts:
        abort(400, "This page does not answer to that host name. Add it to ADWATCH_REVIEW_ALLOWED_HOSTS.")
    if request.endpoint == "static":
        return None
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        abort(403, "That form was sent from another site.")
    g.analyst = _analyst()
    if request.endpoint == "access.login":
        return None
    if not _is_signed_in():
        session.pop("csrf", None)
        bearer = request.authorization
        if not (bearer and bearer.type == "bearer" and _same(bearer.token or "", site().settings.token)):
            if request.method == "GET" and request.blueprint == "pages":
                session["wanted"] = url_for(str(request.endpoint), **(request.view_args or {}))
            return redirect(url_for("access.login"))
        _sign_in()
    if request.method == "POST" and not _same(request.form.get("csrf", ""), session["csrf"]):
        abort(403, "That form is out of date. Go back, reload the page, and try again.")
    return None


@access.after_app_request
def add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response


@access.get("/health")
def health() -> ResponseReturnValue:
    site().store.setting("key")
    return Response("ok\n", mimetype="text/plain")


@access.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("login.html")
    if not _same(request.form.get("token", "").strip(), site().settings.token):
        site().audit.record(g.analyst, "login_refused")
        return render_template("login.html", refused=True), 403
    wanted = session.pop("wanted", url_for("pages.queue"))
    # The link may be opened in a second tab, while the first has forms of this session.
    _sign_in(session["csrf"] if _is_signed_in() else None)
    return redirect(wanted, 303)


@access.post("/logout")
def logout() -> ResponseReturnValue:
    site().audit.end_session(g.analyst, _session_digest())
    site().forget_searches()
    session.clear()
    return redirect(url_for("access.login"), 303)


def _is_signed_in() -> bool:
    """A session is one analyst's, so its cookie is no way round the proxy under another name."""
    return "csrf" in session and session.get("analyst") == g.analyst and not site().audit.has_ended(_session_digest())


def _session_digest() -> str:
    return site().settings.key.digest("session", session["csrf"])


def _sign_in(csrf: str | None = None) -> None:
    session.clear()
    session["csrf"], session["analyst"] = csrf or secrets.token_urlsafe(24), g.analyst
    # A proxy that sends the token itself leaves no Origin to go by, and says the scheme in a header.
    session["https"] = (request.origin or request.headers.get("X-Forwarded-Proto", "")).startswith("https")
    site().audit.record(g.analyst, "login")


def _analyst() -> str:
    if not (header := site().settings.user_header):
        return UNNAMED
    if not (name := request.headers.get(header, "").strip()):
        abort(403, "The sign-on proxy did not say who you are.")
    # WSGI hands a header over as Latin-1, and proxies write names in UTF-8.
    return name.encode("latin-1").decode(errors="replace")[:MAX_NAME_CHARACTERS]


def host_name(host: str) -> str | None:
    """In lower case, and without a port or brackets."""
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))
