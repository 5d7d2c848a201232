"""`gbmlbench run`."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from gbmlbench.cli.status import print_problems
from gbmlbench.cli.terminal import complain, counted, say
from gbmlbench.runner import slurm
from gbmlbench.runner.importing import for_good

_IN_A_JOB = "Finished runs are stored. Unless it is requeued, submit the same script again to go on."


def run(
    suite: Annotated[str, typer.Argument(help="A built-in suite's name, or a TOML file.")],
    out: Annotated[Path | None, typer.Option(help="The results folder.  [default: results/SUITE]")] = None,
    address: Annotated[
        str | None,
        typer.Option(
            help="A Ray cluster: HOST:6379, ray://HOST:10001 or auto.  "
            "[default: this machine, or the nodes of a SLURM job]"
        ),
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Runs at once.  [default: one a core]")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what was read, what is done and what is left.")
    ] = False,
) -> None:
    """Run a suite and write its report. The same command resumes."""
    with _stopping_on_signals(), ExitStack() as stack:
        is_own_process = "pandas" not in sys.modules
        from gbmlbench import api
        from gbmlbench.store.database import FILE
        from gbmlbench.suite import Suite

        loaded = Suite.load(suite)
        folder = api.folder_for(loaded, out)
        if dry_run:
            from gbmlbench.cli.dry_run import print_plan

            print_plan(loaded, folder)
            return
        if is_own_process and address is None and not os.path.exists(folder / FILE):  # noqa: PTH110
            with for_good():  # Every run is still to do, so workers may start while the runs get their keys.
                from gbmlbench.runner.cluster import started_early

                stack.enter_context(started_early(workers))
        experiment = api.run(loaded, folder, address=address, workers=workers)
    if experiment.report is not None:
        Console().print(experiment.report.terminal())
    print_problems(experiment.runs, folder)
    say(f"{counted(len(experiment.runs), 'run')}, {experiment.n_new:,} done now: {experiment.runs_csv}")
    raise typer.Exit(0 if experiment.ok else 1)


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """Treat what schedulers send like Ctrl-C, and exit as a shell expects."""
    received: list[int] = []
    job = slurm.job_id()

    def interrupt(number: int, _: object) -> None:
        if received:  # SLURM sends it twice, and the second must not cut the cleaning up short
            return
        received.append(number)
        if job:  # now, since SLURM kills what is left as soon as the script's shell has gone
            os.write(2, f"SLURM is ending job {job}. {_IN_A_JOB}\n".encode())
        raise KeyboardInterrupt

    numbers = [signal.SIGTERM, signal.SIGUSR1] if job else [signal.SIGTERM]
    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    except BaseException as error:
        if not received and not isinstance(error, KeyboardInterrupt):  # Ray may wrap it, or die with us
            raise
        if not (job and received):
            complain("Stopped. Finished runs are stored, and the same command goes on.")
        raise typer.Exit(128 + (received[0] if received else signal.SIGINT)) from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
