"""Links that need no model: the same ad edited, the same text, or the same identifier."""

import re
from collections.abc import Container, Mapping

from adwatch.models.links.grams import Codes
from adwatch.models.links.sketch import without_boilerplate
from adwatch.schemas.enriched import PLACEHOLDER, IdentifierType, MaskedText
from adwatch.stream.linking.records import StoredAd, StoredLink

# Set by judgement, for want of confirmed cases: photos are stolen and pages are shared more often than phones are.
STRENGTHS: dict[IdentifierType, float] = {"phone": 0.99, "email": 0.99, "handle": 0.97, "url": 0.95, "image": 0.9}
REPOST_STRENGTH = 0.995
# Set by judgement: strangers do write the same few words, such as "Available now, call me".
REPOST_WORDS = 10
# An emoji or a Chinese character counts as a word. Plain punctuation doesn't.
_WORD = re.compile(r"[\u3400-\u9fff]|\w+|[^\s\x00-\x7f\u2000-\u206f\ufe0f]")


def edit_link(ad: int, earlier: int) -> StoredLink:
    return StoredLink(ad, earlier, "edit", 1.0, exact=True)


def repost_link(ad: int, original: int) -> StoredLink:
    return StoredLink(ad, original, "template", REPOST_STRENGTH, exact=True)


def identifier_link(ad: int, anchor: int, kind: IdentifierType, token: str) -> StoredLink:
    return StoredLink(ad, anchor, kind, STRENGTHS[kind], exact=True, token=token)


def links_as_repost(ad: StoredAd, distinctive: Container[int]) -> bool:
    """Whether an ad belongs with the others of its text that do. Urgent ones always do, so that no repost alerts."""
    return ad.text in distinctive or bool(ad.under_18)


def distinctive_texts(bodies: Mapping[int, MaskedText], boilerplate: Codes) -> set[int]:
    """The texts that say too much, apart from boilerplate, for two strangers to have written them."""
    own = without_boilerplate(list(bodies.values()), boilerplate)
    return {text for text, body in zip(bodies, own, strict=True) if _has_enough_words(body)}


def _has_enough_words(body: MaskedText) -> bool:
    words = set()
    for word in _WORD.finditer(PLACEHOLDER.sub(" ", body)):
        words.add(word[0])
        if len(words) == REPOST_WORDS:
            return True
    return False
