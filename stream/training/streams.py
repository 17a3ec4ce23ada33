"""Deals labelled ads into streams of the kinds that a monitor meets, for the link model to learn from."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from msgspec import UNSET
from msgspec.structs import replace

from adwatch.schemas.enriched import EnrichedAd, Identifier, MaskedText

Labelled = Sequence[tuple[EnrichedAd, Hashable]]

# A file of at most this many ads is a small feed. It is also played among this many of a larger file's.
FEED_ADS = 600
AMONG_ADS = 1000
SMALL_STORES = (4, 8, 8, 16, 32, 60, 150)
FEWEST_FOR_DRAFTS = 100
# A pasted notice misleads where it is much of the ad.
NOTICES = 2
SHORT_CHARACTERS = 200
# A site's words make far more pairs than a vendor's template does, so some streams are given many templates.
ADS_PER_TEMPLATE = 20
MOST_TEMPLATES = 20


def streams(files: Sequence[Labelled], rng: random.Random) -> Iterator[Labelled]:
    feeds, large = ([file for file in files if (len(file) <= FEED_ADS) == small] for small in (True, False))
    for file in files:
        yield file
        for size in SMALL_STORES if len(file) > FEED_ADS else rng.sample(SMALL_STORES, 4):
            yield _varied(_some_vendors(file, size, rng), rng)
            yield _varied(_with_a_template(_some_vendors(file, size // 4, rng), rng, rng.randint(2, 5)), rng)
    for file in large:
        for size in (150, 400, 400, 1200):
            yield _varied(_some_vendors(file, size, rng), rng)
            yield _varied(_on_a_site(_some_vendors(file, size, rng), rng), rng)
        yield _varied(_on_a_site(_with_templates(_some_vendors(file, 600, rng), rng), rng), rng)
    for feed in feeds:
        yield _varied(_with_a_template(_shuffled(feed, rng), rng, rng.choice([8, 20, 60])), rng)
        yield _varied(_on_a_site(_shuffled(feed, rng), rng), rng)
        yield _on_a_site(_some_vendors(feed, rng.choice(SMALL_STORES), rng), rng)
        yield _varied(_on_a_site(_with_templates(_shuffled(feed, rng), rng), rng), rng)
        for size in (1, 2, 15, 40):
            yield _with_a_template(_some_vendors(feed, size, rng), rng, rng.randint(2, 4))
            yield _varied(_with_templates(_some_vendors(feed, 2 * size, rng), rng), rng)
    for file in [*large, *large, *feeds[::3]]:
        others = _some_vendors(rng.choice(feeds or large), rng.choice([0, 150]), rng)
        lenders = {vendor for _, vendor in file}
        patchwork = _shuffled(
            [*_patchwork(file, rng), *(labelled for labelled in others if labelled[1] not in lenders)], rng
        )
        yield _varied(patchwork, rng)
        yield _varied(_on_a_site(patchwork, rng, "footer"), rng)
        yield _varied(_on_a_site(_with_templates(patchwork, rng) if others else patchwork, rng), rng)
    rng.shuffle(feeds)
    for start in range(0, len(feeds), 4):
        several = [labelled for feed in feeds[start : start + 4] for labelled in feed]
        yield _shuffled(several, rng)
        yield _on_a_site(_shuffled(several, rng), rng)
        yield _with_templates(_shuffled(several, rng), rng)
        yield _on_a_site(_with_templates(_shuffled(several, rng), rng), rng, "form")
        if large:
            yield _shuffled([*_some_vendors(rng.choice(large), 2 * AMONG_ADS, rng), *several], rng)
            yield [*_some_vendors(rng.choice(large), AMONG_ADS, rng), *several]


def _shuffled(stream: Labelled, rng: random.Random) -> Labelled:
    return rng.sample(stream, len(stream))


def _some_vendors(file: Labelled, size: int, rng: random.Random) -> Labelled:
    ads_of = defaultdict(list)
    for labelled in file:
        ads_of[labelled[1]].append(labelled)
    chosen = [labelled for ads in rng.sample(list(ads_of.values()), len(ads_of)) for labelled in ads[: 3 + size // 8]]
    return _shuffled(chosen[:size], rng)


def _rewritten(ad: EnrichedAd, text: str) -> EnrichedAd:
    return replace(ad, text=MaskedText(text), vector=UNSET)


def _varied(stream: Labelled, rng: random.Random) -> Labelled:
    """Now and then without a field, so that having it tells the model nothing about the kind of feed."""
    changes: dict[str, object] = {}
    if (draw := rng.random()) < 0.4:
        changes |= {"city": None if draw < 0.25 else "here", "place": None}
    for field, nothing, share in (("posted_at", None, 0.25), ("source", None, 0.4), ("identifiers", [], 0.15)):
        if rng.random() < share:
            changes[field] = nothing
    return [(replace(ad, **changes), vendor) for ad, vendor in _with_notices(stream, rng)]


def _with_notices(stream: Labelled, rng: random.Random) -> Labelled:
    """Has a few sets of strangers paste one notice each."""
    stream = list(stream)
    short = [at for at, (ad, _) in enumerate(stream) if len(ad.text) < SHORT_CHARACTERS]
    for _ in range(min(len(short) // 50, NOTICES)):
        lender, *pasters = rng.sample(short, rng.randrange(4, 12))
        words = stream[lender][0].text.split()
        notice, on_top = " ".join(rng.sample(words, len(words))), rng.random() < 0.2
        for at in pasters:
            ad, vendor = stream[at]
            text = rng.choice("\n ").join((notice, ad.text) if on_top else (ad.text, notice))
            stream[at] = _rewritten(ad, text), vendor
    return stream


def _on_a_site(stream: Labelled, rng: random.Random, kind: str | None = None) -> Labelled:
    """Has some or all of the vendors post on a site that adds words of its own: a form, a draft or a footer.

    The site's words are drawn from the stream at random, so that no table of language knows them.
    """
    words = [word for ad, _ in stream for word in ad.text.split() if word.isalpha()] or ["word"]

    def phrase(least: int, most: int) -> str:
        return " ".join(rng.choices(words, k=rng.randint(least, most))).capitalize()

    kind = kind or rng.choice(["form", "form", "draft", "draft", "footer"])
    between = rng.choice(["\n", "\n", " | ", " "])
    if kind == "form":
        labels = [phrase(1, 2) for _ in range(rng.randint(4, 14))]
        slots = [[f"{label}: {phrase(1, 3)}" for _ in range(rng.choice([1, 2, 3, 8]))] for label in labels]
    elif kind == "draft":
        slots = [[f"{phrase(5, 14)}." for _ in range(rng.randint(1, 6))] for _ in range(rng.randint(3, 7))]
    else:
        slots = [[f"{phrase(8, 20)}."] for _ in range(rng.randint(1, 3))]
    own_place = 0 if kind == "footer" else rng.randint(0, len(slots))
    # Among a few ads, a draft with hardly a word of the poster's own can't be told from a vendor's template.
    shortened = [6, 12] if kind == "form" or len(stream) > FEWEST_FOR_DRAFTS else []
    share, own_words = rng.choice([0.15, 0.4, 1, 1]), rng.choice([*shortened, 1000, 1000, 1000])
    members = {vendor for vendor in dict.fromkeys(vendor for _, vendor in stream) if rng.random() < share}

    def posted(ad: EnrichedAd, vendor: Hashable) -> EnrichedAd:
        # The same person gives a form the same answers.
        answers = random.Random(f"{vendor} {ad.advertised}") if kind == "form" else rng
        parts = [answers.choice(slot) for slot in slots]
        parts.insert(own_place, " ".join(ad.text.split(" ")[:own_words]))
        return replace(_rewritten(ad, between.join(parts)), source="site" if ad.source else None)

    return [(posted(ad, vendor) if vendor in members else ad, vendor) for ad, vendor in stream]


def _patchwork(file: Labelled, rng: random.Random) -> Labelled:
    """Strangers who each piece an ad together from scraps of a file's, and share rare phrases by chance."""
    texts = [words for ad, _ in _some_vendors(file, 400, rng) if len(words := ad.text.split()) > 3] or [["word"]]
    longest, reachable, is_named = rng.choice([3, 3, 5, 8]), rng.choice([0, 0.7, 1]), rng.random() < 0.8
    patchwork = []
    for number in range(rng.choice([60, 200, 500])):
        scraps = []
        for words in rng.choices(texts, k=rng.randint(16, 50) // longest):
            start = rng.randrange(len(words))
            scraps.append(" ".join(words[start : start + rng.randint(2, longest)]))
        ad = replace(
            _rewritten(rng.choice(file)[0], " ".join(scraps)),
            title=MaskedText(""),
            advertised=[f"name{number}"] * is_named,
            identifiers=[Identifier("phone", f"patchwork {number}")] * (rng.random() < reachable),
        )
        patchwork.append((ad, f"patchwork {number}"))
    return patchwork


def _with_templates(stream: Labelled, rng: random.Random) -> Labelled:
    for _ in range(1 + min(len(stream) // ADS_PER_TEMPLATE, MOST_TEMPLATES)):
        stream = _with_a_template(stream, rng, rng.randint(3, 6)) or stream
    return stream


def _with_a_template(stream: Labelled, rng: random.Random, copies: int) -> Labelled:
    """Gives a text to a new vendor, who posts it with other names, a few words changed, and new contacts or none."""
    ad, vendor = max(rng.sample(stream, min(len(stream), 4)), key=lambda labelled: len(labelled[0].text))
    stream, reachable = list(stream), rng.random() < 0.6
    title = ad.title if rng.random() < 0.5 else ""
    words = " ".join([ad.text, *(other.text for other, _ in rng.choices(stream, k=rng.choice([0, 0, 1])))]).split(" ")[
        :90
    ]
    places = rng.sample(range(len(words)), min(len(words) // 8, rng.randint(0, 5)))
    name_place, is_named = rng.randrange(min(len(words), 5)), rng.random() < 0.8
    for number in range(copies):
        other, name = rng.choice(stream)[0], "".join(rng.choices("bdklmnrstv", k=2)).join(rng.sample("aeio", 2))
        own = [rng.choice(other.text.split(" ")) if at in places else word for at, word in enumerate(words)]
        copy = replace(
            _rewritten(ad, " ".join([*own[:name_place], name.title(), *own[name_place:]])),
            title=MaskedText(title),
            advertised=[name] * is_named,
            identifiers=[Identifier("phone", f"{vendor} {number}")] * reachable,
            city=other.city,
            place=other.place,
            posted_at=other.posted_at,
        )
        stream.insert(rng.randrange(len(stream) + 1), (copy, f"{vendor} again"))
    lenders = {vendor} | {
        own for other, own in stream if own != f"{vendor} again" and other.text[:40] in " ".join(words)
    }
    return [labelled for labelled in stream if labelled[1] not in lenders]
