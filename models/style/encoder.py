"""The style encoder that a folder holds: the fast one, or a transformer."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from adwatch.models.folders import model_folder
from adwatch.models.style.fast import FastModel
from adwatch.models.words import Words
from adwatch.schemas.errors import AdwatchError

Vectors = NDArray[np.float32]
Scale = Sequence[tuple[float, float]]
Kind = Literal["fast", "transformer"]

# Goes up whenever the same files would give other vectors.
FORMAT = 1
CARD_FILE = "model.json"
FILES: dict[Kind, tuple[str, ...]] = {"fast": ("weights.npz",), "transformer": ("transformer.onnx", "tokenizer.json")}


class Card(msgspec.Struct, kw_only=True):
    """What model.json holds. `scale` pairs rising cosines of this encoder with the shipped encoder's."""

    format: int = FORMAT
    kind: Kind
    dimensions: int
    fingerprint: str
    scale: list[tuple[float, float]] = []
    training: dict[str, bool | int | str] = {}


@dataclass(frozen=True)
class Encoder:
    """`embed` gives one unit-length row for each text, whatever else is in the batch."""

    embed: Callable[[Words], Vectors]
    dimensions: int
    fingerprint: str
    scale: Scale = ()


def comparable(cosines: NDArray[np.float64], scale: Scale) -> NDArray[np.float64]:
    """An encoder's cosines on the shipped encoder's scale, which is the one that linking is calibrated on."""
    return np.interp(cosines, *np.transpose(scale)) if scale else cosines


def load_encoder(models: Path | None) -> Encoder:
    folder = model_folder("style", models)
    try:
        return _load(folder, (folder / CARD_FILE).read_bytes())
    except (OSError, ValueError, BadZipFile, msgspec.MsgspecError) as error:
        raise AdwatchError(f"can't load the style model in {folder}: {error}. Train it again.") from None


# Enriching and linking in one process share one copy.
@lru_cache(2)
def _load(folder: Path, written_card: bytes) -> Encoder:
    card = msgspec.json.decode(written_card, type=Card)
    if card.format != FORMAT:
        raise ValueError(f"it has format {card.format}, and this adwatch reads format {FORMAT}")
    if card.fingerprint != _fingerprint(folder, card.kind):
        raise ValueError(f"its weights are not those that {CARD_FILE} describes")
    if card.kind == "transformer":
        from adwatch.models.style.transformer import TransformerModel

        return Encoder(TransformerModel(folder).embed, card.dimensions, card.fingerprint, card.scale)
    return Encoder(FastModel.load(folder).embed, card.dimensions, card.fingerprint, card.scale)


def write_card(
    folder: Path,
    kind: Kind,
    dimensions: int,
    scale: Sequence[tuple[float, float]] = (),
    **training: bool | int | str,
) -> None:
    """Completes a folder that holds the weights."""
    fingerprint = _fingerprint(folder, kind)
    card = Card(kind=kind, dimensions=dimensions, fingerprint=fingerprint, scale=list(scale), training=training)
    (folder / CARD_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(card)) + b"\n")


def _fingerprint(folder: Path, kind: Kind) -> str:
    digest = hashlib.sha256(f"{kind} {FORMAT}".encode())
    for name in FILES[kind]:
        with (folder / name).open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()[:16]


def pack_vectors(vectors: Vectors) -> list[bytes]:
    """Each row as it travels on Kafka."""
    return [row.tobytes() for row in vectors.astype("<f2")]


def unpack_vectors(packed: Sequence[bytes], dimensions: int) -> Vectors:
    return np.frombuffer(b"".join(packed), "<f2").reshape(-1, dimensions).astype(np.float32)
