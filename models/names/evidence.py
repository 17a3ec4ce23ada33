"""What bears on a name beyond the words around it: the ad's title, its other names, and the towns near it.

Many towns are names, and a list of them alone can make a false lead.
"""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from adwatch.models.places.gazetteer import kilometres, towns_named
from adwatch.schemas.enriched import Place

# An ad lists towns up to about this far from its own.
NEAR_KM = 90

_CUE = r"""\b(?i:
    cover(?:s|ing|age)? | serv(?:e|es|ing) | areas?(?:\ served|\ covered)?: | (?:available|located|based)\ in
    | out\ ?calls?(?:\ only)?(?:\ to|\ in|:) | (?:travel\w*|driv(?:e|es|ing)|mobile|out|come\ to\ you)\ (?:to|in)
    | as\ far\ as
):?\ """
_BETWEEN = r"(?:\ ?[,/&]\ ?(?i:and\ |or\ )?|\ (?i:and|or|n)\ )"
# A town has two words at most, in the letter case of the one in question: "Outcalls to hotels, Mia" lists no town.
_LIST_SO_FAR = {
    capital: re.compile(rf"{_CUE}(?:{word}(?:\.?\ {word})?{_BETWEEN})*\Z", re.VERBOSE)
    for capital, word in ((True, r"[A-Z][\w'-]*"), (False, r"[a-z][\w'-]*"))
}
# Room for a cue and about ten towns.
LOOK_BACK = 160


class Offer(NamedTuple):
    """One mention in a text: its plain spelling, its place, and the network's log-odds that it is advertised."""

    name: str
    start: int
    end: int
    odds: float


class Evidence(NamedTuple):
    """What is known of one name in one ad, or the weight of each such thing in its log-odds.

    A name has a rival where the network takes another name of the ad for advertised. `behind_rival` is by how much
    the surest name's log-odds exceed its own, which for the names of one list is little.
    """

    odds: float
    constant: float
    in_title: float
    repeated: float
    has_rival: float
    behind_rival: float
    own_town: float
    own_town_with_rival: float
    near_town: float
    near_town_with_rival: float
    among_near_towns: float
    listed_as_place: float

    def chance(self, weights: "Evidence") -> float:
        return 0.5 + 0.5 * math.tanh(sum(map(mul, self, weights)) / 2)


# What calibration starts from, and what serves for a model that was never calibrated.
PRIOR_WEIGHTS = Evidence(
    odds=1,
    constant=0,
    in_title=0,
    repeated=0,
    has_rival=0,
    behind_rival=0,
    own_town=-1.5,
    own_town_with_rival=-7,
    near_town=-0.5,
    near_town_with_rival=-2,
    among_near_towns=-4,
    listed_as_place=-6,
)
# Past this the network is no surer, and other evidence can still outweigh it.
SUREST_ODDS = 6.0


def is_listed_place(text: str, start: int) -> bool:
    """Whether the word at `start` is in a list that words such as "I cover" or "outcalls to" introduce."""
    return bool(_LIST_SO_FAR[text[start].isupper()].search(text, max(start - LOOK_BACK, 0), start))


@lru_cache(100_000)
def kilometres_to(name: str, place: Place) -> float:
    """How far it is to the nearest town of that name."""
    return min((kilometres(town, place) for town in towns_named(name)), default=math.inf)


def gather_evidence(text: str, offers: Sequence[Offer], place: Place | None) -> dict[str, Evidence]:
    """The evidence on each name of a text, whose first line of several is taken for its title."""
    mentions: dict[str, list[Offer]] = {}
    for offer in offers:
        mentions.setdefault(offer.name, []).append(offer)
    odds = {name: min(max(offer.odds for offer in found), SUREST_ODDS) for name, found in mentions.items()}
    distances = {name: kilometres_to(name, place) if place else math.inf for name in mentions}
    likely, surest = sum(value > 0 for value in odds.values()), max(odds.values(), default=0)
    near_towns = sum(distance <= NEAR_KM for distance in distances.values())
    title_end = text.find("\n")
    gathered = {}
    for name, found in mentions.items():
        has_rival = likely > (odds[name] > 0)
        own, near = distances[name] == 0, 0 < distances[name] <= NEAR_KM
        gathered[name] = Evidence(
            odds=odds[name],
            constant=1,
            in_title=found[0].start < title_end,
            repeated=len(found) > 1,
            has_rival=has_rival,
            behind_rival=has_rival * (surest - odds[name]),
            own_town=own,
            own_town_with_rival=own and has_rival,
            near_town=near,
            near_town_with_rival=near and has_rival,
            among_near_towns=near and near_towns > 1,
            listed_as_place=has_rival and any(is_listed_place(text, offer.start) for offer in found),
        )
    return gathered
