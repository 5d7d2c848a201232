"""`gbmlbench check`."""

from pathlib import Path
from typing import Annotated

import typer

from gbmlbench.cli.terminal import say

_STYLES = {"ok": "green", "FAILED": "bold red", "n/a": "dim"}


def check(file: Annotated[Path, typer.Argument(help="A plugin with algorithms, parts or tasks.")]) -> None:
    """Test that what a file defines is fit to compete. Exits with 1 if it is not."""
    from gbmlbench.runner.conformance import subjects_in

    failed = False
    for title, verdicts in subjects_in(file):
        say(title, "bold")
        for verdict in verdicts:
            say(f"  {verdict.status:<7}{verdict.requirement}: {verdict.detail}", _STYLES[verdict.status])
            failed |= verdict.status == "FAILED"
    raise typer.Exit(int(failed))
