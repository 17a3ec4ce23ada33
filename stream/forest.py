"""Disjoint sets, some of whose members must stay apart."""

from collections.abc import Hashable, Mapping
from typing import Any, Generic, TypeVar

Member = TypeVar("Member", bound=Hashable)


class Forest(Generic[Member]):
    """Each set is named by its lowest member. One with the label n never joins one with the label -n."""

    def __init__(self, labels: Mapping[Member, set[int]] | None = None) -> None:
        self._parents: dict[Member, Member] = {}
        self._labels = dict(labels or {})

    def root(self, member: Member) -> Member:
        parents = self._parents
        while member in parents:
            parent = parents[member]
            parents[member] = parents.get(parent, parent)
            member = parents[member]
        return member

    def join(self, one: Member, other: Member) -> bool:
        """Joins the two sets unless they must stay apart. Says whether they are now one."""
        roots: list[Any] = [self.root(one), self.root(other)]
        low, high = sorted(roots)
        if low != high:
            if high in self._labels:
                own = self._labels.get(low, set())
                if any(-label in own for label in self._labels[high]):
                    return False
                self._labels[low] = own | self._labels.pop(high)
            self._parents[high] = low
        return True
