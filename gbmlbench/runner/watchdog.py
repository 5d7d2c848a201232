"""End this process when its time is up, even inside compiled code, and leave a traceback of where it was."""

import faulthandler
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

_COMPILERS = ("numba.", "gbmlbench.compiled.cache", "importlib.")


@contextmanager
def time_limit(seconds: float | None, file: int) -> Iterator[None]:
    """The timer is a thread of C code, so it needs no interpreter lock."""
    if seconds is None:
        yield
        return
    faulthandler.dump_traceback_later(seconds, file=file, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


@contextmanager
def time_limit_beyond_compiling(seconds: float | None, file: int) -> Iterator[None]:
    """As `time_limit`, but the clock restarts while this thread compiles, or waits for another that does."""
    if seconds is None:
        yield
        return
    watched, done = threading.get_ident(), threading.Event()

    def restart_while_compiling() -> None:
        while not done.wait(0.2):
            frames = traceback.walk_stack(sys._current_frames()[watched])
            if any(frame.f_globals.get("__name__", "").startswith(_COMPILERS) for frame, _ in frames):
                faulthandler.dump_traceback_later(seconds, file=file, exit=True)

    watcher = threading.Thread(target=restart_while_compiling, daemon=True)
    with time_limit(seconds, file):
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
