"""Prints alerts so that it is known which of them were read."""

import errno
import fcntl
import os
import select
import stat
import sys
import termios
import time
from collections.abc import Sequence

from adwatch.schemas.alert import Alert
from adwatch.stream.output import print_rows
from adwatch.stream.store.clusters import Outbox

# A reader that is there and takes nothing for this long reads later, perhaps only once the command has ended.
PATIENCE_SECONDS = 1
_POLL_SECONDS = 0.0001


class Delivery:
    """A pipe takes 64 kB whether or not anybody reads it. So each alert is written once the last has been taken."""

    def __init__(self, outbox: Outbox, lasting: bool) -> None:
        self._outbox = outbox
        self._waits = lasting and stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)

    def send(self, alerts: Sequence[Alert]) -> None:
        """Those that are not delivered stay in the outbox."""
        delivered = []
        try:
            for alert in alerts:
                print_rows([alert])
                if self._waits:
                    self._wait_until_taken()
                delivered.append(alert)
        finally:
            self._outbox.mark_sent(delivered)

    def _wait_until_taken(self) -> None:
        pipe, deadline, closed = sys.stdout.fileno(), time.monotonic() + PATIENCE_SECONDS, select.poll()
        closed.register(pipe, select.POLLERR)
        while self._waits:
            is_closed = closed.poll(0)
            if not any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4))):
                return
            if is_closed:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))
            time.sleep(_POLL_SECONDS)
            self._waits = time.monotonic() < deadline
