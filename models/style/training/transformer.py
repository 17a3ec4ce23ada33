"""IDTraffickers' encoder: a transformer, fine-tuned to name the vendor. Its mean-pooled output is the vector."""

import logging
import random
import tempfile
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn import functional

from adwatch.models.finetuning import (
    Checkpoints,
    autocast,
    device,
    fit,
    length_batches,
    load_pretrained,
    model_inputs,
    progress,
)
from adwatch.models.style.corpus import Corpus
from adwatch.models.style.encoder import Vectors
from adwatch.models.style.fast import DIMENSIONS
from adwatch.models.style.transformer import NETWORK_FILE, TOKENIZER_FILE
from adwatch.models.words import Positions
from adwatch.schemas.errors import AdwatchError

BATCH_PIECES = 2048
# The classifier scores cosines, since search does. They are multiplied by this before the softmax.
SHARPNESS = 20
# For a width of 384. A wider network takes smaller steps: 5e-5 at 768.
LEARNING_RATE = 2e-4
# A symbol that the tokeniser doesn't know gets a piece of its own if this many ads use it.
NEW_PIECE_ADS = 3


class Pooled(torch.nn.Module):
    """A pretrained transformer that gives one unit vector for each text."""

    def __init__(self, name: str, max_tokens: int) -> None:
        super().__init__()
        self.name = name
        self.tokenizer, self.network = load_pretrained(transformers.AutoModel, name, dtype=torch.float32)
        if not self.tokenizer.is_fast or self.tokenizer.pad_token_id is None:
            raise AdwatchError(f"{name} is not a text encoder with a fast tokeniser. Try a BERT or RoBERTa model")
        self.width: int = self.network.config.hidden_size
        # RoBERTa keeps two of its positions for padding.
        positions = getattr(self.network.config, "max_position_embeddings", max_tokens + 2) - 2
        self.max_tokens = min(max_tokens, self.tokenizer.model_max_length, positions)

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor | None = None) -> torch.Tensor:
        states = self.network(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state.float()
        if attention_mask is not None:
            states = states * attention_mask[..., None]
        return functional.normalize(states.sum(dim=1))

    def pieces(self, texts: Sequence[str]) -> list[list[int]]:
        return self.tokenizer(list(texts), truncation=True, max_length=self.max_tokens)["input_ids"]

    def pool(self, pieces: Sequence[Sequence[int]]) -> torch.Tensor:
        with autocast():
            return self(**model_inputs(pieces, self.tokenizer))

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> Vectors:
        pieces, vectors = self.pieces(texts), np.empty((len(texts), self.width), np.float32)
        batches = length_batches([len(row) for row in pieces], BATCH_PIECES)
        for batch in progress(batches, f"Embedding {len(texts):,} ads with {self.name}"):
            vectors[batch] = self.pool([pieces[position] for position in batch]).cpu().numpy()
        return vectors

    def learn_symbols(self, texts: Sequence[str]) -> None:
        """BERT's tokeniser reads every emoji as one unknown piece, and emoji are much of an ad's style."""
        uses = Counter(char for text in texts for char in set(text) if not char.isascii())
        common = sorted(char for char, ads in uses.items() if ads >= NEW_PIECE_ADS)
        if self.tokenizer.add_tokens(
            [char for char in common if self.tokenizer.unk_token in self.tokenizer.tokenize(char)]
        ):
            self.network.resize_token_embeddings(len(self.tokenizer), mean_resizing=False)

    def export(self, folder: Path) -> None:
        """Writes it for ONNX Runtime, with 8-bit weights."""
        from onnxruntime.quantization import QuantType, quantize_dynamic

        self.network.set_attn_implementation("eager")
        with tempfile.TemporaryDirectory(dir=folder) as scratch, warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                self.cpu().eval(),
                (torch.tensor(self.pieces(["A text to trace."])),),
                Path(scratch, NETWORK_FILE),
                input_names=["pieces"],
                output_names=["vector"],
                dynamic_axes={"pieces": {1: "length"}},
                dynamo=False,
            )
            # Seven bits, since processors without VNNI overflow on eight.
            options = {"weight_type": QuantType.QInt8, "per_channel": True, "reduce_range": True}
            # It logs advice that a user can't act on.
            logging.disable(logging.WARNING)
            quantize_dynamic(Path(scratch, NETWORK_FILE), folder / NETWORK_FILE, **options)
            logging.disable(logging.NOTSET)
        backend = self.tokenizer.backend_tokenizer
        backend.no_padding()
        backend.enable_truncation(self.max_tokens)
        backend.save(str(folder / TOKENIZER_FILE))


class VendorClassifier(torch.nn.Module):
    def __init__(self, pooled: Pooled, vendors: int) -> None:
        super().__init__()
        self.pooled = pooled
        self.vendors = torch.nn.Parameter(torch.randn(vendors, pooled.width, device=device()) / pooled.width**0.5)

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return SHARPNESS * vectors @ functional.normalize(self.vendors).T

    @torch.no_grad()
    def classify(self, vectors: Vectors) -> Positions:
        blocks = torch.from_numpy(vectors).to(self.vendors.device).split(BATCH_PIECES)
        return torch.cat([self(block).argmax(dim=1) for block in blocks]).cpu().numpy()


def fine_tune(corpus: Corpus, name: str, max_tokens: int, epochs: int, checkpoints: Checkpoints) -> VendorClassifier:
    """Each of the corpus's vendors is a class. An interrupted run goes on from its checkpoint."""
    torch.manual_seed(0)
    pooled = Pooled(name, max_tokens)
    if pooled.width > DIMENSIONS:
        raise AdwatchError(f"{name} gives {pooled.width:,} dimensions, and a style vector has {DIMENSIONS:,} at most")
    pooled.learn_symbols(corpus.texts)
    classifier = VendorClassifier(pooled, int(corpus.vendors.max()) + 1)
    pieces, shuffle = pooled.pieces(corpus.texts), random.Random(0)
    lengths, vendors = [len(row) for row in pieces], torch.from_numpy(corpus.vendors).to(device())
    # Macro-F1 weighs vendors alike, so a large vendor's ads weigh less.
    weights = vendors.bincount() ** -0.5

    def loss_of(batch: Any) -> torch.Tensor:
        scores = classifier(pooled.pool([pieces[position] for position in batch]))
        return functional.cross_entropy(scores, vendors[batch], weights)

    fit(
        classifier,
        [batch for _ in range(epochs) for batch in length_batches(lengths, BATCH_PIECES, shuffle)],
        loss_of,
        learning_rate=LEARNING_RATE * (384 / max(pooled.width, 384)) ** 2,
        checkpoint=checkpoints.path("style", name, pooled.max_tokens, epochs, corpus.texts, corpus.vendors.tolist()),
        description=f"Fine-tuning {name} on {len(corpus):,} ads",
    )
    return classifier
