"""Rule sets as JSON. Every later version of gbmlbench must read every earlier `format`."""

import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np

from gbmlbench.errors import InputError
from gbmlbench.rules.conditions import Conditions, Span
from gbmlbench.rules.ruleset import RuleSet
from gbmlbench.rules.schema import Attribute, Schema
from gbmlbench.rules.text import values_in

FORMAT = 1


def write(rules: RuleSet) -> str:
    schema = rules.schema
    figures = {name: values.tolist() for name, values in rules.figures.items()}
    document = {
        "format": FORMAT,
        "attributes": [asdict(attribute) for attribute in schema.attributes],
        "target": schema.target,
        "classes": schema.classes,
        "default": schema.classes[rules.default],
        "resolution": rules.resolution,
        "missing_matches": rules.missing_matches,
        "unknown_payoff": rules.unknown_payoff,
        "figures": list(figures),
        "rules": [
            {
                "if": {schema.attributes[a].name: _write(schema.attributes[a], spans) for a, spans in tests},
                "then": schema.classes[rules.labels[rule]],
                **{name: values[rule] for name, values in figures.items()},
            }
            for rule, tests in enumerate(rules.conditions.tests())
        ],
    }
    return json.dumps(document, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def read(text: str) -> RuleSet:
    try:
        document = json.loads(text)
        if document["format"] != FORMAT:
            raise ValueError(f"it has format {document['format']!r}; upgrade gbmlbench to read that")
        return _rule_set(document)
    except KeyError as error:
        raise InputError(f"cannot read the rule set: {error} is missing or unknown") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"cannot read the rule set: {error}") from None


def _rule_set(document: dict[str, Any]) -> RuleSet:
    attributes = tuple(
        Attribute(a["name"], None if a["values"] is None else tuple(a["values"]), a["spread"])
        for a in document["attributes"]
    )
    columns = {attribute.name: i for i, attribute in enumerate(attributes)}
    labels = {label: i for i, label in enumerate(document["classes"])}
    rules = document["rules"]
    tests = [
        [(columns[name], _read(attributes[columns[name]], admitted)) for name, admitted in rule["if"].items()]
        for rule in rules
    ]
    return RuleSet(
        Schema(attributes, document["target"], tuple(document["classes"])),
        Conditions.of(tests),
        np.array([labels[rule["then"]] for rule in rules], np.int64),
        labels[document["default"]],
        document["resolution"],
        bool(document["missing_matches"]),
        {name: np.array([rule[name] for rule in rules], np.float64) for name in document["figures"]},
        document["unknown_payoff"],
    )


def _write(attribute: Attribute, spans: list[Span]) -> list[Any]:
    if attribute.values is not None:
        return values_in(attribute.values, spans)
    return [[None if low == -math.inf else low, None if high == math.inf else high] for low, high in spans]


def _read(attribute: Attribute, admitted: list[Any]) -> list[Span]:
    if attribute.values is not None:
        positions = {value: position for position, value in enumerate(attribute.values)}
        return [(positions[value], positions[value] + 1) for value in admitted]
    return [(-math.inf if low is None else low, math.inf if high is None else high) for low, high in admitted]
