"""Serves a fine-tuned transformer through ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from adwatch.models.words import Words

NETWORK_FILE, TOKENIZER_FILE = "transformer.onnx", "tokenizer.json"


class TransformerModel:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.network = onnxruntime.InferenceSession(folder / NETWORK_FILE, options, ["CPUExecutionProvider"])
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self.dimensions = len(self._embed_one("a"))

    def embed(self, words: Words) -> NDArray[np.float32]:
        """Runs each text alone: the network quantises its activations by batch, so batch-mates would change them."""
        vectors = np.empty((len(words), self.dimensions), np.float32)
        for row, text in enumerate(words.texts):
            vectors[row] = self._embed_one(text)
        return vectors

    def _embed_one(self, text: str) -> NDArray[np.float32]:
        return self.network.run(None, {"pieces": np.array([self.tokenizer.encode(text).ids], np.int64)})[0][0]
