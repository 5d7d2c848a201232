"""Ways to change a child that know about rules and attributes, where the GA's own see only genes."""

from typing import NamedTuple, Protocol

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, part, stretches
from gbmlbench.compiled.arrays import fill
from gbmlbench.rules.encoding import Encoding

NO_CLASS = -1
BY_GENE = -1.0


class Operator(Protocol):
    def apply(self, genome: Floats, progress: float, rng: Rng) -> None:
        """Change a child after its mutation. `progress` goes from 0 to 1 over the run."""


@part
class Both(NamedTuple):
    """One operator after another."""

    first: Operator
    second: Operator

    def apply(self, genome: Floats, progress: float, rng: Rng) -> None:
        self.first.apply(genome, progress, rng)
        self.second.apply(genome, progress, rng)


@part
class Attributes(NamedTuple):
    """Tells the attributes that a rule uses from those that hold the wildcard."""

    encoding: Encoding
    blank: Floats  #: The rule that uses none.

    @staticmethod
    def of(encoding: Encoding) -> "Attributes":
        blank = np.zeros(encoding.rule_length())
        for attribute in range(encoding.grid.attributes()):
            encoding.drop(blank, attribute)
        return Attributes(encoding, blank)

    def genes(self, rule: Floats, attribute: int) -> Floats:
        return rule[self.encoding.first_gene[attribute] : self.encoding.first_gene[attribute + 1]]

    def is_used(self, rule: Floats, attribute: int) -> bool:
        start, stop = self.encoding.first_gene[attribute], self.encoding.first_gene[attribute + 1]
        return not stretches.same(rule, start, self.blank, start, stop - start)

    def draw(self, rule: Floats, used: bool, rng: Rng) -> int:
        """A random attribute that the rule uses, or does not use; -1 if there is none."""
        attributes = self.encoding.grid.attributes()
        for _ in range(4):  # A few blind draws usually save the full pass.
            attribute = rng.below(attributes)
            if self.is_used(rule, attribute) == used:
                return attribute
        chosen, seen = -1, 0
        for attribute in range(attributes):
            if self.is_used(rule, attribute) == used:
                seen += 1
                chosen = attribute if rng.below(seen) == 0 else chosen
        return chosen

    def drop_one(self, rule: Floats, rng: Rng) -> None:
        attribute = self.draw(rule, True, rng)
        if attribute >= 0:
            self.encoding.drop(rule, attribute)


@part
class RuleAlphabet(NamedTuple):
    """What mutation does to a rule, or to a list of rules."""

    attributes: Attributes
    #: The share of mutations that change the class; the others pick an attribute of the same rule, whatever
    #: its number of genes. With BY_GENE, a mutation changes the gene that it was aimed at.
    class_share: float
    used_only: bool  #: Pick among the attributes that the rule uses.
    reserved: Ints  #: One number: a default class that no rule may be given, or NO_CLASS.

    @staticmethod
    def of(encoding: Encoding, class_share: float | None, used_only: bool = False) -> "RuleAlphabet":
        share = BY_GENE if class_share is None else float(class_share)
        return RuleAlphabet(Attributes.of(encoding), share, used_only, np.array([NO_CLASS]))

    def mutate(self, genome: Floats, position: int, rng: Rng) -> None:
        encoding = self.attributes.encoding
        offset = position % encoding.rule_length()
        rule = genome[position - offset : position - offset + encoding.rule_length()]
        if self.class_share != BY_GENE:
            offset = self.aim(rule, rng)
        if offset == len(rule) - 1:
            rule[offset] = self.other_class(int(rule[offset]), rng)
        else:
            encoding.mutate(rule, offset, rng)

    def aim(self, rule: Floats, rng: Rng) -> int:
        encoding = self.attributes.encoding
        if encoding.classes - int(self.reserved[0] != NO_CLASS) > 1 and rng.chance(self.class_share):
            return len(rule) - 1
        attribute = self.attributes.draw(rule, True, rng) if self.used_only else -1
        if attribute < 0:
            attribute = rng.below(encoding.grid.attributes())
        return int(encoding.first_gene[attribute]) + rng.below(len(self.attributes.genes(rule, attribute)))

    def other_class(self, label: int, rng: Rng) -> int:
        classes = self.attributes.encoding.classes
        other = rng.other_than(label, classes)
        while other == self.reserved[0] and classes > 2:
            other = rng.other_than(label, classes)
        return label if other == self.reserved[0] else other


@part
class Bias(NamedTuple):
    """GABIL's two operators, which make one condition of one rule more general."""

    attributes: Attributes
    adding_rate: float
    dropping_rate: float
    mask: Words

    @staticmethod
    def of(encoding: Encoding, adding_rate: float, dropping_rate: float) -> "Bias":
        mask = np.zeros(encoding.mask_length(), np.int64)
        return Bias(Attributes.of(encoding), float(adding_rate), float(dropping_rate), mask)

    def apply(self, genome: Floats, progress: float, rng: Rng) -> None:
        if self.adding_rate and rng.chance(self.adding_rate):
            self.add_alternative(self.any_rule(genome, rng), rng)
        if self.dropping_rate and rng.chance(self.dropping_rate):
            self.drop_condition(self.any_rule(genome, rng), rng)

    def any_rule(self, genome: Floats, rng: Rng) -> Floats:
        length = len(self.attributes.blank)
        start = length * rng.below(len(genome) // length)
        return genome[start : start + length]

    def add_alternative(self, rule: Floats, rng: Rng) -> None:
        """Admit one more value."""
        attribute = self.attributes.draw(rule, True, rng)
        if attribute >= 0:
            before = self.admitted(rule, attribute)
            # Generalising may hit a value that is admitted already.
            for _ in range(20 * len(self.attributes.genes(rule, attribute))):
                self.attributes.encoding.generalise(rule, attribute, rng)
                if self.admitted(rule, attribute) > before:
                    return

    def drop_condition(self, rule: Floats, rng: Rng) -> None:
        """Admit all values of an attribute, if more than half are admitted already."""
        encoding, attribute = self.attributes.encoding, self.attributes.draw(rule, True, rng)
        if attribute >= 0 and 2 * self.admitted(rule, attribute) > encoding.grid.cells(attribute):
            encoding.drop(rule, attribute)

    def admitted(self, rule: Floats, attribute: int) -> int:
        encoding = self.attributes.encoding
        words = self.mask[encoding.first_word[attribute] : encoding.first_word[attribute + 1]]
        fill(words, 0)
        genes = self.attributes.genes(rule, attribute)
        encoding.representation.express(genes, encoding.grid.column(attribute), words)
        return bits.count(words)


@part
class Relisting(NamedTuple):
    """BioHEL's two operators, which take an attribute out of a rule and put a new one in."""

    attributes: Attributes
    generalise_rate: float
    specialise_rate: float

    def apply(self, rule: Floats, progress: float, rng: Rng) -> None:
        encoding = self.attributes.encoding
        if rng.chance(self.generalise_rate):
            self.attributes.drop_one(rule, rng)
        if rng.chance(self.specialise_rate):
            attribute = self.attributes.draw(rule, False, rng)
            if attribute >= 0:
                genes, column = self.attributes.genes(rule, attribute), encoding.grid.column(attribute)
                encoding.representation.cover(genes, column, rng.below(column.cells), rng)
