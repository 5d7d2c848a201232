"""The tutorial's operator and algorithm against their built-in equivalents, in CPU time for each match."""

import pytest
from sklearn.datasets import load_breast_cancer

from gbmlbench import registry
from gbmlbench.plugins import load_plugin


@pytest.mark.parametrize(
    ("mine", "built_in"),
    [
        (("cogin", {"crossover": "segments"}), ("cogin", {"crossover": "uniform"})),
        (("xcs", {"crossover": "segments"}), ("xcs", {"crossover": "uniform"})),
        (("weighted", {}), ("cogin", {})),
    ],
    ids=["operator-in-cogin", "operator-in-xcs", "algorithm"],
)
def test_a_plugin_runs_about_as_fast_as_built_in_code(benchmark, tutorial, mine, built_in):
    for file in ("segments.py", "weighted.py"):
        load_plugin(tutorial / file)
    rows = load_breast_cancer(return_X_y=True)

    def seconds_a_match(name, settings):
        fits = [registry.algorithms.get(name)(random_state=seed, **settings).fit(*rows) for seed in range(3)]
        return min(fit.fit_seconds_ / fit.matches_ for fit in fits)

    ratio = benchmark.pedantic(lambda: seconds_a_match(*mine) / seconds_a_match(*built_in), rounds=1)
    benchmark.extra_info["ratio"] = ratio
    print(benchmark.extra_info)
    assert ratio <= 1.5
