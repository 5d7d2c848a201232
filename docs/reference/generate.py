"""Write the reference pages in this folder from the source: `python docs/reference/generate.py`."""

import inspect
import json
import re
from importlib import import_module
from pathlib import Path

from gbmlbench import registry
from gbmlbench.learner import Competitive, Iterative, Michigan, Pittsburgh
from gbmlbench.learner.contracts import OPTIONAL, lacking, methods_of, protocols_of
from gbmlbench.learner.parts import settings_of
from gbmlbench.learner.training import prepare

NOTICE = "This page is generated from the source by `python docs/reference/generate.py`."
#: What a plugin may import. Of a class, only the members that have a description are part of the interface.
PUBLIC = {
    "gbmlbench.learner": "RuleClassifier Model PartChoice Training Michigan MichiganLoop Pittsburgh "
    "PittsburghLoop Iterative IterativeLoop Competitive CompetitiveLoop",
    "gbmlbench.learner.windowing": "WindowedGA",
    "gbmlbench.learner.michigan.discovery": "Discovery",
    "gbmlbench.learner.sequential": "Sequential Reactive",
    "gbmlbench.learner.searcher": "Searcher",
    "gbmlbench.ga": "GeneticAlgorithm Pool Genome Candidates Context Alphabet Crossover Variation "
    "Meter listener",
    "gbmlbench.ga.variation": "CrossAndMutate Mating mate",
    "gbmlbench.ga.objective": "evaluate",
    "gbmlbench.evaluation.rule": "RuleEvaluator",
    "gbmlbench.evaluation.rule_list": "ListEvaluator",
    "gbmlbench.credit": "RuleTally RuleSetTally RowSet Voting",
    "gbmlbench.credit.online": "REWARD average_parents averaging_rate power share_fitness update_niche_sizes",
    "gbmlbench.rules": "RuleSet Examples Schema Encoding Column Attributes",
    "gbmlbench.rules.model.regression": "AdditiveRules",
    "gbmlbench.rules.conditions": "Conditions Test",
    "gbmlbench.learner.exploration": "Options",
    "gbmlbench.rules.grid": "Grid make_grid quantile_cuts Axis",
    "gbmlbench.rules.population": "Population Members Clock",
    "gbmlbench.compiled": "part compiled outlined Rng Floats Ints Words Cells bits",
    "gbmlbench.compiled.arrays": "copy fill equal swap highest lowest sort_descending natural",
    "gbmlbench.compiled.bits": "has add discard count count_common intersect subtract members nth",
    "gbmlbench.registry": " ".join(
        name for name, each in vars(registry).items() if isinstance(each, registry.Registry)
    ),
    "gbmlbench.settings": "Probability Rate Positive NonNegative Count Whole PREPARED",
    "gbmlbench.errors": "SettingError NotApplicable",
}
#: Members that have a description for the project's own sake, and are no part of the interface.
HIDDEN = (
    "fields_taken defaults_for scales_conditions populated automatic_dont_care prepared insights offering "
    "express_condition chains sets words_used known_rules champions reserved simplifier simplifiable saved "
    "entries in_play task simplify find_entries rows_of operators results_of results member_of presented "
    "listing reasons explanations deciding admit_missing"
)
_DECLARED = re.compile(r"^((?: *#:.*\n)*) *(\w+)(?::| =).*?(?:  #: (.*))?$", re.MULTILINE)


def comments(*owners):
    """The `#:` comment of each name that these classes or modules declare; the first that has one."""
    found = {}
    for owner in owners:
        if getattr(owner, "__module__", owner.__name__).startswith("gbmlbench"):
            for above, name, beside in _DECLARED.findall(inspect.getsource(owner)):
                if text := beside or " ".join(line.strip()[3:] for line in above.splitlines()):
                    found.setdefault(name, text)
    return found


def table(heads, rows):
    lines = [
        " | ".join(cell.replace("|", "\\|") for cell in row) for row in (heads, ["---"] * len(heads), *rows)
    ]
    return "\n".join(f"| {line} |" for line in lines) if len(lines) > 2 else ""


def toml(value):
    if hasattr(value, "_fields"):
        value = next(
            name for kind in registry.parts.values() for name, cls in kind.entries() if cls is type(value)
        )
    return (
        "none" if value is None else f"`{json.dumps(round(value, 4) if isinstance(value, float) else value)}`"
    )


def plain(annotation):
    """A type as the source spells it."""
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(r"(?:\w+\.)+(\w)", r"\1", text)
    text = re.sub(
        r"ndarray\[tuple\[\w+, \.\.\.\], dtype\[(\w+)\]\]", r"NDArray[\1]", text
    )  # as NumPy 2.5 does
    for number, name in {"float64": "Floats", "int64": "Ints", "int16": "Cells", "Any": "array"}.items():
        text = text.replace(f"NDArray[{number}]", name)
    return text


def described(function, skips_first=False):
    function = inspect.unwrap(getattr(function, "py_func", function))
    source = inspect.getsource(function)
    header = re.search(r"def (\w+\(.*?\)(?: -> .*?)?):(?:\n| \.\.\.|  #)", source, re.DOTALL)[1]
    header = re.sub(r",? ?\)", ")", re.sub(r"\s+", " ", header)).replace("( ", "(").replace('"', "")
    header = re.sub(r"\(\w+: \w+", "(self", header, count=1) if skips_first else header
    return f"- `{header}`  \n  {' '.join((inspect.getdoc(function) or '').split())}".rstrip()


def algorithms():
    yield "# Algorithms and their settings"
    yield NOTICE
    yield "An algorithm's table leaves out the settings that need other parts. Its family's has them."
    families = {cls.__name__: cls for cls in (Michigan, Pittsburgh, Iterative, Competitive)}
    for name, cls in (registry.algorithms.all() | families).items():
        if not cls.__module__.startswith("gbmlbench."):
            continue
        is_family, learner, meanings = name in families, cls(), comments(*cls.__mro__)
        unread = {} if is_family or not hasattr(learner, "unread_settings") else learner.unread_settings()
        yield f"## The family {name}" if is_family else f"## {name}"
        yield inspect.getdoc(cls).partition("\n")[0] + (
            "" if is_family else f" The class is `{cls.__name__}`."
        )
        yield getattr(cls, "citation", "")
        settings = {
            k: v for k, v in learner.get_params(deep=False).items() if k not in {*unread, "random_state"}
        }
        yield table(
            ["Setting", "Default", "Meaning"],
            [(f"`{k}`", toml(v), meanings.get(k, "")) for k, v in settings.items()],
        )
        if defaults := getattr(cls, "part_defaults", None):
            yield (
                "Its defaults for fields of parts: "
                + ", ".join(f"`{k}` = {toml(v)}" for k, v in defaults.items())
                + "."
            )


def parts():
    yield "# Parts"
    yield NOTICE
    yield "For each setting that picks a part, here are the methods that it needs, and the choices."
    yield "A part of any kind may also have:"
    yield described(prepare, skips_first=True)
    learners = {n: c for n, c in registry.algorithms.all().items() if c.__module__.startswith("gbmlbench.")}
    for kind, entries in registry.parts.items():
        hosts = {}
        for name, cls in learners.items():
            for protocol in protocols_of(getattr(cls, "interfaces", {}).get(kind, ())):
                hosts.setdefault(protocol, []).append(f"`{name}`")
        variable = next(name for name, each in vars(registry).items() if each is entries)
        yield f"## {kind}"
        yield f"Register one with `gbmlbench.registry.{variable}`."
        for protocol, names in hosts.items():
            yield f"### {protocol.__name__}"
            yield inspect.getdoc(protocol)
            yield f"Taken by {', '.join(names)}. It needs:"
            yield "\n".join(map(described, methods_of(protocol)))
            if protocol in OPTIONAL:
                yield "It may also have:"
                yield "\n".join(described(method, skips_first=True) for method in OPTIONAL[protocol])
            for name, cls in entries.entries():
                if cls.__module__.startswith("gbmlbench.") and not lacking(cls, protocol):
                    yield f"**`{name}`.** {' '.join(inspect.getdoc(cls).split())}"
                    meanings = comments(cls)
                    yield table(
                        ["Field", "Default", "Meaning"],
                        [(f"`{k}`", toml(v), meanings.get(k, "")) for k, v in settings_of(cls).items()],
                    )


def members(cls):
    """Its own documented fields and methods, and for a learner those of its bases in this project."""
    bases = [base for base in cls.__mro__ if base.__module__.startswith("gbmlbench.")]
    is_learner = hasattr(cls, "from_settings")
    shared = (
        set(dir(import_module("gbmlbench.learner").RuleClassifier))
        if cls.__name__ != "RuleClassifier"
        else set()
    )
    fields = {} if is_learner else {n: t for base in bases for n, t in inspect.get_annotations(base).items()}
    meanings = comments(*bases)
    yield table(
        ["Field", "Type", "Meaning"],
        [
            (f"`{n}`", f"`{plain(t)}`", meanings.get(n, ""))
            for n, t in fields.items()
            if n not in HIDDEN.split() and (n in meanings or cls.__name__.endswith("Loop"))
        ],
    )
    methods = {}
    for base in bases:
        for name, member in vars(base).items():
            function = getattr(member, "fget", None) or getattr(member, "__func__", member)
            is_shown = (
                inspect.isfunction(function)
                and function.__doc__
                and function.__module__.startswith("gbmlbench.")
            )
            if (
                is_shown
                and name[0] != "_"
                and name not in HIDDEN.split()
                and not (is_learner and name in shared)
            ):
                methods.setdefault(
                    name, described(function).replace("(self)", "", isinstance(member, property))
                )
    yield "\n".join(methods.values())


def api():
    yield "# Library"
    yield f"{NOTICE} It lists what a plugin may import and call. Anything else may change."
    for path, names in PUBLIC.items():
        module, simple = import_module(path), []
        yield f"## {path}"
        for name in names.split():
            value = getattr(module, name)
            if inspect.isfunction(value):
                simple.append(described(value))
            elif isinstance(value, registry.Registry):
                simple.append(f"- `{name}`  \n  `@{name}.register(NAME)` adds a choice of {value.what}.")
            elif inspect.ismodule(value):
                simple.append(f"- `{name}`  \n  The module `{value.__name__}`, which is listed below.")
            elif not (inspect.isclass(value) and value.__module__.startswith("gbmlbench.")):
                homes = [
                    import_module(f"gbmlbench.{m}")
                    for m in ("compiled.arrays", "learner.parts", "learner.classifier")
                ]
                simple.append(f"- `{name}`  \n  {comments(module, *homes).get(name, '')}".rstrip())
        yield "\n".join(simple)
        for name in names.split():
            if inspect.isclass(value := getattr(module, name)) and value.__module__.startswith("gbmlbench."):
                yield f"### {name}"
                yield inspect.getdoc(value)
                yield from members(value)


def pages():
    return {
        f"{page.__name__}.md": "\n\n".join(filter(None, page())) + "\n" for page in (algorithms, parts, api)
    }


if __name__ == "__main__":
    for file, text in pages().items():
        Path(__file__).with_name(file).write_text(text, encoding="utf-8")
