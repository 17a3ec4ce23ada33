"""Finds passages that many unrelated posters use, such as a site's footer. They count for nothing from then on."""

from collections import Counter

import numpy as np

from adwatch.models.links.grams import PASSAGE, Codes, read_grams, runs
from adwatch.models.links.overlap import Overlap
from adwatch.models.links.sketch import boilerplate_words
from adwatch.models.words import Positions
from adwatch.stream.linking.exact import distinctive_texts
from adwatch.stream.linking.memory import TextMemory
from adwatch.stream.linking.posters import (
    AUDIT_USES,
    AUDITED_TEXTS,
    Crowd,
    are_strangers,
    count_strangers,
    group_posters,
)
from adwatch.stream.linking.store import IN_LIST, Store, listed

# At this figure, every passage found in the training cities has 23 hosts or more. No large host loses its own.
CROWD = Crowd(20, 20)
# Five n-grams in a row are eight words.
PASSAGE_GRAMS = 5
# A text with fewer words of its own is the passage itself, as a vendor's template is. It shows no further poster.
OWN_WORDS = 10
# A text's ads are counted up to this many, which bounds the cost of one that is reposted without end.
COUNTED_REPOSTS = 10_000

_AUDIT_USES = np.array([uses for uses in AUDIT_USES if uses > CROWD.posters])


def refresh_and_audit(store: Store, memory: TextMemory, checkpoint: int) -> Codes:
    """Brings the statistics up to a checkpoint. Returns the n-grams of passages that turn out to be boilerplate."""
    numbers = np.arange(memory.checkpoint + 1, checkpoint + 1)
    grams = memory.grams(numbers)
    hashes = grams[PASSAGE]
    before = memory.rarity.uses(hashes)
    memory.refresh(numbers, grams)
    after = memory.rarity.uses(hashes)
    suspects = set()
    for start, end in zip(*runs(after >= _AUDIT_USES[0], grams.owners, PASSAGE_GRAMS), strict=True):
        due = _AUDIT_USES.searchsorted(before[start:end], "right") < _AUDIT_USES.searchsorted(after[start:end], "right")
        # The n-grams of one passage are used together, so they fall due together.
        if due.sum() >= PASSAGE_GRAMS - 2:
            suspects.add(int(hashes[start:end][due].min()))
    found: set[int] = set()
    while suspects:
        passage, is_boilerplate = _audit(store, memory, suspect := min(suspects))
        suspects -= passage | {suspect}
        if is_boilerplate:
            found |= passage
    return np.array(sorted(found), np.uint32)


def _audit(store: Store, memory: TextMemory, gram: int) -> tuple[set[int], bool]:
    """The n-grams of the passages that this one's users have in common, and whether they are boilerplate."""
    texts = np.array([text for text in memory.rarity.users(gram, AUDITED_TEXTS) if text in memory.words], np.intp)
    if len(texts) < CROWD.posters:
        return set(), False
    overlap = Overlap(memory.grams(texts))
    passage, has_own_words = overlap.common_passages(PASSAGE_GRAMS), overlap.own_words() >= OWN_WORDS
    if not len(passage) or has_own_words.sum() < CROWD.posters:
        return set(passage.tolist()), False
    posters = group_posters(store.first_ads(texts.tolist()), overlap.related(memory.rarity))
    posters = [poster for poster in posters if has_own_words[poster.positions].any()]
    return set(passage.tolist()), are_strangers(store, memory, posters, CROWD, passage)


def find_stock_texts(store: Store, memory: TextMemory, boilerplate: Codes) -> tuple[Positions, Codes]:
    """Whole texts that strangers post, such as a site's notice in place of a removed ad, and their n-grams.

    Such a text is stored once, so no passage of it is seen to spread. Its posters are told apart by their other ads.
    """
    reposts = Counter(store.values("SELECT text FROM ads WHERE number > ? AND copied", store.setting("audited") or 0))
    store.set("audited", store.setting("ads"))
    query = "SELECT value, (SELECT count(*) FROM (SELECT 1 FROM ads WHERE text = value LIMIT ?)) FROM json_each(?)"
    bodies = store.bodies(
        text
        for text, uses in store.db.execute(query, (COUNTED_REPOSTS, listed(reposts))).fetchall()
        if uses >= _AUDIT_USES[0] and ((uses - reposts[text] < _AUDIT_USES) & (uses >= _AUDIT_USES)).any()
    )
    due = sorted(distinctive_texts(bodies, boilerplate))
    stock = [text for text in due if count_strangers(store, memory, _other_ads(store, text), CROWD)]
    if not stock:
        return np.empty(0, np.intp), np.empty(0, np.uint32)
    return np.array(stock), np.unique(read_grams([bodies[text] for text in stock])[PASSAGE])


def _other_ads(store: Store, text: int) -> list[int]:
    """For each id and identifier of a text's latest ads, its latest ad with another text. No two have the same."""
    ads = store.stored_ads("text = ? ORDER BY number DESC LIMIT ?", text, AUDITED_TEXTS)
    query = f"SELECT max(number) FROM ads WHERE id {IN_LIST} AND text != ? GROUP BY id"
    others = store.values(query, listed(ad.id for ad in ads), text)
    query = "SELECT ad FROM carriers JOIN ads ON number = ad WHERE token = ? AND text != ? ORDER BY ad DESC LIMIT 1"
    for token in {one.token for ad in ads for one in ad.findings.identifiers if not one.public}:
        others += store.values(query, token, text)
    query = f"SELECT max(number) FROM ads WHERE number {IN_LIST} GROUP BY text ORDER BY 1 DESC LIMIT ?"
    return store.values(query, listed(others), AUDITED_TEXTS)


def carriers_of(memory: TextMemory, found: Codes, boilerplate: Codes) -> Positions:
    """The texts of the statistics' window that hold a passage of the boilerplate just `found`."""
    texts = memory.rarity.users_of_any(found)
    grams = memory.grams(texts)
    return texts[np.unique(grams.owners[boilerplate_words(grams, boilerplate)])]
