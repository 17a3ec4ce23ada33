"""The link model: a small network that turns the evidence on a pair into the chance of one vendor."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self
from zipfile import BadZipFile

import numpy as np

from adwatch.models.folders import model_folder
from adwatch.models.links.language import Language
from adwatch.models.links.wording import Evidence, Floats
from adwatch.schemas.errors import AdwatchError

# From this chance up, a link joins its ads. It was chosen on feeds and a city that were then out of training, as the
# lowest at which nearly all leads were true and B-cubed precision was above 0.97.
JOINING = 0.78
# From this chance up to that one, a link is doubtful: its two clusters stay apart, and each lists the other.
DOUBTFUL = 0.4

_NO_LINK_MODEL = "the folder links is not a link model. Make one with `adwatch train links`"

Layer = tuple[Floats, Floats]
Weights = dict[str, float]


class Files(NamedTuple):
    """The contents of a link model's folder."""

    model: bytes
    language: bytes

    @classmethod
    def read(cls, models: Path | None) -> Self:
        folder = model_folder("links", models)
        return cls((folder / "model.json").read_bytes(), (folder / "language.npz").read_bytes())


@dataclass
class Judge:
    """`one_person` weighs the signs that two names are one person's, and `confidence` those that a count is true."""

    features: list[str]
    layers: list[Layer]
    language: Language
    one_person: Weights = field(default_factory=dict)
    confidence: Weights = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        model = {
            "one_person": self.one_person,
            "confidence": self.confidence,
            "features": self.features,
            "layers": [[weights.round(5).tolist(), bias.round(5).tolist()] for weights, bias in self.layers],
        }
        folder.mkdir(parents=True, exist_ok=True)
        self.language.save(folder / "language.npz")
        (folder / "model.json").write_text(json.dumps(model) + "\n")

    def chances(self, evidence: Evidence) -> Floats:
        if not evidence.keys() >= {*self.features}:
            raise AdwatchError(_NO_LINK_MODEL)
        values = np.array([evidence[name] for name in self.features], float).T
        for weights, bias in self.layers[:-1]:
            values = np.maximum(values @ weights + bias, 0)
        weights, bias = self.layers[-1]
        # Rounded, since BLAS sums in an order that depends on the size of the batch.
        return (1 / (1 + np.exp(-np.clip(values @ weights + bias, -30, 30)[:, 0]))).round(2)


@lru_cache(4)
def load_judge(files: Files | None = None) -> Judge:
    """Without files, the shipped model. That also stands in for the weights on people where a model has none."""
    written = files or Files.read(None)
    try:
        model = json.loads(written.model)
        layers = [(np.array(weights), np.array(bias)) for weights, bias in model["layers"]]
        judge = Judge(model["features"], layers, Language.decode(written.language))
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise AdwatchError(_NO_LINK_MODEL) from error
    judge.one_person = model.get("one_person") or load_judge().one_person
    judge.confidence = model.get("confidence") or load_judge().confidence
    return judge


def chance_by(weights: Weights, signs: Mapping[str, float]) -> float:
    """A logistic model's answer."""
    return 1 / (1 + math.exp(-weights["bias"] - sum(weights[sign] * value for sign, value in signs.items())))


def log_odds(chance: float) -> float:
    chance = min(max(chance, 0.002), 0.998)
    return math.log(chance / (1 - chance))
