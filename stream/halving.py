"""Finds the ad that makes a batch fail, so that one bug costs one ad."""

import logging
from collections.abc import Callable, Mapping
from typing import TypeVar

from adwatch.schemas.errors import AdwatchError, RejectedRecord, describe_bug
from adwatch.stream.store.database import is_damage

log = logging.getLogger("adwatch")

Item = TypeVar("Item")
Result = TypeVar("Result")
Rejected = dict[int, RejectedRecord]


def work_on_each(
    work: Callable[[list[Item]], list[Result]], ads: Mapping[int, Item], rejected: Rejected, doing: str
) -> list[Result]:
    """An ad that breaks the work is found by halving and rejected, or it would stop the feed at every start."""
    try:
        return work(list(ads.values()))
    except (AdwatchError, MemoryError, OSError):
        raise
    except Exception as error:
        if not ads or is_damage(error):
            raise
        if len(ads) == 1:
            log.error("%s an ad failed: %s", doing, describe_bug(error))
            rejected[next(iter(ads))] = RejectedRecord("failed", f"{doing} raised {type(error).__name__}")
            return []
    items, half = list(ads.items()), len(ads) // 2
    return [done for part in (items[:half], items[half:]) for done in work_on_each(work, dict(part), rejected, doing)]
