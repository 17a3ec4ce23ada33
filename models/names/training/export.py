"""Writes a student as the files that `NameTagger` serves."""

import warnings
from pathlib import Path

import msgspec
import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from adwatch.models.names.evidence import PRIOR_WEIGHTS, Evidence
from adwatch.models.names.gate import CUE_UNIT
from adwatch.models.names.lexicon import Lexicon
from adwatch.models.names.tagger import FORMAT, Metadata, NameTagger
from adwatch.models.names.training.knowledge import Knowledge
from adwatch.models.names.training.student import TOPIC_COLUMNS, VECTOR_UNIT, VECTOR_WIDTH, Network, Student
from adwatch.models.names.units import AFFIX_LENGTHS, RADIUS

# Chosen on the tuning ads and on the dev splits of Broad Twitter and WNUT-17.
THRESHOLDS = Metadata(FORMAT, gate_threshold=-0.5, name_threshold=-0.25, advertised_threshold=0.0)


class _Served(nn.Module):
    """The network, reading vectors as the lexicon stores them."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, vectors: Tensor, shapes: Tensor, affixes: Tensor, topics: Tensor) -> Tensor:
        return self.network(vectors.float() * VECTOR_UNIT, shapes, affixes, topics)


def _whole(values: Tensor, unit: float) -> NDArray[np.int8]:
    return (values / unit).round().clamp(-127, 127).to(torch.int8).numpy()


@torch.no_grad()
def export(student: Student, lexicon: Lexicon, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # A folder counts as a model once it has model.json, so that goes first and comes back last.
    (folder / "model.json").unlink(missing_ok=True)
    vectors, cues = student.tables(torch.arange(lexicon.padding_row + 1))
    np.savez(
        folder / "lexicon.npz",
        keys=lexicon.keys,
        vectors=_whole(vectors, VECTOR_UNIT),
        word_cues=_whole(cues, CUE_UNIT),
        shape_cues=_whole(student.shape_cues.weight, CUE_UNIT),
    )
    sample = {
        "vectors": torch.zeros(2, 2 * RADIUS + 1, VECTOR_WIDTH, dtype=torch.int8),
        "shapes": torch.zeros(2, 2 * RADIUS + 1, dtype=torch.long),
        "affixes": torch.zeros(2, 2 * len(AFFIX_LENGTHS) + 1, dtype=torch.long),
        "topics": torch.zeros(2, TOPIC_COLUMNS),
    }
    # The tracing exporter is deprecated, but its successor takes many seconds and writes source paths into the file.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Served(student.network).eval(),
            tuple(sample.values()),
            folder / "network.onnx",
            input_names=list(sample),
            output_names=["odds"],
            dynamic_axes={name: {0: "candidates"} for name in [*sample, "odds"]},
            # Unfolded, each weight keeps its name for `read_back`.
            do_constant_folding=False,
            dynamo=False,
        )
    write_metadata(folder, PRIOR_WEIGHTS)


def write_metadata(folder: Path, weights: Evidence) -> None:
    metadata = msgspec.structs.replace(THRESHOLDS, evidence=weights._asdict())
    (folder / "model.json").write_bytes(msgspec.json.format(msgspec.json.encode(metadata)) + b"\n")


def read_back(tagger: NameTagger) -> tuple[Knowledge, dict[str, Tensor]]:
    """A served model's word table and its other weights, to train on from."""
    table = np.hstack([tagger.vectors * VECTOR_UNIT, tagger.gate.word_cues * CUE_UNIT], dtype=np.float16)
    stored = onnx.load(tagger.folder / "network.onnx").graph.initializer
    weights = {entry.name: torch.tensor(onnx.numpy_helper.to_array(entry)) for entry in stored}
    weights["shape_cues.weight"] = torch.tensor(tagger.gate.shape_cues * CUE_UNIT)
    return Knowledge(tagger.lexicon.keys, torch.from_numpy(table)), weights
