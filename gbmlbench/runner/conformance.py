"""Find what a plugin defines, and hold each thing to its requirements."""

import pickle
import traceback
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gbmlbench import registry
from gbmlbench.compiled import CompileError
from gbmlbench.data import load_tasks
from gbmlbench.errors import InputError, NotApplicable
from gbmlbench.learner.parts import hosts_of
from gbmlbench.plugins import load_plugin
from gbmlbench.runner.requirements import REQUIREMENTS, Unmet, require


class Verdict(NamedTuple):
    requirement: str
    status: str  #: ok, FAILED or n/a.
    detail: str


def subjects_in(file: Path) -> list[tuple[str, Iterator[Verdict]]]:
    """A title and lazy verdicts for each algorithm, part and task. A part runs in each family it fits."""
    module = load_plugin(file)

    def own(entries: Mapping[str, Any]) -> dict[str, Any]:
        return {n: e for n, e in entries.items() if getattr(e, "__module__", None) == module.__name__}

    learners = own(registry.algorithms.all()) or {
        name: cls for name, cls in own(vars(module)).items() if hasattr(cls, "fit") and name[0] != "_"
    }
    subjects = [(f"algorithm {name}", _judge_learner(file, cls, {})) for name, cls in learners.items()]
    for kind, entries in registry.parts.items():
        for name, cls in own(entries.all()).items():
            if not any(getattr(learner, kind, None) == name for learner in learners.values()):
                subjects += _in_hosts(file, kind, name, cls)
    subjects += [(f"task {name}", _judge_task(file, name)) for name in own(registry.tasks.all())]
    if not subjects:
        raise InputError(f"{file}: it registers no algorithm, part or task, and has no class with `fit`")
    return subjects


def _in_hosts(file: Path, kind: str, name: str, cls: type) -> list[tuple[str, Iterator[Verdict]]]:
    classifiers = {h: c for h, c in hosts_of(kind, cls).items() if hasattr(c, "predict_with")}
    by_family = {host_class.family: host for host, host_class in reversed(classifiers.items())}
    if not by_family:
        advice = "no classifier can use it; compare its methods with those of the built-in parts"
        return [(f"{kind} {name}", iter([Verdict("fits", "FAILED", advice)]))]
    return [
        (f"{kind} {name}, in {host}", _judge_learner(file, classifiers[host], {kind: name}))
        for host in sorted(by_family.values())
    ]


def _judge_learner(file: Path, cls: type, settings: dict[str, Any]) -> Iterator[Verdict]:
    for requirement, test in REQUIREMENTS.items():
        try:
            yield _verdict(file, requirement, partial(test, partial(cls, **settings)))
        except CompileError as error:
            yield Verdict("compiles", "FAILED", str(error))
            return


def _judge_task(file: Path, name: str) -> Iterator[Verdict]:
    def repeats() -> str:
        first, second = (load_tasks(name, {}, file.parent, 2)[name] for _ in range(2))
        splits = [pickle.dumps(task.split(0, task.folds[0])) for task in (first, second)]
        require(splits[0] == splits[1], "one seed gave different rows; draw only from the generator given")
        return first.info.protocol

    yield _verdict(file, "loads and repeats under a seed", repeats)


def _verdict(file: Path, requirement: str, test: Callable[[], str]) -> Verdict:
    try:
        return Verdict(requirement, "ok", test())
    except NotApplicable as reason:
        return Verdict(requirement, "n/a", str(reason))
    except Unmet as reason:
        return Verdict(requirement, "FAILED", str(reason))
    except CompileError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{file}, line {f.lineno}: " for f in frames if Path(f.filename) == file.resolve()]
        hint = "" if places else " (NUMBA_DISABLE_JIT=1 shows the line inside compiled code)"
        return Verdict(requirement, "FAILED", f"{''.join(places[-1:])}{type(error).__name__}: {error}{hint}")
