"""Makes the sketches of stored texts afresh: for a new model, or where the store lacks them."""

from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np

from adwatch.models.links.sketch import sketch
from adwatch.models.style.encoder import Encoder
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.matching.index_file import discard_index
from adwatch.stream.matching.schedule import next_review
from adwatch.stream.matching.texts import TextLinker
from adwatch.stream.store.models import Embedding, judge_of, use_link_model
from adwatch.stream.store.store import Store


def adopt_models(store: Store, models: Path | None, encoder: Encoder) -> None:
    """Readies the store for linking with these models. Call it inside a transaction."""
    if store.setting("texts") and store.setting("style") not in (None, encoder.fingerprint):
        raise AdwatchError(
            f"the store in {store.folder} was embedded with another style model. Give --models as before, or move"
            " the store to this model with `adwatch reindex`"
        )
    link_model = use_link_model(store, models)
    if not store.setting("texts"):
        store.set("linked by", link_model)
    if store.setting("embedding") is None or not store.setting("texts"):
        sketch_again(store, encoder, relink=False)


def sketch_again(store: Store, encoder: Encoder, relink: bool, advance: Callable[[int], object] = int) -> None:
    """Plays the stored ads through the matcher as they first came. With `relink`, their links by text are made anew."""
    store.texts.delete_sketches()
    discard_index(store)
    store.set("style", encoder.fingerprint)
    store.set("embedding", msgspec.json.encode(Embedding(encoder.dimensions, list(encoder.scale))))
    store.set("sketched", 0)
    store.set("counted", 0)
    if relink:
        store.links.delete_all()
    if not store.setting("texts"):
        return
    texts, done = TextLinker(store, judge_of(store)), 0
    # Texts are numbered by their first ad, which may have gone since. So it is texts that are played, in their order.
    while numbers := store.texts.numbers_after(store.setting("sketched"), next_review(done) - done):
        stored = store.texts.get(numbers)
        originals = sorted(store.ads.by_number(store.ads.originals(numbers).values()), key=lambda ad: ad.text)
        links = texts.add(np.array(numbers), sketch([ad.enriched(stored[ad.text]) for ad in originals], encoder))
        if relink:
            store.links.put(links)
        due = texts.learn()
        if relink:
            texts.judge_again(due)
        done += len(numbers)
        advance(len(numbers))
