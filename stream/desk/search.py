"""Finds ads by contact, id, name, words or likeness. What was typed is kept nowhere: a contact becomes a token."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import log
from typing import Literal, NamedTuple

from adwatch.models.masking.masker import MaskedAd, Masker
from adwatch.models.masking.text import without_surrogates
from adwatch.schemas.ad import MAX_CHARACTERS, Ad
from adwatch.schemas.enriched import Identifier
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.store.store import Store
from adwatch.stream.store.word_index import WordIndex, phrase, plain_words

Way = Literal["contact", "id", "name", "words", "similar"]

MOST_NAME_WORDS = 3
# Longer input is taken for a pasted ad.
MOST_QUERY_WORDS = 12
# A pasted ad is looked up by this many of its three-word phrases, each of which proposes its newest texts.
PHRASES = 16
TEXTS_OF_A_PHRASE = 100
SIMILAR_CANDIDATES = 100
SIMILAR_TEXTS = 20
# The share of a pasted ad's three-word phrases that a similar ad has. Below it, the two share only stock phrases.
LEAST_LIKENESS = 0.15

_WORD = re.compile(r"[a-z0-9\x80-\U0010ffff]+")


class Hits(NamedTuple):
    """The ads that one way found, by number, the best or newest first. `likeness` is by ad, for similar ones."""

    way: Way
    ads: list[int]
    more: bool = False
    likeness: dict[int, float] | None = None


class Search:
    """One search. `most` caps the ads that each way gives."""

    def __init__(self, store: Store, masker: Masker, value: str, most: int | None = None) -> None:
        if not value.strip():
            raise AdwatchError("there is nothing to look for")
        if len(value) > MAX_CHARACTERS:
            raise AdwatchError(f"a search may have {MAX_CHARACTERS:,} characters at most")
        self._store, self._masker, self._value, self._most = store, masker, without_surrogates(value).strip(), most
        # One more than is given tells whether there are more.
        self._asked = most + 1 if most else -1

    @cached_property
    def identifiers(self) -> list[Identifier]:
        """The tokens that the value may stand for, or that a pasted ad has."""
        return (
            self._masked.identifiers
            if self._pasted
            else self._masker.identify(self._value, self._store.ads.countries())
        )

    @cached_property
    def words(self) -> list[str]:
        """Its plain words, without any contact."""
        return _WORD.findall(self._plain)

    @property
    def has_contact(self) -> bool:
        """Whether it plainly holds a contact. Any word might be a handle."""
        return bool(self._contacts)

    def tokens(self) -> list[str]:
        """What the audit log keeps: the tokens of its contacts, or else a keyed digest of the whole."""
        known = list(self._store.identifiers.sharing(self._tokens))
        digest = self._masker.key.digest("query", self._value.casefold())
        return list(dict.fromkeys(self._contacts + known)) or [digest]

    def any_way(self, ways: Sequence[Way]) -> list[Hits]:
        """The hits of each of these ways that suits the value, and finds an ad that no earlier way did."""
        short = not self._pasted and not self.has_contact and bool(self.words)
        suits = {"name": short and len(self.words) <= MOST_NAME_WORDS, "words": short, "similar": self._pasted}
        found: list[Hits] = []
        seen: set[int] = set()
        for way in ways:
            if suits.get(way, True) and not seen.issuperset((hits := self.by(way)).ads):
                found.append(hits)
                seen.update(hits.ads)
        if not found and "id" in ways:
            return self.only("id")
        return found

    def only(self, way: Way) -> list[Hits]:
        """As `any_way`, by one way, whether or not it seems to suit the value."""
        hits = self.by(way)
        if way == "id" and not hits.ads:
            hits = self._by_own_id()
        return [hits] if hits.ads else []

    def by(self, way: Way) -> Hits:
        if way == "contact":
            return self._newest(way, self._store.lists.with_tokens(self._tokens, self._asked))
        if way == "id":
            # An id that gave a contact away is stored as a digest.
            source, colon, own = self._value.partition(":")
            hidden = self._masker.key.hidden_id
            ids = [self._value, hidden(self._value), *([f"{source}:{hidden(own)}"] if colon else [])]
            return self._newest(way, self._store.lists.with_ids(ids, self._asked))
        if not self.words:
            return Hits(way, [])
        with WordIndex(self._store) as index:
            index.catch_up()
            if way == "similar":
                return self._similar(index)
            expression = f"names: {phrase(self._plain)}" if way == "name" else f"words: ({self._terms()})"
            texts = index.find(expression, self._most and self._most + 1)
        return self._newest(way, self._store.lists.with_texts(texts, self._asked))

    def _by_own_id(self) -> Hits:
        """The ads that have the value for their id within a source. It reads every id, so it is the last resort."""
        if self._pasted:
            return Hits("id", [])
        hidden = self._masker.key.hidden_id(self._value)
        return self._newest("id", self._store.lists.with_own_id(self._value, hidden, self._asked))

    def cluster(self) -> int | None:
        """The cluster that has the value for its id, now or before a merge."""
        return self._store.clusters.resolve(self._value)

    @cached_property
    def _masked(self) -> MaskedAd:
        return self._masker.mask(Ad(text=self._value))

    @property
    def _contacts(self) -> list[str]:
        phones = [identifier for identifier in self.identifiers if identifier.type == "phone"]
        return [identifier.token for identifier in phones + self._masked.identifiers]

    @cached_property
    def _plain(self) -> str:
        return plain_words([self._masked.text])[0]

    @property
    def _pasted(self) -> bool:
        return len(self.words) > MOST_QUERY_WORDS

    @property
    def _tokens(self) -> list[str]:
        return [identifier.token for identifier in self.identifiers]

    def _terms(self) -> str:
        """Every word must occur, and words in quotation marks must occur in a row."""
        parts = re.split(' [“”] |"', self._plain)
        terms = [term for at, part in enumerate(parts) for term in ([part] if at % 2 else part.split())]
        return " AND ".join(phrase(term) for term in terms if _WORD.search(term)) or phrase("")

    def _newest(self, way: Way, ads: list[int]) -> Hits:
        return Hits(way, ads[: self._most], more=len(ads) == self._asked)

    def _similar(self, index: WordIndex) -> Hits:
        """The index proposes texts that have the ad's rarer phrases, and the share of all its phrases ranks them."""
        own = _phrases(self.words)
        votes: Counter[int] = Counter()
        # Long words are the rarer ones.
        for words in sorted(own[::3], key=len, reverse=True)[:PHRASES]:
            texts = index.find(f"words: {phrase(words)}", TEXTS_OF_A_PHRASE)
            votes.update(dict.fromkeys(texts, round(100 / log(2 + len(texts)))))
        stored = self._store.texts.get(text for text, _ in votes.most_common(SIMILAR_CANDIDATES))
        wanted = set(own)
        shares = [
            (len(wanted.intersection(_phrases(_WORD.findall(plain)))) / len(wanted), text)
            for text, plain in zip(stored, plain_words([text.body for text in stored.values()]), strict=True)
        ]
        likeness = {
            ad: share
            for share, text in sorted(shares, reverse=True)[:SIMILAR_TEXTS]
            if share >= LEAST_LIKENESS
            for ad in self._store.lists.with_texts([text], self._most or -1)
        }
        return Hits("similar", list(likeness), likeness=likeness)


def by_token(store: Store, token: str, most: int) -> Hits:
    ads = store.lists.with_tokens([token], most + 1)
    return Hits("contact", ads[:most], more=len(ads) > most)


def _phrases(words: Sequence[str]) -> list[str]:
    return [" ".join(words[start : start + 3]) for start in range(max(len(words) - 2, 1))]
