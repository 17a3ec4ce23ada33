"""The fast encoder's sketch in torch, with the weights of its n-grams as parameters."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from adwatch.models.style.fast import FIRST_COMMON, NETWORK_STEP, SATURATION, SKETCH, FastModel, Floats
from adwatch.models.style.grams import FACT_VALUES, FACTS, FAMILIES, LOYALTIES, RATES, level_entries
from adwatch.models.words import Positions

HIDDEN = 16
SHARPNESS = 40
SHARED_DECAY, OWN_DECAY = 5e-4, 1e-4


class Weigher(torch.nn.Module):
    """It starts from `start`'s weights, or else from inverse frequency, and decays toward them.

    A level's weight is a sum of shared terms, so that rare levels borrow from the rest. Each of the `common` buckets
    adds a term of its own.
    """

    def __init__(self, common: Positions, start: FastModel | None) -> None:
        super().__init__()
        families, random = len(FAMILIES), torch.Generator().manual_seed(0)
        shapes = [(1, RATES, 1), (families, RATES, 1), (1, 1, LOYALTIES), (families, 1, LOYALTIES)]
        self.families = torch.nn.Parameter(torch.zeros(families, 1, 1))
        self.terms = torch.nn.ParameterList(torch.zeros(shape) for shape in shapes)
        self.sharpness = torch.nn.Parameter(torch.tensor(float(SHARPNESS)).log())
        own = torch.zeros(FIRST_COMMON + len(common))
        if start:
            entries = start.entries[common]
            by_level = start.log_weights[level_entries(common, start.levels[entries])]
            own[FIRST_COMMON:] = torch.tensor(start.log_weights[entries] - by_level)
            self.base = torch.tensor(start.log_weights[:FIRST_COMMON]).view(families, RATES, LOYALTIES)
            hidden, output = torch.tensor(start.hidden), torch.tensor(start.output)
        else:
            self.base = torch.log(1 - torch.arange(RATES)[:, None] / (RATES + 1))
            hidden = 0.1 * torch.randn(FACTS * FACT_VALUES, HIDDEN, generator=random)
            output = 0.03 * torch.randn(families, HIDDEN, generator=random)
        self.rests = [weights * bool(start) for weights in (own, hidden, output)]
        self.own, self.hidden, self.output = map(torch.nn.Parameter, (own, hidden, output))

    def level_weights(self) -> torch.Tensor:
        return (self.families + self.base + sum(self.terms)).flatten()

    def penalty(self) -> torch.Tensor:
        own, *network = (now - rest for now, rest in zip((self.own, self.hidden, self.output), self.rests, strict=True))
        shared = sum(weights.square().sum() for weights in (*self.terms, *network))
        return SHARED_DECAY * shared + OWN_DECAY * own.square().sum()

    def forward(self, levels: NDArray, entries: NDArray, facts: NDArray, places: Positions, texts: int) -> torch.Tensor:
        """`levels` are the n-grams' entries by level, and `entries` their own, or 0 where they aren't common."""
        present = torch.zeros(len(facts), len(self.hidden))
        present.scatter_(1, _indices(facts + np.arange(FACTS) * FACT_VALUES), 1.0)
        logs = (self.output @ (present @ self.hidden).relu().T).flatten()
        levels, entries, places = levels.ravel(), entries.ravel(), places.ravel()
        by_level = self.level_weights()
        # Only a slot's heaviest n-gram has a gradient, so the others are left out before any is tracked.
        plain = logs.detach().numpy() + by_level.detach().numpy().take(levels) + self.own.detach().numpy().take(entries)
        kept = _heaviest(plain, places, texts * 2 * SKETCH)
        terms = (logs, kept), (by_level, levels[kept]), (self.own, entries[kept])
        weights = torch.stack([table.index_select(0, _indices(at)) for table, at in terms]).sum(dim=0).exp()
        both = torch.zeros(texts * 2 * SKETCH).index_add(0, _indices(places[kept]), weights).view(texts, 2, SKETCH)
        return functional.normalize(torch.tanh(SATURATION * functional.normalize(both[:, 0] - both[:, 1])))

    def served(self, common_levels: NDArray) -> dict[str, Floats]:
        """Its fields of a `FastModel`, given each common n-gram's entry by level."""
        by_level, own = self.level_weights().detach().numpy(), self.own.detach().numpy()
        return {
            "log_weights": np.concatenate([by_level + own[0], by_level[common_levels] + own[FIRST_COMMON:]]),
            "hidden": _on_steps(self.hidden),
            "output": _on_steps(self.output),
        }


def _heaviest(weights: Floats, places: Positions, size: int) -> Positions:
    """One n-gram for each place that has any."""
    heaviest, winners = np.full(size, -np.inf, np.float32), np.full(size, -1)
    np.maximum.at(heaviest, places, weights)
    tied = np.flatnonzero(weights == heaviest.take(places))
    winners[places[tied]] = tied
    return tied[winners.take(places[tied]) == tied]


def _indices(values: NDArray) -> torch.Tensor:
    return torch.from_numpy(values.astype(np.int64, copy=False))


def _on_steps(weights: torch.Tensor) -> Floats:
    return np.rint(weights.detach().numpy() / NETWORK_STEP) * np.float32(NETWORK_STEP)
