"""A trained priority model on disk: model.json, beside the phrases.toml that it was trained with."""

from pathlib import Path
from typing import Any, Self

import msgspec

from adwatch.models.risk.indicators import COLUMN
from adwatch.models.risk.phrases import Phrases
from adwatch.models.risk.reader import Reader
from adwatch.schemas.errors import AdwatchError

# Raised whenever the features change, since older code would then give wrong answers silently. Format 1 has fewer
# indicators and phrase lists, and is read as it is.
FORMAT = 2


class _Header(msgspec.Struct):
    format: int


class Model(msgspec.Struct, kw_only=True):
    """Weights and bias are calibrated log-odds. `terms` gives each term's IDF and weight. Only people read `card`.

    What no reason names, such as the wording, adds less than `unexplained_limit` to the log-odds.
    """

    format: int = FORMAT
    card: dict[str, Any]
    with_origin: bool
    bias: float
    unexplained_limit: float | None = None
    indicators: dict[str, float]
    common_phrases: list[str]
    terms: dict[str, tuple[float, float]]

    def __post_init__(self) -> None:
        if not self.indicators or self.indicators.keys() - COLUMN.keys() or "" in self.terms:
            raise ValueError("an indicator or a term is wrong")

    @classmethod
    def load(cls, folder: Path) -> tuple[Self, Phrases]:
        again = "Train it again with `adwatch train risk`."
        try:
            written = (folder / "model.json").read_bytes()
            if msgspec.json.decode(written, type=_Header).format not in (1, FORMAT):
                raise AdwatchError(f"the priority model in {folder} is from another version of adwatch. {again}")
            phrases = msgspec.toml.decode((folder / "phrases.toml").read_text("utf-8-sig"), type=Phrases)
            return msgspec.json.decode(written, type=cls), phrases
        except (OSError, msgspec.DecodeError, UnicodeError) as error:
            raise AdwatchError(f"the priority model in {folder} is damaged ({error}). {again}") from None

    def save(self, folder: Path, phrases: Phrases) -> None:
        """Each file is replaced whole, so that a worker that starts meanwhile never reads half of one."""
        folder.mkdir(parents=True, exist_ok=True)
        lines = msgspec.json.format(msgspec.json.encode(self), indent=1)
        for name, content in (("phrases.toml", phrases.as_toml()), ("model.json", lines + b"\n")):
            (draft := folder / f"{name}.part").write_bytes(content)
            draft.replace(folder / name)

    def reader(self, phrases: Phrases) -> Reader:
        idf = [idf for idf, _ in self.terms.values()]
        return Reader(phrases, self.with_origin, list(self.terms), idf, self.common_phrases)
