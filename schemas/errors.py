"""Failures that a user can act on. Their messages name the cause and never quote an ad."""

import traceback


class AdwatchError(Exception):
    """A failure that the command prints as one message, with exit status 1."""


class RejectedRecord(AdwatchError):
    """One record that can't be used. `cause` is a fixed word, safe as a metric label."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (self.cause, str(self))


class UnreadField(RejectedRecord):
    """One value that can't be used. The ad is kept without it."""


def describe_bug(error: BaseException) -> str:
    """An unforeseen error's type and traceback, without its text, which may quote an ad or a query."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()
