"""Fits the link model's network to pairs whose vendors are known."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.linalg import block_diag
from sklearn.linear_model import LogisticRegression

from adwatch.models.links.judge import Layer, Weights

# Several small networks, averaged, err less on unfamiliar writing than one larger one.
NETWORKS = 4
HIDDEN = (40, 16)
STEPS = 24_000
BATCH_PAIRS = 512
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.05
NOISE = 0.04
# A text needs one true link, so its many true candidates together count little more than a lone one does. A false link
# does its harm however many true ones stand beside it.
SHARING = 0.8
# A false link between ads that name people points at somebody, so it costs this many others.
NAMED_COST = 3
# But not from this share of copied words. Such a link is plain to a reviewer, and goes once a site's form is learned.
COPIED_SHARE = 0.6


class Examples(NamedTuple):
    """One row for each pair. `true_candidates` counts those of the pair's later text."""

    features: list[str]
    evidence: NDArray[np.float16]
    same_vendor: NDArray[np.bool_]
    true_candidates: np.ndarray

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(parts[0].features, *(np.concatenate(column) for column in list(zip(*parts, strict=True))[1:]))


def fit_layers(examples: Examples) -> list[Layer]:
    """The output is a log-odds."""
    features, evidence, same_vendor, true_candidates = examples
    costly = (evidence[:, features.index("named")] > 0) & (evidence[:, features.index("copied share")] < COPIED_SHARE)
    weights = np.where(same_vendor, np.maximum(true_candidates, 1) ** -SHARING, np.where(costly, NAMED_COST, 1))
    draws = np.random.default_rng(0).choice(len(weights), (STEPS, BATCH_PAIRS), p=weights / weights.sum())
    sample = evidence[draws[:200].ravel()].astype(np.float32)
    mean, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.05)

    torch.manual_seed(0)
    sizes = (evidence.shape[1], *HIDDEN, 1)
    weights_of = [torch.nn.Parameter(torch.randn(NETWORKS, size, after) / size**0.5) for size, after in pairwise(sizes)]
    biases = [torch.nn.Parameter(torch.zeros(NETWORKS, 1, size)) for size in sizes[1:]]
    optimiser = torch.optim.AdamW([*weights_of, *biases], weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=STEPS, pct_start=0.1)
    for rows in draws:
        values = (torch.from_numpy(evidence[rows]).float() - torch.from_numpy(mean)) / torch.from_numpy(spread)
        values = (values + NOISE * torch.randn_like(values)) @ torch.cat(list(weights_of[0]), dim=1)
        values = values.view(len(rows), NETWORKS, -1).transpose(0, 1) + biases[0]
        for layer, bias in zip(weights_of[1:], biases[1:], strict=True):
            values = torch.baddbmm(bias, values.relu(), layer)
        targets = torch.from_numpy(same_vendor[rows, None]).float().expand_as(values)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(values, targets)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    # The networks side by side, as one that takes the evidence unscaled and gives their mean.
    first, *middle, last = (layer.detach().double().numpy() for layer in weights_of)
    first_bias, *middle_biases, last_bias = (bias.detach().double().numpy().ravel() for bias in biases)
    scaled = np.hstack(list(first)) / spread[:, None]
    return [
        (scaled, first_bias - mean @ scaled),
        *zip((block_diag(*layer) for layer in middle), middle_biases, strict=True),
        (np.vstack(list(last)) / NETWORKS, last_bias.mean(keepdims=True)),
    ]


def fit_weights(signs: Sequence[Mapping[str, float]], truths: Sequence[bool]) -> Weights:
    """A logistic model, for `chance_by`."""
    line = LogisticRegression(C=30, max_iter=500).fit([list(row.values()) for row in signs], truths)
    return dict(zip(["bias", *signs[0]], np.append(line.intercept_, line.coef_).round(3).tolist(), strict=True))
