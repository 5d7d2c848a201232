"""Errors that are the user's to fix, as opposed to bugs."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cause; the command exits with status 2."""


class SettingError(InputError):
    """One bad setting. Whoever knows the file and the table puts them in front of the message."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(key, cause)
        self.key, self.cause = key, cause

    def __str__(self) -> str:
        return f"{self.key}: {self.cause}"


class NotApplicable(ValueError):
    """An algorithm and a task do not go together. The run is stored as `skipped`, with this reason."""


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that `name` is not a known `what`, and offer the nearest valid name, or else all of them."""
    choices = sorted(valid)
    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"unknown {what} {name!r}; did you mean {by_lower_case[nearest[0]]!r}?"
    return f"unknown {what} {name!r}" + (f"; choose from {', '.join(choices)}" if choices else "")
