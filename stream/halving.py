"""Finds the ad that makes a batch fail, so that one bug costs one ad."""

import logging
from collections.abc import Callable, Mapping
from typing import TypeVar

from adwatch.schemas.errors import AdwatchError, RejectedRecord, describe_bug
from adwatch.stream.store.database import is_damage

log = logging.getLogger("adwatch")

# A file's run stops after so many failures in a row, since all its other ads would probably fail too.
MOST_IN_A_ROW = 25

Item = TypeVar("Item")
Result = TypeVar("Result")
Rejected = dict[int, RejectedRecord]


def work_on_each(
    work: Callable[[list[Item]], list[Result]],
    ads: Mapping[int, Item],
    rejected: Rejected,
    doing: str,
    most_in_a_row: int | None = None,
) -> list[Result]:
    """An ad that breaks the work is found by halving and rejected, or it would stop the feed at every start."""
    done: list[Result] = []
    waiting, in_a_row = [list(ads)], 0
    while waiting:
        part = waiting.pop()
        try:
            done += work([ads[number] for number in part])
            in_a_row = 0
        except (AdwatchError, MemoryError, OSError):
            raise
        except Exception as error:
            if not part or is_damage(error):
                raise
            if half := len(part) // 2:
                waiting += [part[half:], part[:half]]
            else:
                log.error("%s an ad failed: %s", doing, describe_bug(error))
                rejected[part[0]] = RejectedRecord("failed", f"{doing} raised {type(error).__name__}")
                in_a_row += 1
        if in_a_row == most_in_a_row:
            raise AdwatchError(f"{doing} failed on {in_a_row} ads in a row, so the fault is not in the ads")
    return done
