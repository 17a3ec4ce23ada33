"""Reads the fields of a request as a type, and pages through lists."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

import msgspec
from flask import abort, g, redirect, request

Fields = TypeVar("Fields", bound=msgspec.Struct)
Item = TypeVar("Item")
# A row of the store.
Number = Annotated[int, msgspec.Meta(ge=1, lt=2**62)]

_MISTAKES = {
    "page": "That is no page number, so this is the first page.",
    "since": "“From” is no date such as 2026-03-31, so it is left out.",
    "until": "“To” is no date such as 2026-03-31, so it is left out.",
    "km": "The distance must be whole kilometres, up to 20,000, so the usual one is taken.",
}


class Paging(msgspec.Struct):
    page: Annotated[int, msgspec.Meta(ge=1, lt=2**40)] = 1


def given(kind: type[Fields]) -> Fields:
    """The fields of the address. One that doesn't fit is left out, and the page says so."""
    fields = {}
    for name in kind.__struct_fields__:
        if value := request.args.get(name):
            try:
                msgspec.convert({name: value}, kind, strict=False)
                fields[name] = value
            except msgspec.ValidationError:
                tell(_MISTAKES.get(name, f"The address has no such {name}, so that is left out."))
    return msgspec.convert(fields, kind, strict=False)


def posted(kind: type[Fields]) -> Fields:
    try:
        return msgspec.convert(request.form.to_dict(), kind, strict=False)
    except msgspec.ValidationError:
        abort(400, "That form is incomplete. Go back, reload the page, and try again.")


def tell(mistake: str) -> None:
    """Has the page that is being made say it at its top."""
    g.setdefault("mistakes", {})[mistake] = None


def here(**changes: Any) -> str:
    """The present address with some of its fields changed. `g.path` is that of a page shown in answer to a form."""
    fields: dict[str, Any] = request.args.to_dict() | {"page": None} | changes
    query = urlencode({name: value for name, value in fields.items() if value not in (None, "")})
    return g.get("path", request.script_root + request.path) + (f"?{query}" if query else "")


def page_of(read: Callable[[int, int], Sequence[Item]], size: int) -> tuple[Sequence[Item], dict[str, Any]]:
    """The page that is asked for, and the pager's fields. `read` takes how many rows to give and how many to skip.
    A page past the end leads to the last."""
    page = given(Paging).page
    rows = read(size + 1, (page - 1) * size)
    if page > 1 and not rows:
        last = ceil(len(read(page * size, 0)) / size)
        abort(redirect(here(page=last if last > 1 else None)))
    return rows[:size], {"page": page, "more": len(rows) > size}
