"""Keeps watches on contacts, names and phrases. A contact is kept as its tokens, and never as it was typed."""

import re
import time
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, get_args

import msgspec

from adwatch.models.masking.masker import Masker
from adwatch.models.masking.numbering import MIN_DIGITS
from adwatch.schemas.ad import Ad
from adwatch.schemas.alert import WatchKind
from adwatch.schemas.enriched import PLACEHOLDER, Identifier, MaskedText
from adwatch.schemas.row import Row
from adwatch.stream.clusters.reconcile import Reconciler
from adwatch.stream.desk.decisions import Refused, masked_note
from adwatch.stream.desk.query import Query
from adwatch.stream.desk.tokens import LABEL, contact_label
from adwatch.stream.store.audit import Action, AuditLog
from adwatch.stream.store.records import as_time
from adwatch.stream.store.store import Store
from adwatch.stream.store.watches import StoredWatch, Term
from adwatch.stream.watching import name_terms, spaced_words

MAX_CHARACTERS = 500
# An id has fewer digits than any phone number.
_ID = re.compile(rf"[0-9]{{1,{MIN_DIGITS - 1}}}")
_NAME = re.compile(r"[^\W\d_]+(?:[-'’ ][^\W\d_]+){0,2}\.?")
# One word that has a digit, an underscore or an inner dot is a handle, a hash or a site.
_HANDLE = re.compile(r"[@$][\w.-]+|(?=.*(?:[0-9_]|\w\.\w))[\w.-]{5,}")
_NATIONAL = re.compile(r"[0-9 ()./-]+")
_HASH = re.compile(r"[0-9a-fA-F]{16,}")


class Watch(msgspec.Struct, Row):
    """`label` is the name or phrase, or a contact's label. `ads` counts those that have matched since it was made."""

    id: int
    kind: WatchKind
    label: str
    analyst: str
    made_at: datetime | None
    note: str
    ads: int = 0
    last_match: datetime | None = None


class _Wanted(NamedTuple):
    """The first of its `terms` is the one that it is known by."""

    kind: WatchKind
    label: str
    terms: list[Term]


def list_watches(store: Store, most: int = -1, skipped: int = 0) -> list[Watch]:
    """The newest first."""
    return [_as_watch(*row) for row in store.watches.latest(most, skipped)]


class Watches:
    """Adds and removes watches in one analyst's name."""

    def __init__(self, analyst: str, store: Store, audit: AuditLog, masker: Masker) -> None:
        self.analyst, self.store, self.audit, self.masker = analyst, store, audit, masker

    def add(self, value: str, by: WatchKind | None = None, note: str = "") -> Watch:
        """Without `by`, a value that holds a contact is that contact, and other words are watched as written, and as
        the name or handle that they could be. What is watched already keeps its watch."""
        return self._add(self._read(value, by), note)

    def add_token(self, token: str, note: str = "") -> Watch:
        """For a contact that a stored ad has."""
        ads = self.store.ads.by_number(self.store.identifiers.latest_carriers(token, 1))
        if not (found := [one for ad in ads for one in ad.findings.identifiers if one.token == token]):
            raise Refused("No stored ad has that contact.")
        return self._add(_contact(found), note)

    def remove(self, watch: int | str, by: WatchKind | None = None) -> Watch:
        """Takes its id, or the value that it was made from. An alert that only the watch had raised is withdrawn."""
        store = self.store
        with store.transaction():
            if not (found := store.watches.get(self._numbers_for(watch, by))):
                raise Refused("There is no such watch.")
            if len(found) > 1:
                raise Refused(
                    f"Several watches fit. Give the id of one: {', '.join(str(one.number) for one in found)}."
                )
            [gone], clusters = found, Reconciler(store)
            disturbed = store.ads.clusters_of(store.watches.matched_by(gone.number))
            self._record("unwatch", gone, sorted(store.watches.terms_of(gone.number)))
            store.watches.delete(gone.number)
            clusters.reconcile(disturbed)
            clusters.save()
        return _as_watch(gone)

    def _add(self, wanted: _Wanted, note: str) -> Watch:
        watches, note = self.store.watches, masked_note(note, self.store, self.masker.region)
        with self.store.transaction():
            covering = (one for one in self._like(wanted) if watches.terms_of(one).issuperset(wanted.terms))
            if number := next(covering, None):
                return _as_watch(watches.get([number])[0], len(watches.matched_by(number)))
            watch = StoredWatch(0, wanted.kind, wanted.label, self.analyst, time.time(), note)
            watch = watch._replace(number=watches.add(watch, wanted.terms))
            self._record("watch", watch, wanted.terms)
        return _as_watch(watch)

    def _like(self, wanted: _Wanted) -> list[int]:
        kind, text = wanted.terms[0]
        return self.store.watches.among(kind, [text]).get(text, [])

    def _numbers_for(self, watch: int | str, by: WatchKind | None) -> list[int]:
        if isinstance(watch, int) or (by is None and _ID.fullmatch(watch.strip())):
            return [int(watch)]
        wanted = self._read(watch, by)
        if wanted.kind == "contact":
            watched = self.store.watches.among("contact", [term.text for term in wanted.terms])
            return [number for numbers in watched.values() for number in numbers]
        like = self.store.watches.get(self._like(wanted))
        return [one.number for one in [one for one in like if one.label.casefold() == wanted.label.casefold()] or like]

    def _read(self, value: str, by: WatchKind | None) -> _Wanted:
        if by not in (None, *get_args(WatchKind)):
            raise Refused("A watch is on a contact, a name or a phrase.")
        if len(value) > MAX_CHARACTERS:
            raise Refused(f"A watch may have {MAX_CHARACTERS} characters at most.")
        if not value.strip():
            raise Refused("There is nothing to watch for.")
        query = Query(self.store, self.masker, " ".join(value.split()))
        if by == "contact" or self._is_contact(query):
            if by not in (None, "contact"):
                raise Refused("That holds a contact, and no contact is stored as written. Watch it as a contact.")
            return _contact(self._identify(query))
        value = query.unquoted
        masked = self.masker.mask(Ad(text=value))
        if not spaced_words([MaskedText(PLACEHOLDER.sub("", masked.text))])[0].strip():
            raise Refused("That has no word to watch for.")
        is_name = _NAME.fullmatch(masked.text)
        if by == "name" and not is_name:
            raise Refused("A name has up to three words, of letters only. Watch anything else as a phrase.")
        terms = [Term("name", term) for term in name_terms(masked.text)] if is_name and by != "phrase" else []
        if by != "name":
            terms.append(Term("phrase", spaced_words([masked.text])[0].decode()))
        if by is None:
            terms += [Term("contact", one.token) for one in query.identifiers if one.type == "handle"]
        guess: WatchKind = "name" if is_name and (value.istitle() or self.store.ads.named(value.lower())) else "phrase"
        return _Wanted(by or guess, masked.text, terms)

    def _is_contact(self, query: Query) -> bool:
        """Also what the masker leaves when no cue stands beside it: a number, or a handle with no platform."""
        value = query.unquoted
        is_number = sum(map(str.isdigit, value)) >= max(MIN_DIGITS, sum(map(str.isalpha, value)))
        if query.has_contact or is_number or _HANDLE.fullmatch(value):
            return True
        known = self.store.identifiers.sharing(one.token for one in query.identifiers)
        return bool(known) and not self.store.ads.named(value.lower())

    def _identify(self, query: Query) -> list[Identifier]:
        """The value is not kept, so a national number gets its token for every country now. The likeliest is first."""
        from phonenumbers import SUPPORTED_REGIONS

        value, found = query.unquoted, query.identifiers
        if not LABEL.search(value):
            # How its digits are grouped would rule some countries out.
            bare = "".join(filter(str.isdigit, value)) if _NATIONAL.fullmatch(value) else value
            found = found + self.masker.identify(bare, sorted(SUPPORTED_REGIONS))
        known = self.store.identifiers.sharing(one.token for one in found)
        # Any text at all passes for the hash of an image.
        found = [one for one in found if one.type != "image" or one.token in known or _HASH.fullmatch(value)]
        if not (found := sorted(found, key=lambda one: one.token not in known)):
            raise Refused("That is no phone number, e-mail address, link or handle, and no label of a stored one.")
        return found

    def _record(self, action: Action, watch: StoredWatch, terms: Sequence[Term]) -> None:
        """Before the commit, so that nothing goes unrecorded."""
        digest = self.masker.key.digest("query", watch.label.casefold())
        tokens = [term.text for term in terms] if watch.kind == "contact" else [digest]
        self.audit.record(self.analyst, action, watch.kind, tokens=list(dict.fromkeys(tokens)))


def _contact(found: Sequence[Identifier]) -> _Wanted:
    label = contact_label(found[0].type, found[0].token)
    return _Wanted("contact", label, [Term("contact", one.token) for one in found])


def _as_watch(watch: StoredWatch, ads: int = 0, last_match: float | None = None) -> Watch:
    number, kind, label, analyst, made_at, note = watch
    return Watch(number, kind, label, analyst, as_time(made_at), note, ads, as_time(last_match))
