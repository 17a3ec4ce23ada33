"""The store remembers the models that linked it, so that whatever opens it judges as the linker does."""

from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

import msgspec

from adwatch.models.links.judge import Files, Judge, load_judge
from adwatch.models.recent import Recent
from adwatch.stream.store.store import Store


class Embedding(msgspec.Struct):
    """What it takes to compare stored vectors without the encoder that made them."""

    dimensions: int
    scale: list[tuple[float, float]]


_judges: Recent[str, Judge] = Recent(4)


def fingerprint_of(files: Files) -> str:
    return blake2b(files.model + files.language, digest_size=8).hexdigest()


@lru_cache(1)
def _shipped() -> Files:
    return Files.read(None)


def use_link_model(store: Store, models: Path | None) -> str:
    """Makes this the store's link model. A user's own is copied into the store. Returns its fingerprint."""
    files = Files.read(models)
    fingerprint = fingerprint_of(files)
    own = None if files == _shipped() else fingerprint
    if own:
        load_judge(files)
    if store.setting("own link model") != own:
        store.set("own link model", own)
        store.set("link model files", own and msgspec.msgpack.encode(files))
    return fingerprint


def judge_of(store: Store) -> Judge:
    if not (own := store.setting("own link model")):
        return load_judge()
    return _judges.get(
        [own], lambda _: [load_judge(msgspec.msgpack.decode(store.setting("link model files"), type=Files))]
    )[0]


def embedding_of(store: Store) -> Embedding | None:
    """None until the store's texts have been sketched."""
    written = store.setting("embedding")
    return written and msgspec.json.decode(written, type=Embedding)
