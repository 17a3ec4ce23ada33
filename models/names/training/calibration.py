"""Fits the weights that turn the network's odds and the other evidence into each name's chance."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from adwatch.models.names.evidence import PRIOR_WEIGHTS, Evidence, gather_evidence
from adwatch.models.names.mentions import collect_offers, possible
from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.training.examples import Example, units_of
from adwatch.models.names.units import Features

# How firmly a weight keeps to its prior. Some evidence, such as the ad's own town as a name, turns up only a few times.
PRIOR_STRENGTH = 1.0
# Nine in ten of the corpus's ads advertise a name, and far fewer of a real feed's. So an ad with none counts this much.
NOBODY_WEIGHT = 6


def _cases(tagger: NameTagger, examples: Sequence[Example]) -> Iterator[tuple[Evidence, bool, int]]:
    """The evidence on each name that the tagger considers, whether the name is advertised, and its weight."""
    features = Features(units_of(examples), tagger.lexicon)
    for owner, found in collect_offers(features.units, tagger.tag(features), features.plain).items():
        example, offers = examples[owner], possible(found)
        advertised = {
            offer.name
            for offer in offers
            for mention in example.mentions
            if mention.advertised and mention.start < offer.end and offer.start < mention.end
        }
        weight = 1 if any(mention.advertised for mention in example.mentions) else NOBODY_WEIGHT
        for name, evidence in gather_evidence(example.text, offers, example.place).items():
            yield evidence, name in advertised, weight


def calibrate(tagger: NameTagger, examples: Sequence[Example]) -> Evidence:
    """Logistic regression, on ads that the tagger was not trained on."""
    cases = list(_cases(tagger, examples))
    evidence = np.array([case[0] for case in cases], float).reshape(-1, len(PRIOR_WEIGHTS))
    truth, counts = np.array([case[1:] for case in cases], float).reshape(-1, 2).T
    prior = np.array(PRIOR_WEIGHTS, float)

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, away = evidence @ weights, weights - prior
        loss = counts @ (np.logaddexp(0, odds) - truth * odds) + PRIOR_STRENGTH * away @ away / 2
        return loss, evidence.T @ (counts * (expit(odds) - truth)) + PRIOR_STRENGTH * away

    return Evidence(*minimize(loss_and_slope, prior, jac=True).x.round(3).tolist())
