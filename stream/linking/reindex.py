"""Moves a store to another style model. Links, clusters and verdicts stay as they are."""

from collections.abc import Callable
from pathlib import Path

from adwatch.models.links.sketch import sketch
from adwatch.models.style.encoder import load_encoder
from adwatch.stream.linking.shelf import clear_shelf
from adwatch.stream.linking.store import Store

BATCH_TEXTS = 512


def reindex(store: Store, models: Path | None, advance: Callable[[int], object]) -> None:
    """Embeds every stored text again, in one transaction."""
    encoder = load_encoder(models)
    with store.linking_lock(), store.transaction():
        boilerplate, texts = store.boilerplate(), store.values("SELECT number FROM texts ORDER BY number")
        for start in range(0, len(texts), BATCH_TEXTS):
            numbers = texts[start : start + BATCH_TEXTS]
            vectors = [vector.tobytes() for vector in sketch(store.originals(numbers), encoder, boilerplate).vectors]
            store.db.executemany("UPDATE sketches SET vector = ? WHERE text = ?", zip(vectors, numbers, strict=True))
            advance(len(numbers))
        clear_shelf(store)
        store.set("style", encoder.fingerprint)
