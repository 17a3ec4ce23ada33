"""The link model: a small network that turns the evidence on a pair into the chance of one vendor."""

import json
from pathlib import Path
from typing import Self

import numpy as np

from adwatch.models.folders import model_folder
from adwatch.models.links.features import Floats
from adwatch.models.links.language import Language
from adwatch.schemas.errors import AdwatchError

Layer = tuple[Floats, Floats]


class Judge:
    def __init__(self, features: list[str], layers: list[Layer], language: Language) -> None:
        self.language = language
        self.features = features
        self.layers = layers

    @classmethod
    def load(cls, models: Path | None) -> Self:
        path = model_folder("links", models) / "model.json"
        try:
            model = json.loads(path.read_text())
            layers = [(np.array(weights), np.array(bias)) for weights, bias in model["layers"]]
            return cls(model["features"], layers, Language.load(path.with_name("language.npz")))
        except (ValueError, KeyError, TypeError) as error:
            raise AdwatchError(f"{path} is not a link model. Make one with `adwatch train links`") from error

    def save(self, folder: Path) -> None:
        layers = [[weights.round(5).tolist(), bias.round(5).tolist()] for weights, bias in self.layers]
        folder.mkdir(parents=True, exist_ok=True)
        self.language.save(folder / "language.npz")
        (folder / "model.json").write_text(json.dumps({"features": self.features, "layers": layers}) + "\n")

    def log_odds(self, evidence: dict[str, Floats]) -> Floats:
        values = np.array([evidence[name] for name in self.features]).T
        for weights, bias in self.layers[:-1]:
            values = np.maximum(values @ weights + bias, 0)
        weights, bias = self.layers[-1]
        # Rounded, since BLAS sums in an order that depends on the size of the batch.
        return (values @ weights + bias)[:, 0].round(5)
