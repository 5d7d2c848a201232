"""Tell the user how a suite is going: a bar on a terminal, a line now and then in a log."""

import time
from collections.abc import Callable
from datetime import timedelta
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

_LOG_SECONDS = 30


class Display:
    """`describe` gives the text beside the bar; it is asked at most twice a second."""

    def __init__(self, console: Console, done: int, total: int) -> None:
        self._console, self._done, self._total = console, done, total
        self._said: set[object] = set()
        self._is_live = console.is_terminal or console.is_jupyter
        columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
        self._bar = Progress(*columns, console=console, auto_refresh=False, disable=not self._is_live)
        self._row = self._bar.add_task("starting", total=total, completed=done)
        self._due = time.monotonic() + (0 if self._is_live else _LOG_SECONDS)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._bar.update(self._row, completed=self._done, description="")
        if self._is_live:
            self._bar.stop()

    def advance(self, runs: int, describe: Callable[[], str]) -> None:
        """Count finished runs, and redraw if it is time to."""
        self._done += runs
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (0.5 if self._is_live else _LOG_SECONDS)
        if self._is_live:
            self._bar.update(self._row, completed=self._done, description=describe(), refresh=True)
        else:
            self._console.print(f"{self._done:,}/{self._total:,} runs, {describe()}", highlight=False)

    def say_once(self, topic: object, message: str) -> None:
        """Print a warning, unless one on the same topic has been printed."""
        if topic not in self._said:
            self._said.add(topic)
            self._console.print(
                message, style="yellow", markup=False, emoji=False, highlight=False, soft_wrap=True
            )


def duration(seconds: float) -> str:
    """Such as `0:02:05` or `3 days, 4:00:00`."""
    return str(timedelta(seconds=round(seconds)))
