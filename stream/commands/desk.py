"""The analyst's page, and the commands that search, erase, expire and audit."""

import os
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.commands.groups import app
from adwatch.stream.commands.options import Region, State

LEAST_TOKEN_CHARACTERS = 16
PICTURE_ENDINGS = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif")

Value = Annotated[
    str, typer.Argument(metavar="VALUE", help="- reads it from standard input, which keeps it out of the history.")
]
Words = Annotated[
    list[str],
    typer.Argument(metavar="VALUE...", help="- reads it from standard input, which keeps it out of the history."),
]
# A usage error would echo what may be a contact, as in `lookup 614 555 -0142`.
UNECHOED = {"ignore_unknown_options": True}
Rewrite = Annotated[
    bool,
    typer.Option(help="Write the store's file afresh, so that no scrap is left in it. Other writers wait meanwhile."),
]


@app.command()
def review(
    state: State,
    host: Annotated[str, typer.Option(envvar="ADWATCH_REVIEW_HOST", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(envvar="ADWATCH_REVIEW_PORT", min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = 8765,
    allowed_hosts: Annotated[
        str,
        typer.Option(
            envvar="ADWATCH_REVIEW_ALLOWED_HOSTS", metavar="NAMES", help="Host names besides loopback, with commas."
        ),
    ] = "",
    user_header: Annotated[
        str | None,
        typer.Option(
            envvar="ADWATCH_REVIEW_USER_HEADER", metavar="NAME", help="The header in which a proxy names the analyst."
        ),
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for a link worker to make the store.")] = False,
    region: Region = "US",
) -> None:
    """Serve the analyst's page. Its login token is ADWATCH_REVIEW_TOKEN, or else a new one that is printed."""
    _check_port(host, port)

    import gc
    import logging
    import secrets
    import signal
    import time

    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_message
    from adwatch.stream.review.access import host_name
    from adwatch.stream.review.app import serving
    from adwatch.stream.review.site import Settings
    from adwatch.stream.store.store import Store

    given = os.environ.get("ADWATCH_REVIEW_TOKEN", "").strip()
    if given and len(given) < LEAST_TOKEN_CHARACTERS:
        raise AdwatchError(
            f"ADWATCH_REVIEW_TOKEN must have {LEAST_TOKEN_CHARACTERS} characters or more;"
            " `openssl rand -hex 16` makes one"
        )
    token = given or secrets.token_urlsafe(24)
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    hosts = frozenset(filter(None, (host_name(name.strip()) for name in (shown, *allowed_hosts.split(",")))))
    logging.basicConfig(format="adwatch: %(message)s")
    # It warns whenever a request waits for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    while wait and not Store.exists(state):
        time.sleep(0.5)
    with Monitor(state, region=region, create=False) as monitor:
        key = monitor.key
    with serving(Settings(state, key, token, region, hosts, user_header), host, port) as (server, port):
        if given:
            print_message(f"the analyst's page is at http://{shown}:{port}/ (sign in with ADWATCH_REVIEW_TOKEN)")
        else:
            print_message(f"the analyst's page is at http://{shown}:{port}/login#{token}")
        # What is loaded by now lives for good. Walking it again in each full collection would slow large pages.
        gc.freeze()
        server.run()


@app.command(context_settings=UNECHOED)
def lookup(
    value: Words,
    state: State,
    by: Annotated[
        Literal["contact", "id", "name", "words", "city", "similar", "picture"] | None,
        typer.Option(help="One way only. The default tries each that suits the value."),
    ] = None,
    region: Region = "US",
) -> None:
    """Print the clusters and ads for a contact in any spelling, a label, a name, an ad id or a picture's file."""
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_message, print_rows

    with Monitor(state, region=region, create=False) as monitor:
        found = monitor.lookup(_picture(" ".join(value), by) or read_words(value), by)
    print_rows(found, ["cluster_id", "level", "names", "ad_count", "found_by", "matched_ad_ids"])
    if not found:
        print_message("no ad matches")


@app.command()
def export(
    cluster_id: Annotated[str, typer.Argument(metavar="CLUSTER_ID", help="A cluster's id, or that of one of its ads.")],
    state: State,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Ends in .html, .csv, .xlsx, .json or .graphml.")
    ],
) -> None:
    """Write a cluster's case to a file, to hand over."""
    from adwatch.stream.desk.case import Case
    from adwatch.stream.desk.decisions import cluster_called
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_message
    from adwatch.stream.review.handover import SUFFIXES, export_case
    from adwatch.stream.store.audit import operator

    if (suffix := output.suffix[1:].lower()) not in SUFFIXES:
        raise AdwatchError(f"{output} must end in one of .{', .'.join(SUFFIXES)}")
    with Monitor(state, create=False) as monitor, monitor.store.snapshot():
        if (number := cluster_called(monitor.store, cluster_id)) is None:
            raise AdwatchError("no cluster or ad has that id. `adwatch clusters` lists them")
        content = export_case(Case(monitor.store, number), suffix, operator(), monitor.audit)
    with open(output, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
    print_message(f"wrote the case to {output}")


@app.command()
def erase(
    value: Value,
    state: State,
    by: Annotated[
        Literal["contact", "id", "picture"] | None, typer.Option(help="What the value is, where it could be either.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the ads that would go, and change nothing.")
    ] = False,
    rewrite: Rewrite = True,
    region: Region = "US",
) -> None:
    """Remove the ads with a contact, an id or a picture, and all that came from them. It can't be undone."""
    from adwatch.stream.desk.erasure import ads_to_erase, ids_of
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_message, print_rows
    from adwatch.stream.store.audit import operator

    with Monitor(state, region=region, create=False) as monitor:
        wanted = _picture(value, by) or _read(value)
        if dry_run:
            ids = ids_of(ads_to_erase(monitor.store, search := monitor.search(wanted, by), by))
            monitor.audit.record(operator(), "search", "dry_run", ads=len(ids), tokens=search.tokens())
            print_rows([{"erased": 0, "ad_ids": ids}])
            return
        erased = monitor.erase(wanted, by, rewrite)
    print_rows([{"erased": len(erased.ad_ids), "ad_ids": erased.ad_ids}])
    if not erased.ad_ids:
        print_message("no ad has that contact, id or picture")
    if erased.same_text:
        print_message(
            f"other ads with the same text, which stay: {erased.same_text:,}. `adwatch lookup --by similar` finds them"
        )


@app.command()
def expire(
    state: State,
    keep_days: Annotated[
        int,
        typer.Option(envvar="ADWATCH_KEEP_DAYS", min=1, max=1_000_000, metavar="N", help="Days from an ad's arrival."),
    ],
    rewrite: Rewrite = True,
) -> None:
    """Remove the ads that arrived too long ago, except in clusters of interest."""
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_rows

    with Monitor(state, create=False) as monitor:
        print_rows([{"expired": monitor.expire(keep_days, rewrite)}])


@app.command()
def audit(
    state: State,
    since: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The first day to print, in UTC.")
    ] = None,
) -> None:
    """Print who viewed, searched, decided, exported or erased."""
    from adwatch.stream.monitor import Monitor
    from adwatch.stream.output import print_rows

    with Monitor(state, create=False) as monitor:
        print_rows(monitor.audit.events(since.replace(tzinfo=UTC).timestamp() if since else 0))


def read_words(words: list[str]) -> str:
    if any(word.startswith("--") for word in words):
        raise typer.BadParameter("it has an option that this command doesn't know.", param_hint="VALUE")
    return _read(" ".join(words))


def _picture(value: str, by: str | None) -> bytes | Path | None:
    """The picture that the value stands for, if any."""
    if by == "picture" and value == "-":
        from adwatch.models.photos.decoding import MAX_BYTES

        return sys.stdin.buffer.read(MAX_BYTES + 1)
    is_file = by is None and value.lower().endswith(PICTURE_ENDINGS) and os.path.lexists(value)
    return Path(value) if is_file or by == "picture" else None


def _check_port(host: str, port: int) -> None:
    """Before the slow imports, so that under honcho it is said before the workers have started."""
    import socket

    try:
        for family, _, _, _, address in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[:1]:
            socket.create_server(address, family=family).close()
    except OSError as error:
        raise AdwatchError(
            f"can't listen on {host}, port {port}: {error.strerror}. Try another --host, or another --port"
            " (ADWATCH_REVIEW_PORT)"
        ) from None


def _read(value: str) -> str:
    from adwatch.schemas.ad import MAX_RECORD_BYTES

    return sys.stdin.buffer.read(MAX_RECORD_BYTES).decode("utf-8-sig", "replace") if value == "-" else value
