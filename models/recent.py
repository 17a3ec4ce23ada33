"""A bounded memory of results, for work that is done a batch at a time."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")


class Recent(Generic[Key, Result]):
    """What `functools.lru_cache` is to one call, this is to a batch: `work` gets all the missing keys at once."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Key, Result] = OrderedDict()

    def get(self, keys: Sequence[Key], work: Callable[[list[Key]], Iterable[Result]]) -> list[Result]:
        results = self._results
        if missing := [key for key in dict.fromkeys(keys) if key not in results]:
            results.update(list(zip(missing, work(missing), strict=True)))
        found = [results[key] for key in keys]
        for key in keys:
            results.move_to_end(key)
        while len(results) > self._size:
            results.popitem(last=False)
        return found

    def clear(self) -> None:
        self._results.clear()
