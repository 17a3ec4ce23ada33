"""SWEET (Liu et al. 2023): an HMM merges the votes of many labelling functions, with no labels from the feed."""

import contextlib
import io
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise

import numpy as np
import pandas
from numpy.typing import NDArray
from skweak.generative import HMM
from skweak.voting import SequentialMajorityVoter

from adwatch.models.names.mentions import Tags, decided_tags, joined_parts
from adwatch.models.names.training.examples import Example, Mention
from adwatch.models.names.training.rules import Votes, antirules, context_rules, gazetteer_rule
from adwatch.models.names.units import Units

Chances = NDArray[np.float32]

# skweak numbers its labels O, I-NAME, I-NOT_NAME.
NAME, NOT_NAME = 1, 2
_LABELS = ["NAME", "NOT_NAME"]


class _TableHMM(HMM):
    """Takes a text's table of votes as it is, and not from a spaCy document."""

    def get_observation_df(self, doc: pandas.DataFrame) -> pandas.DataFrame:
        return doc


class Ballot:
    """Every labelling function's votes on the units of a feed."""

    def __init__(self, units: Units, teachers: Mapping[str, Chances]) -> None:
        """`teachers` has each one's chances as `Teacher.label` gives them, NaN where it has no opinion."""
        self.units = units
        self.chances = np.stack(list(teachers.values()))
        self.for_name = {name: (chances[:, 0] > 0.5) & units.nameable for name, chances in teachers.items()}
        self.support = np.mean(list(self.for_name.values()), axis=0)
        self.for_name |= {name: rule() for name, rule in self.rules().items()}
        self.proposed = np.any(list(self.for_name.values()), axis=0)
        self.against = antirules(units, self.support)

    def rules(self) -> dict[str, Callable[[], Votes]]:
        return {"context rules": partial(context_rules, self.units), "gazetteer": partial(gazetteer_rule, self.units)}

    def _tables(self, with_antirules: bool) -> list[pandas.DataFrame]:
        columns = {name: votes * NAME for name, votes in self.for_name.items()}
        if with_antirules:
            columns |= {name: votes * NOT_NAME for name, votes in self.against.items()}
        table = pandas.DataFrame(columns)
        return [table.iloc[start:end] for start, end in pairwise(self.units.offsets) if start < end]

    def _decide(self, merger: HMM | SequentialMajorityVoter, tables: list[pandas.DataFrame]) -> Votes:
        named = [
            merger.aggregate(table).to_numpy()[:, NAME] > 0.5
            if (table.to_numpy() == NAME).any()
            else np.zeros(len(table), bool)
            for table in tables
        ]
        return np.concatenate([np.zeros(0, bool), *named])

    def majority_vote(self) -> Votes:
        """skweak's vote, which the HMM starts from. A function that says nothing abstains."""
        return self._decide(SequentialMajorityVoter("vote", _LABELS, prefixes="IO"), self._tables(True))

    def hmm(self, with_antirules: bool = True) -> Votes:
        tables = self._tables(with_antirules)
        merger = _TableHMM("hmm", _LABELS, prefixes="IO")
        if tables:
            # skweak prints each iteration, and has no setting against it.
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                merger.fit(tables)
        return self._decide(merger, tables)

    def tags(self, named: Votes) -> Tags:
        """The named units. The teachers say where a name begins and who is advertised, each weighted by its belief."""
        chances = self.chances[:, named]
        beliefs = chances[..., :1] + 1e-6
        begins, advertised = (np.nansum(beliefs * (chances[..., 1:] - 0.5), axis=0) > 0).T
        return decided_tags(np.flatnonzero(named), begins, advertised)


def tagged_examples(units: Units, tags: Tags) -> list[Example]:
    mentions: list[list[Mention]] = [[] for _ in units.words.texts]
    for name in joined_parts(units, tags):
        text = units.owners[name[0].unit]
        offset = int(units.words.char_offsets[text])
        mentions[text].append(Mention(name[0].start - offset, name[-1].end - offset, name[0].advertised > 0))
    return [Example(text, tuple(found)) for text, found in zip(units.words.texts, mentions, strict=True)]
