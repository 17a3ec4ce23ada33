"""Reads what an analyst typed into a search: its contacts, as tokens, and its words."""

import re
from functools import cached_property

from adwatch.models.masking.finder import find_contacts
from adwatch.models.masking.handles import PLATFORM_WORDS
from adwatch.models.masking.masker import MaskedAd, Masker
from adwatch.models.masking.text import without_surrogates
from adwatch.schemas.ad import MAX_CHARACTERS, Ad
from adwatch.schemas.enriched import Identifier
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.desk.tokens import LABEL, token_starts
from adwatch.stream.store.store import Store
from adwatch.stream.store.word_index import plain_words

# With more terms than this, it is taken for a pasted ad.
MOST_TERMS = 12
WORD = re.compile(r"[a-z0-9\x80-\U0010ffff]+")

_NATIONAL = re.compile(r"[0-9 ()./-]+")
_QUOTES = "\"'“”„‘’«»<> "
# Beside a contact, these only say what kind it is.
_CUES = {*PLATFORM_WORDS, "phone", "tel", "cell", "call", "text", "whatsapp", "email", "e", "mail", "me", "at", "or"}


class Query:
    def __init__(self, store: Store, masker: Masker, typed: str) -> None:
        if not typed.strip():
            raise AdwatchError("there is nothing to look for")
        if len(typed) > MAX_CHARACTERS:
            raise AdwatchError(f"a search may have {MAX_CHARACTERS:,} characters at most")
        self._store, self._masker = store, masker
        self.typed = without_surrogates(typed).strip()
        self.unquoted = self.typed.strip(_QUOTES) or self.typed

    @cached_property
    def contacts(self) -> list[Identifier]:
        """Those that it plainly holds, or names by label."""
        labelled = self._store.lists.starting_with(token_starts(self.typed))
        phones = [identifier for identifier in self._as_a_whole if identifier.type == "phone"]
        return list(dict.fromkeys([*labelled, *phones, *self._masked.identifiers]))

    @property
    def has_contact(self) -> bool:
        return bool(self.contacts or LABEL.search(self.typed))

    @cached_property
    def identifiers(self) -> list[Identifier]:
        """Every token that it may stand for. Any word might be a handle, and a handle with no platform is on any."""
        found = [*self.contacts, *self._as_a_whole]
        for span in find_contacts(self.typed, self._masker.region):
            if span.kind == "handle" and span.value:
                platform, _, name = span.value.partition(":")
                bare = f"@{name}"
                found += self._masker.mask(Ad(text=bare)).identifiers if platform else self._masker.identify(bare)
        return list(dict.fromkeys(found))

    @cached_property
    def terms(self) -> list[str]:
        """Its plain words without any contact. Those in one pair of quotation marks are one term."""
        parts = re.split(' [“”„«»] |"', plain_words([self._masked.text])[0])
        written = [term for at, part in enumerate(parts) for term in ([part] if at % 2 else part.split())]
        terms = [" ".join(words) for term in written if (words := WORD.findall(term))]
        return [] if self.has_contact and _CUES.issuperset(" ".join(terms).split()) else terms

    @cached_property
    def words(self) -> list[str]:
        return " ".join(self.terms).split()

    @property
    def is_pasted_ad(self) -> bool:
        return len(self.terms) > MOST_TERMS

    @property
    def has_phrase(self) -> bool:
        return any(quote in self._masked.text for quote in '"“”„«')

    @cached_property
    def _masked(self) -> MaskedAd:
        return self._masker.mask(Ad(text=LABEL.sub("[HANDLE]", self.typed)))

    @cached_property
    def _as_a_whole(self) -> list[Identifier]:
        """The value read as one contact, in each country that the store's ads come from."""
        if len(self._masked.text.split()) > 2 * MOST_TERMS or LABEL.search(self.typed):
            return []
        store = self._store
        found = self._masker.identify(self.unquoted, store.ads.countries())
        # Format 1 kept no countries.
        if store.setting("ads of format 1") and not store.identifiers.sharing(one.token for one in found):
            anywhere = self._masker.identify_anywhere(self.unquoted) if _NATIONAL.fullmatch(self.unquoted) else []
            stored = store.identifiers.sharing(one.token for one in anywhere)
            found += [one for one in anywhere if one.token in stored]
        return found
