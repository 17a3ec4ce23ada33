"""Finds ads by contact, id, name, words, city or likeness. A contact that was typed becomes a token."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log
from typing import Literal, NamedTuple, get_args

from adwatch.models.masking.masker import Masker
from adwatch.models.places.gazetteer import find_place
from adwatch.models.places.towns import load_towns
from adwatch.stream.clusters.cluster import decode_cluster
from adwatch.stream.desk.query import WORD, Query
from adwatch.stream.store.store import Store
from adwatch.stream.store.word_index import WordIndex, phrase, plain_words

Way = Literal["contact", "id", "name", "words", "city", "similar", "picture"]
# The ways of what is typed. `PictureSearch` has the last.
WAYS: tuple[Way, ...] = get_args(Way)[:-1]

MOST_NAME_WORDS = 3
# From this many words on, a query may be a short ad that was pasted.
FEWEST_AD_WORDS = 5
# A pasted ad is looked up by this many of its three-word phrases, each of which proposes its newest texts.
PHRASES = 16
TEXTS_OF_A_PHRASE = 100
SIMILAR_TEXTS = 100
# The share of a pasted ad's three-word phrases that a similar ad has. Below it, the two share only stock phrases.
LEAST_LIKENESS = 0.15


class Hits(NamedTuple):
    """The ads that one way found, by number, the best or newest first. `likeness` is by ad, for similar ones.

    `terms` are the plain words and phrases that they were found by.
    """

    way: Way
    ads: list[int]
    more: bool = False
    likeness: dict[int, float] | None = None
    terms: Sequence[str] = ()


class Search:
    """One search. `most` caps the ads that each way gives."""

    def __init__(self, store: Store, masker: Masker, value: str, most: int | None = None) -> None:
        self.query = Query(store, masker, value)
        self._store, self._masker, self._most = store, masker, most
        # One more than is given tells whether there are more.
        self._asked = most + 1 if most else -1

    def tokens(self) -> list[str]:
        """What the audit log keeps: the tokens of its contacts, or else a keyed digest of the whole."""
        known = list(self._store.identifiers.sharing(one.token for one in self.query.identifiers))
        digest = self._masker.key.digest("query", self.query.typed.casefold())
        return list(dict.fromkeys([one.token for one in self.query.contacts] + known)) or [digest]

    def any_way(self, ways: Sequence[Way] = WAYS) -> list[Hits]:
        """The hits of each of these ways that suits the value, and finds an ad that no earlier way did."""
        query = self.query
        short = bool(query.words) and not query.is_pasted_ad
        suits = {
            "name": short and len(query.words) <= MOST_NAME_WORDS,
            "words": short,
            "city": short and not query.has_phrase,
            "similar": query.is_pasted_ad or (len(query.words) >= FEWEST_AD_WORDS and not query.has_phrase),
        }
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
        query, lists = self.query, self._store.lists
        if way == "contact":
            return self._newest(way, lists.with_tokens([one.token for one in query.identifiers], self._asked))
        if way == "id":
            return self._newest(way, lists.with_ids(self._ids(), self._asked))
        if not query.words:
            return Hits(way, [])
        with WordIndex(self._store) as index:
            index.catch_up()
            if way == "words":
                return self._newest(way, lists.with_texts(self._with_all(index, query.terms), self._asked), query.terms)
            return {"name": self._by_name, "city": self._by_city, "similar": self._similar}[way](index)

    def cluster(self) -> int | None:
        """The cluster that has the value for its id, now or before a merge."""
        return self._store.clusters.resolve(self.query.unquoted)

    def _ids(self) -> list[str]:
        """An id that gave a contact away is stored as a digest."""
        typed, hidden = self.query.typed, self._masker.key.hidden_id
        source, colon, own = typed.partition(":")
        return [typed, self.query.unquoted, hidden(typed), *([f"{source}:{hidden(own)}"] if colon else [])]

    def _by_own_id(self) -> Hits:
        """The ads that have the value for their address, or for their id within a source. It reads every ad, so it is
        the last resort."""
        value, lists = self.query.unquoted, self._store.lists
        if self.query.is_pasted_ad:
            return Hits("id", [])
        ads = lists.with_address(value, self._asked) if "/" in value else []
        return self._newest("id", ads or lists.with_own_id(value, self._masker.key.hidden_id(value), self._asked))

    def _by_name(self, index: WordIndex) -> Hits:
        """The ads that mention the name, and in their clusters those with another spelling of that person's."""
        name, lists = " ".join(self.query.words), self._store.lists
        ads = {*lists.with_texts(index.find(f"names: {phrase(name)}", self._most and self._asked), self._asked)}
        ads.update(lists.given_the_name(self.query.unquoted.lower()))
        several = [
            (cluster.number, person.spellings)
            for cluster in map(decode_cluster, lists.states_of(ads))
            for person in cluster.headcount.people
            if person.named and len(person.spellings) > 1
        ]
        written = list({spelling for _, spellings in several for spelling in spellings})
        plain = dict(zip(written, map(" ".join, map(WORD.findall, plain_words(written))), strict=True))
        clusters = defaultdict(list)
        for number, spellings in several:
            if any(plain[spelling] == name for spelling in spellings):
                for other in spellings:
                    clusters[other].append(number)
        others = sorted(other for other in clusters if plain[other] != name)
        ads.update(ad for other in others for ad in lists.named_within(other, clusters[other]))
        return self._newest("name", sorted(ads, reverse=True), [name, *(plain[other] for other in others)])

    def _by_city(self, index: WordIndex) -> Hits:
        """The ads of a town that the query names, which have its other words too."""
        query, lists = self.query, self._store.lists
        words, stored = query.words, lists.places()
        runs = [(at, at + size) for size in range(len(words), 0, -1) for at in range(len(words) - size + 1)]
        names = plain_words([place.name for place in stored])
        named = defaultdict(list)
        for place, name in zip(stored, names, strict=True):
            named[*WORD.findall(name)].append(place)
        start, end = next((run for run in runs if (*words[slice(*run)],) in named), (0, len(words)))
        places = named[*words[start:end]]
        # What is left may be a state or a country, by which the gazetteer tells namesakes apart.
        rest = [word for word in words[:start] + words[end:] if not load_towns().areas(word)]
        # It also knows nicknames, and airports' codes, which look like names: Mia.
        is_nickname = not places and len(words) == 1 and len(words[0]) > 3
        if is_nickname or (not rest and end < len(words)):
            places = [*filter(None, [find_place(" ".join(words), self._masker.region)])]
        texts = self._with_all(index, rest) if rest else None
        ads = lists.in_city([place.id for place in places], query.unquoted, texts, self._asked)
        return self._newest("city", ads, rest)

    def _with_all(self, index: WordIndex, terms: Sequence[str]) -> list[int]:
        return index.find(f"words: ({' AND '.join(map(phrase, terms))})", self._most and self._asked)

    def _newest(self, way: Way, ads: list[int], terms: Sequence[str] = ()) -> Hits:
        return Hits(way, ads[: self._most], more=0 < self._asked <= len(ads), terms=terms)

    def _similar(self, index: WordIndex) -> Hits:
        """The index proposes texts that have the ad's rarer phrases, and the share of all its phrases ranks them."""
        own = _phrases(self.query.words)
        votes: Counter[int] = Counter()
        # Long words are the rarer ones.
        for words in sorted(own[:: 3 if len(own) > PHRASES else 1], key=len, reverse=True)[:PHRASES]:
            texts = index.find(f"words: {phrase(words)}", TEXTS_OF_A_PHRASE + 1)
            votes.update(dict.fromkeys(texts, round(100 / log(2 + len(texts)))))
        stored = self._store.texts.get(text for text, _ in votes.most_common(SIMILAR_TEXTS))
        wanted = set(own)
        shares = [
            (len(wanted.intersection(_phrases(WORD.findall(plain)))) / len(wanted), text)
            for text, plain in zip(stored, plain_words([text.body for text in stored.values()]), strict=True)
        ]
        # A short ad shares a phrase or two with many by chance.
        least = max(LEAST_LIKENESS, min(2 / len(wanted), 1))
        close = sorted(((share, text) for share, text in shares if share >= least), reverse=True)
        likeness = {ad: share for share, text in close for ad in self._store.lists.with_texts([text], self._most or -1)}
        more = len(votes) > len(close) == SIMILAR_TEXTS
        return Hits("similar", list(likeness), more, likeness, own)


def _phrases(words: Sequence[str]) -> list[str]:
    return [" ".join(words[start : start + 3]) for start in range(max(len(words) - 2, 1))]
