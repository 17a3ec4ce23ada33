"""The pace of Python's garbage collector, in the processes that adwatch itself starts."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """A batch makes many small objects and few cycles, so the usual pace costs a tenth of the time spent enriching."""
    gc.set_threshold(500_000)
    # The collections at exit would visit every remembered result, for nothing.
    atexit.register(gc.freeze)
