"""Puts the analyst's page together, and serves it."""

import io
import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta

from flask import Flask, Request, g, render_template, request
from flask.typing import ResponseReturnValue
from waitress.server import BaseWSGIServer, MultiSocketServer, create_server
from werkzeug.exceptions import HTTPException

from adwatch.models.photos.decoding import MAX_BYTES
from adwatch.models.places.towns import load_towns
from adwatch.schemas.errors import AdwatchError, describe_bug
from adwatch.stream.review import wording
from adwatch.stream.review.access import Sessions, access
from adwatch.stream.review.actions import actions
from adwatch.stream.review.given import here
from adwatch.stream.review.handover import report_templates
from adwatch.stream.review.outlines import load_rings
from adwatch.stream.review.overtaken import as_opened
from adwatch.stream.review.pages import pages
from adwatch.stream.review.searching import searching
from adwatch.stream.review.site import Settings, Site
from adwatch.stream.review.watching import watching
from adwatch.stream.store.database import DatabaseError, make_private_folder
from adwatch.stream.store.store import Store
from adwatch.stream.store.word_index import WordIndex
from adwatch.stream.upgrade import open_store

log = logging.getLogger("adwatch")

# Room for the longest pasted ad, and for a picture.
MAX_FORM_BYTES = 400_000
MAX_REQUEST_BYTES = MAX_FORM_BYTES + MAX_BYTES
INDEX_SECONDS = 0.25
RETRY_SECONDS = 30
SESSION = timedelta(hours=12)


class RequestInMemory(Request):
    """Werkzeug would spool a large upload to a file."""

    def _get_file_stream(self, *details: object, **named: object) -> io.BytesIO:
        return io.BytesIO()


def create_app(settings: Settings) -> Flask:
    app = Flask(__name__)
    secret = settings.key.digest("review session", settings.token)
    app.config.update(
        SECRET_KEY=secret,
        # Cookies know no ports, so two pages on one machine need two names.
        SESSION_COOKIE_NAME=f"adwatch_{settings.key.digest('review cookie', str(settings.state.resolve()))[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=SESSION,
        MAX_CONTENT_LENGTH=MAX_FORM_BYTES,
    )
    app.request_class, app.session_interface = RequestInMemory, Sessions()
    app.extensions["adwatch"] = Site(settings)
    wording.add_wording(app.jinja_env)
    app.jinja_env.globals.update(here=here, as_opened=as_opened, MAX_PICTURE_BYTES=MAX_BYTES)

    @app.before_request
    def make_room_for_a_picture() -> None:
        if request.endpoint == "searching.by_picture":
            request.max_content_length = MAX_REQUEST_BYTES

    for blueprint in (access, pages, searching, watching, actions):
        app.register_blueprint(blueprint)
    # Compiled and loaded now, so that no first visit pays for it.
    for load in (report_templates, load_rings, load_towns):
        load()
    for template in app.jinja_env.list_templates(["html"]):
        app.jinja_env.get_template(template)

    @app.teardown_request
    def close_store(_: BaseException | None) -> None:
        if store := g.pop("store", None):
            store.close()

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> ResponseReturnValue:
        return render_template("error.html", title=error.name, message=error.description), error.code or 500

    @app.errorhandler(AdwatchError)
    def fail(error: AdwatchError) -> ResponseReturnValue:
        log.error("%s", error)
        return render_template("error.html", title="That did not work", message=wording.sentence(str(error))), 503

    @app.errorhandler(Exception)
    def crash(error: Exception) -> ResponseReturnValue:
        # Flask would log the error's text, which may quote a contact that was searched for.
        log.error("a request failed: %s", describe_bug(error))
        return render_template("error.html", title="That did not work", message="The server's log has the cause."), 500

    return app


@contextmanager
def serving(settings: Settings, host: str, port: int) -> Iterator[tuple[BaseWSGIServer | MultiSocketServer, int]]:
    """A server that is listening, and its port. Meanwhile the search index is kept up with the store."""
    with open_store(settings.state, settings.key):
        make_private_folder(settings.state)
    app = create_app(settings)
    with closing(app.extensions["adwatch"].audit):
        try:
            server = create_server(
                app,
                host=host,
                port=port,
                ident="",
                max_request_body_size=MAX_REQUEST_BYTES,
                # Or waitress would spool a request, phone or picture and all, to a file.
                inbuf_overflow=MAX_REQUEST_BYTES + 1,
                # They may name the analyst and the scheme. Nothing else is read from them.
                clear_untrusted_proxy_headers=False,
            )
        except (OSError, ValueError) as error:
            raise AdwatchError(f"can't listen on {host}, port {port}: {error}. Try another --host or --port") from None
        stopping = threading.Event()
        threading.Thread(target=_keep_index, args=(settings, stopping), daemon=True).start()
        # A name such as localhost may have several addresses.
        bound = server.effective_listen[0][1] if isinstance(server, MultiSocketServer) else server.getsockname()[1]
        try:
            yield server, int(bound)
        finally:
            stopping.set()
            server.close()


def _keep_index(settings: Settings, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            with Store(settings.state) as store, WordIndex(store) as index:
                while not stopping.is_set():
                    index.catch_up()
                    stopping.wait(INDEX_SECONDS)
        except (AdwatchError, DatabaseError) as error:
            log.error("the search index is falling behind: %s", error)
            stopping.wait(RETRY_SECONDS)
