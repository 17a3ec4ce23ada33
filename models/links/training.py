"""Fits the link model's network to pairs whose vendors are known."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from adwatch.models.links.features import Floats
from adwatch.models.links.judge import Layer
from adwatch.models.words import Positions

# Several small networks, averaged, err less on unfamiliar writing than one larger one.
NETWORKS = 4
HIDDEN = 32
STEPS = 4000
BATCH_PAIRS = 512
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.1
NOISE = 0.07
# An ad needs one true link, so its many true candidates together count little more than a lone one does.
SHARING = 0.9


class Examples(NamedTuple):
    """One row for each pair. `texts` tells which pairs belong to one new text."""

    evidence: NDArray[np.float32]
    same_vendor: NDArray[np.bool_]
    texts: Positions


def fit_layers(examples: Examples) -> list[Layer]:
    """The output is a log-odds, calibrated on each text's likeliest candidate, since that is the one that links."""
    evidence, same_vendor, texts = examples
    true_candidates = np.maximum(np.bincount(texts, same_vendor).take(texts), 1)
    inner, (outer, bias) = _fit_network(evidence, same_vendor, np.where(same_vendor, true_candidates**-SHARING, 1))
    scores = np.maximum(evidence @ inner[0].astype(np.float32) + inner[1].astype(np.float32), 0) @ outer + bias
    order = np.argsort(-scores[:, 0])
    likeliest = order[np.unique(texts[order], return_index=True)[1]]
    line = LogisticRegression().fit(scores[likeliest], same_vendor[likeliest])
    return [inner, (outer * line.coef_[0], bias * line.coef_[0] + line.intercept_)]


def _fit_network(evidence: NDArray[np.float32], same_vendor: NDArray[np.bool_], weights: Floats) -> list[Layer]:
    torch.manual_seed(0)
    mean, spread = evidence.mean(axis=0, dtype=float), np.maximum(evidence.std(axis=0, dtype=float), 0.05)
    inputs = torch.tensor((evidence - mean) / spread, dtype=torch.float32)
    targets = torch.tensor(same_vendor, dtype=torch.float32)
    hidden = torch.nn.Linear(evidence.shape[1], NETWORKS * HIDDEN)
    outer = torch.nn.Parameter(0.1 * torch.randn(NETWORKS, HIDDEN))
    bias = torch.nn.Parameter(torch.zeros(NETWORKS))
    optimiser = torch.optim.AdamW([*hidden.parameters(), outer, bias], weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=STEPS, pct_start=0.1)
    draws = np.random.default_rng(0).choice(len(weights), (STEPS, BATCH_PAIRS), p=weights / weights.sum())
    for rows in torch.from_numpy(draws):
        batch = inputs[rows]
        units = hidden(batch + NOISE * torch.randn_like(batch)).relu().view(-1, NETWORKS, HIDDEN)
        log_odds = (units * outer).sum(dim=2) + bias
        loss = torch.nn.functional.binary_cross_entropy_with_logits(log_odds, targets[rows, None].expand_as(log_odds))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    inner, inner_bias, outer_weights, outer_bias = (
        tensor.detach().double().numpy() for tensor in (hidden.weight, hidden.bias, outer, bias)
    )
    scaled = (inner / spread).T
    return [
        (scaled, inner_bias - mean @ scaled),
        (outer_weights.reshape(-1, 1) / NETWORKS, outer_bias.mean(keepdims=True)),
    ]
