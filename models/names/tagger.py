"""Finds the names in masked text, and says which of them an ad advertises."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from adwatch.models.folders import model_folder
from adwatch.models.names.evidence import PRIOR_WEIGHTS, Evidence
from adwatch.models.names.gate import Gate
from adwatch.models.names.lexicon import Lexicon
from adwatch.models.names.mentions import FAINTEST_ODDS, Names, Tags, collect_names
from adwatch.models.names.units import Features, Units
from adwatch.models.words import Positions, Words
from adwatch.schemas.enriched import Place
from adwatch.schemas.errors import AdwatchError

__all__ = ["NameTagger", "Names"]

# Raised whenever the features change meaning, since older weights would then give wrong answers silently.
FORMAT = 1
# So many candidates keep the network's activations in the processor's cache, and its memory bounded.
CANDIDATES_AT_ONCE = 96


class Metadata(msgspec.Struct):
    """model.json. The thresholds are log-odds, and `evidence` has the weights that calibration found."""

    format: int
    gate_threshold: float
    name_threshold: float
    advertised_threshold: float
    evidence: dict[str, float] = {}


class Judgement(NamedTuple):
    """For each candidate, the log-odds that it is part of a name, that it begins one, and that it is advertised."""

    candidates: Positions
    odds: NDArray[np.float32]


def _shared_among_repeats(features: Features, judged: Judgement) -> NDArray[np.float32]:
    """A word that an ad repeats is most likely the same thing each time, so each use moves toward their mean."""
    units = features.units
    same = units.hashes.take(judged.candidates) + units.owners.take(judged.candidates).astype(np.uint64)
    same += features.rows.take(judged.candidates).astype(np.uint64) << np.uint64(32)
    _, groups, sizes = np.unique(same, return_inverse=True, return_counts=True)
    name, _, advertised = (odds := judged.odds.copy()).T
    name[:] = np.maximum(name, (name + (np.bincount(groups, name) / sizes)[groups]) / 2)
    weights = 1 / (1 + np.exp(-name.clip(-20, 20)))
    advertised[:] = (np.bincount(groups, advertised * weights) / np.bincount(groups, weights))[groups]
    return odds


class NameTagger:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidProtobuf, NoSuchFile

        self.folder = folder
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        again = "Train it again with `adwatch train names`."
        try:
            self.metadata = msgspec.json.decode((folder / "model.json").read_bytes(), type=Metadata)
            if self.metadata.format != FORMAT:
                raise AdwatchError(f"the name model in {folder} is from another version of adwatch. {again}")
            self.weights: Evidence = PRIOR_WEIGHTS._replace(**self.metadata.evidence)
            with np.load(folder / "lexicon.npz") as tables:
                self.lexicon = Lexicon(tables["keys"])
                self.gate = Gate(tables["word_cues"], tables["shape_cues"], self.metadata.gate_threshold)
                self.vectors = tables["vectors"]
            self.network = onnxruntime.InferenceSession(folder / "network.onnx", options, ["CPUExecutionProvider"])
        except (
            OSError,
            EOFError,
            ValueError,
            KeyError,
            zipfile.BadZipFile,
            Fail,
            InvalidProtobuf,
            NoSuchFile,
        ) as error:
            raise AdwatchError(f"the name model in {folder} is damaged ({error}). {again}") from None

    @classmethod
    def load(cls, models: Path | None = None) -> "NameTagger":
        return cls(model_folder("names", models))

    def find(self, words: Words, places: Sequence[Place | None] | None = None) -> list[Names]:
        """Each text's names. `places` has each ad's own town, which tells the towns around it from people."""
        features = Features(Units(words), self.lexicon)
        return collect_names(features.units, self.tag(features), features.plain, places, self.weights)

    def tag(self, features: Features) -> Tags:
        judged = self.judge(features)
        name, begins, advertised = _shared_among_repeats(features, judged).T
        sure = name > self.metadata.name_threshold
        # Both that it is a name and that it is advertised must hold: these are the odds of the two together.
        both = -np.logaddexp(np.logaddexp(-name, -advertised), -name - advertised) - self.metadata.advertised_threshold
        kept = sure | (both > FAINTEST_ODDS)
        return Tags(judged.candidates[kept], sure[kept], begins[kept] > 0, both[kept])

    def judge(self, features: Features) -> Judgement:
        candidates, topics = self.gate.candidates(features)
        windows = features.windows(candidates)
        odds = np.zeros((len(candidates), 3), np.float32)
        for start in range(0, len(candidates), CANDIDATES_AT_ONCE):
            part = slice(start, start + CANDIDATES_AT_ONCE)
            inputs = {
                "vectors": self.vectors.take(windows["rows"][part], axis=0),
                "shapes": windows["shapes"][part],
                "affixes": windows["affixes"][part],
                "topics": topics[part],
            }
            odds[part] = self.network.run(None, inputs)[0]
        return Judgement(candidates, odds)
