import inspect
from typing import NamedTuple

import numpy as np
import pytest

from gbmlbench.compiled import CompileError, Rng, compiled, cpu_seconds, part


def undecorated(value):
    return value


@part
class Faulty(NamedTuple):
    field: int = 0

    def allocates(self, values, rng):
        return np.zeros(3)[0]

    def calls_python(self, values, rng):
        return undecorated(1)

    def misspells(self, values, rng):
        return rng.randint(3)

    def indexes_by_float(self, values, rng):
        return values[len(values) / 2]

    def forgets_an_argument(self, values, rng):
        return rng.below()

    def overruns(self, values, rng):
        return values[5]


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda p, v, r: p.allocates(v, r), "keep scratch arrays as fields"),
        (lambda p, v, r: p.calls_python(v, r), "`undecorated` is plain Python; decorate it with @compiled"),
        (lambda p, v, r: p.misspells(v, r), "Rng has no field or method `randint`"),
        (lambda p, v, r: p.indexes_by_float(v, r), "an index is a float"),
        (lambda p, v, r: p.forgets_an_argument(v, r), "missing a required argument: 'stop'"),
    ],
)
def test_a_compile_error_names_the_innermost_line_and_the_cure(call, advice):
    _, line = inspect.getsourcelines(getattr(Faulty, call.__code__.co_names[0]))
    with pytest.raises(CompileError) as raised:
        compiled(call)(Faulty(), np.zeros(2), Rng.seeded(0))
    assert f"test_errors.py, line {line + 1}:" in str(raised.value)
    assert advice in str(raised.value)
    assert len(str(raised.value)) < 400


def test_a_plugins_bad_index_raises():
    with pytest.raises(IndexError):
        compiled(lambda p, v, r: p.overruns(v, r))(Faulty(), np.zeros(2), Rng.seeded(0))


def test_the_clock_leaves_out_compilation(monkeypatch):
    from gbmlbench.compiled import cache, decorators

    now = [100.0]

    def slow_compiler(function, types):
        now[0] += 8
        return lambda: now.__setitem__(0, now[0] + 1)

    monkeypatch.setattr(decorators, "_compile_seconds", 0.0)
    monkeypatch.setattr(decorators.time, "process_time", lambda: now[0])
    monkeypatch.setattr(cache, "entry_point", slow_compiler)
    started = cpu_seconds()
    compiled(lambda: None)()
    assert cpu_seconds() - started == 1
