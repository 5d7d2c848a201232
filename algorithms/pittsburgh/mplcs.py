"""MPLCS: GAssist, with a local search that edits rules and a crossover that picks rules from many parents.

The learner is at the end of this file. A generation is GAssist's. `RuleSetWise.cross_many` replaces some
crossed children, and `RuleEditing.apply_to_list` follows mutation. Both edit rules through an `Editor`.

Departures from KEEL's program, besides GAssist's: data with numeric attributes is edited too, if an edit
gains `least_gain` rows; no edit leaves an attribute without a value; both halves of a split keep the earlier
edits, and stay together; a split tries at most `split_trials` values; and the crossover edits only its best
attempt, unless `edit_every_attempt`.
"""

from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, compiled, lanes, outlined, part
from gbmlbench.compiled.arrays import fill, highest, natural
from gbmlbench.errors import NotApplicable
from gbmlbench.evaluation.rule_list import ListEvaluator
from gbmlbench.ga import Crossover, Genome, Meter, Pool
from gbmlbench.ga.crossover import OnePoint, cross_lists
from gbmlbench.learner import Training
from gbmlbench.registry import algorithms, crossovers, local_searches
from gbmlbench.rules import Column, Encoding, Representation
from gbmlbench.rules.matching.row_index import RowIndex
from gbmlbench.rules.representation import pieces, rewrite
from gbmlbench.settings import PREPARED, Count, Probability

from .gassist import GAssist

CLEAN, SPLIT, GENERALISE = range(3)
NO_BIT = NO_PARENT = -1
Parents = Annotated[int, Field(ge=1, le=100)]
LeastGain = Count | Literal["auto"]
_BITS, _SUSPECTS = range(2)


@part
class Window(NamedTuple):
    """Operations on bitsets of rows, in just the words that hold rows in play."""

    ends: Ints

    def fit(self, rows: RowIndex) -> None:
        start, stop = rows.extent[0], rows.extent[1]
        while start < stop and rows.active[start] == 0:
            start += 1
        while start < stop and rows.active[stop - 1] == 0:
            stop -= 1
        words = (stop - start + lanes.WIDTH - 1) & -lanes.WIDTH
        self.ends[0] = min(start, rows.extent[1] - words)
        self.ends[1] = self.ends[0] + words

    def steps(self) -> range:
        return range(self.ends[0], self.ends[1], lanes.WIDTH)

    def meet(self, first: Words, second: Words) -> bool:
        for i in self.steps():  # noqa: SIM110 (compiled code has no generators)
            if lanes.nonzero(lanes.load(first, i) & lanes.load(second, i)):
                return True
        return False

    def common(self, first: Words, second: Words) -> int:
        return lanes.count_common(first, second, self.ends[0], self.ends[1])

    def both(self, first: Words, second: Words, out: Words) -> None:
        for i in self.steps():
            lanes.store(out, i, lanes.load(first, i) & lanes.load(second, i))

    def without(self, first: Words, second: Words, out: Words) -> None:
        for i in self.steps():
            lanes.store(out, i, lanes.load(first, i) & ~lanes.load(second, i))


@part
class Editor(NamedTuple):
    """The three edits. It sees a rule as *bits*, each of which admits or rejects one piece of an attribute.

    A piece is a nominal value, or an interval. An attribute's last bit, never edited, is for missing values.
    """

    split_trials: int
    least_gain: int
    window: Window
    counts: Ints  #: Of the bits, and of the suspects.
    owner: Ints  #: By bit, as are the next seven: its attribute.
    start: Ints  #: Its first cell.
    stop: Ints
    is_set: Ints
    rows: Words  #: The rows that reach the rule, and lie in its piece.
    errors: Ints  #: The wrong matches among those.
    is_needed: Ints  #: Whether there is a correct match among them.
    gains: Ints  #: What flipping it would gain.
    suspects: Ints  #: The set bits that have enough errors, and are not their attribute's only one.
    clear: Ints  #: Scratch.
    last_bit: Ints  #: By attribute.
    mixed: Ints  #: By attribute: how many of its suspects are needed.
    reaching: Words  #: The rows that no earlier rule matches.
    right: Words  #: The rule's correct matches among those.
    wrong: Words
    near: Words  #: The rows that fail just one of its tests.
    half_right: Words
    half_wrong: Words
    admitted: Words
    spare: Floats  #: A rule.

    @staticmethod
    def of(data: Training, split_trials: int, least_gain: LeastGain) -> "Editor":
        encoding, words = data.encoding, data.row_words
        if not encoding.offering(rewrite):
            raise NotApplicable("MPLCS's operators need a representation that has `rewrite`")
        if least_gain == "auto":
            # Some interval nearly always holds an error or two by chance, and more if there are many rows.
            by_chance = max(3, len(data.cells) // (100 * encoding.classes))
            least_gain = by_chance if encoding.grid.ordered.any() else 1
        most, attributes = int(encoding.grid.first_cell[-1]), encoding.grid.attributes()
        return Editor(
            int(split_trials),
            int(least_gain),
            Window(np.zeros(2, np.int64)),
            np.zeros(2, np.int64),
            **{
                name: np.zeros(most, np.int64)
                for name in (
                    "owner",
                    "start",
                    "stop",
                    "is_set",
                    "errors",
                    "is_needed",
                    "gains",
                    "suspects",
                    "clear",
                )
            },
            **{
                name: lanes.zeros(words)
                for name in ("reaching", "right", "wrong", "near", "half_right", "half_wrong")
            },
            rows=lanes.zeros(most, words),
            last_bit=np.zeros(attributes, np.int64),
            mixed=np.zeros(attributes, np.int64),
            admitted=np.zeros(encoding.mask_length(), np.int64),
            spare=np.zeros(encoding.rule_length()),
        )

    @outlined
    def edit(
        self, child: Genome, evaluator: ListEvaluator, edits: tuple[int, int, int], meter: Meter, rng: Rng
    ) -> None:
        """Make each edit once on each rule, from the first on, if the budget allows it."""
        if not meter.spend(len(edits) * evaluator.cost(child.genes())):
            return
        encoding, index, position = evaluator.encoding, evaluator.rows, 0
        length = encoding.rule_length()
        self.window.fit(index)
        self.window.both(index.active, index.active, self.reaching)
        while position < child.length[0] and self.window.meet(self.reaching, self.reaching):
            self.read(encoding, index, child.room[position : position + length])
            is_surveyed = False
            for edit in edits:
                rule = child.room[position : position + length]
                positives = index.of_class[encoding.label(rule)]
                if not is_surveyed:
                    self.survey(positives)
                if edit == CLEAN:
                    is_surveyed = not self.clean(encoding, rule)
                elif edit == GENERALISE:
                    is_surveyed = not self.generalise(encoding, rule, positives)
                else:
                    is_surveyed = not self.split(encoding, child, position, rng)
                    position += 0 if is_surveyed else length
            self.pass_on()
            position += length

    def read(self, encoding: Encoding, index: RowIndex, rule: Floats) -> None:
        """List a rule's bits, and find the rows of each."""
        bit = 0
        for attribute in range(encoding.grid.attributes()):
            genes, column = encoding.genes(rule, attribute), encoding.grid.column(attribute)
            admitted = self.admitted[: (column.cells + 64) >> 6]
            fill(admitted, 0)
            encoding.express_condition(genes, column, admitted)
            last = bit + pieces(encoding.representation, genes, column, self.stop[bit:])
            if last == bit + 1 and bits.has(admitted, 0):
                continue  # A wildcard of one piece rejects no row, and cannot be edited.
            self.stop[last], self.last_bit[attribute], start = column.cells + 1, last, 0
            for each in range(bit, last + 1):
                self.owner[each], self.start[each] = attribute, start
                self.is_set[each], start = admitted[start >> 6] >> (start & 63) & 1, self.stop[each]
            self.window.both(self.reaching, self.reaching, self.rows[last])
            for each in range(bit, last):
                index.take_below(
                    attribute, self.stop[each], self.rows[last], self.rows[each], self.window.steps()
                )
            bit = last + 1
        self.counts[_BITS] = bit

    def list_clear(self) -> Ints:
        """The bits that reject their rows."""
        size = 0
        for bit in range(self.counts[_BITS]):
            self.clear[natural(size)] = bit
            size += 1 - self.is_set[bit]
        return self.clear[:size]

    def survey(self, positives: Words) -> None:
        """Find what the rule matches, and which bits let its errors in."""
        clear = self.list_clear()
        for i in self.window.steps():
            once = twice = lanes.repeat(0)
            for bit in clear:
                failing = lanes.load(self.rows[natural(bit)], i)
                once, twice = once | failing, twice | once & failing
            matched = lanes.load(self.reaching, i) & ~once
            lanes.store(self.right, i, matched & lanes.load(positives, i))
            lanes.store(self.wrong, i, matched & ~lanes.load(positives, i))
            lanes.store(self.near, i, once & ~twice)
        suspects, first = 0, 0 if self.window.meet(self.wrong, self.wrong) else self.counts[_BITS]
        while first < self.counts[_BITS]:
            attribute, set_bits, mixed = self.owner[first], 0, 0
            for bit in range(first, self.last_bit[attribute]):
                set_bits += self.is_set[bit]
            for bit in range(first, self.last_bit[attribute] if set_bits > 1 else first):
                self.errors[bit] = self.window.common(self.rows[bit], self.wrong) if self.is_set[bit] else 0
                if self.errors[bit] >= self.least_gain:
                    self.is_needed[bit] = self.window.meet(self.rows[bit], self.right)
                    self.suspects[suspects] = bit
                    suspects, mixed = suspects + 1, mixed + self.is_needed[bit]
            self.mixed[attribute], first = mixed, self.last_bit[attribute] + 1
        self.counts[_SUSPECTS] = suspects

    def pass_on(self) -> None:
        """Leave the rows that the rule does not match for the next."""
        clear = self.list_clear()
        for i in self.window.steps():
            left = lanes.repeat(0)
            for bit in clear:
                left = left | lanes.load(self.rows[natural(bit)], i)
            lanes.store(self.reaching, i, left)

    def clean(self, encoding: Encoding, rule: Floats) -> bool:
        """Of the bits without a correct match, clear the one with most errors."""
        fill(self.gains[: self.counts[_BITS]], 0)
        for bit in self.suspects[: self.counts[_SUSPECTS]]:
            self.gains[bit] = self.errors[bit] * (1 - self.is_needed[bit])
        return self.flip_best(encoding, rule)

    def generalise(self, encoding: Encoding, rule: Floats, positives: Words) -> bool:
        """Of the bits that would admit no error, set the one that admits most rows."""
        window, gained, lost = self.window, self.half_right, self.half_wrong
        window.both(self.near, positives, gained)
        window.without(self.near, positives, lost)
        for bit in range(self.counts[_BITS]):
            self.gains[bit] = 0
            is_clear = not self.is_set[bit] and bit != self.last_bit[self.owner[bit]]
            if is_clear and not window.meet(self.rows[bit], lost):
                self.gains[bit] = window.common(self.rows[bit], gained)
        return self.flip_best(encoding, rule)

    def flip_best(self, encoding: Encoding, rule: Floats) -> bool:
        """Of the bits that can be flipped, flip the one with the highest gain, if that is enough."""
        gains = self.gains[: self.counts[_BITS]]
        for _ in range(len(gains)):
            bit = highest(gains)
            if gains[bit] < self.least_gain:
                break
            if self.write(encoding, rule, bit, False):
                self.is_set[bit] ^= 1
                return True
            gains[bit] = 0
        return False

    def split(self, encoding: Encoding, child: Genome, position: int, rng: Rng) -> bool:
        """Part one value from its attribute's others, so that one half of the rule can be cleaned.

        That half comes first, and the editor goes on with the other.
        """
        half, size = self.spare, child.length[0]
        rule = child.room[position : position + len(half)]
        while size + len(half) <= len(child.room):
            value, is_alone, cleaned = self.best_split(rng)
            if value == NO_BIT:
                break
            lanes.move(rule, half)
            if not self.write(encoding, half, cleaned, False):
                self.errors[cleaned] = 0  # So that it is not chosen again.
            elif self.write(encoding, half, value, is_alone) and self.write(
                encoding, rule, value, not is_alone
            ):
                lanes.move(child.room[position:size], child.room[position + len(half) :])
                lanes.move(half, rule)
                child.length[0] += len(half)
                self.hand_over(value, is_alone, cleaned)
                return True
            else:
                self.is_needed[value] = 0  # Likewise.
        return False

    def best_split(self, rng: Rng) -> tuple[int, bool, int]:
        """The value to part, whether its own half is cleaned or the other, and the bit to clear there."""
        window, suspects, trials = self.window, self.suspects[: self.counts[_SUSPECTS]], 0
        best, most = (NO_BIT, False, NO_BIT), self.least_gain - 1
        offset = rng.below(len(suspects)) if len(suspects) > self.split_trials else 0
        for number in range(offset - len(suspects), offset):
            value = suspects[number]
            attribute = self.owner[value]
            if not self.is_needed[value] or self.mixed[attribute] < 2:
                continue
            for is_alone in (True, False):
                if self.halve(value, is_alone) <= most:
                    continue
                for bit in suspects:
                    if window.meet(self.rows[bit], self.half_right) or self.owner[bit] == attribute:
                        continue
                    errors = window.common(self.rows[bit], self.half_wrong) if self.errors[bit] > most else 0
                    if errors > most:
                        best, most = (value, is_alone, bit), errors
            trials += 1
            if trials == self.split_trials:
                break
        return best

    def halve(self, value: int, is_alone: bool) -> int:
        """Write the matches of the half with just one value, or with the others. Returns its errors."""
        missing = self.rows[self.last_bit[self.owner[value]]]
        for i in self.window.steps():
            half = lanes.load(self.rows[value], i)
            half = half if is_alone else ~(half | lanes.load(missing, i))
            lanes.store(self.half_right, i, half & lanes.load(self.right, i))
            lanes.store(self.half_wrong, i, half & lanes.load(self.wrong, i))
        return self.window.common(self.half_wrong, self.half_wrong)

    def hand_over(self, value: int, is_alone: bool, cleaned: int) -> None:
        """Take out the rows of the cleaned half, and make the bits those of the other half."""
        last = self.last_bit[self.owner[value]]
        for i in self.window.steps():
            half, missing = lanes.load(self.rows[value], i), lanes.load(self.rows[last], i)
            half = half | missing if is_alone else ~half
            taken = (lanes.load(self.right, i) | lanes.load(self.wrong, i)) & half
            left = ~taken | lanes.load(self.rows[cleaned], i)
            lanes.store(self.reaching, i, lanes.load(self.reaching, i) & left)
            for bit in range(self.counts[_BITS]):
                lanes.store(self.rows[bit], i, lanes.load(self.rows[bit], i) & left)
        for bit in range(last):
            if self.owner[bit] == self.owner[value] and (bit == value) == is_alone:
                self.is_set[bit] = 0

    def write(self, encoding: Encoding, rule: Floats, bit: int, is_alone: bool) -> bool:
        """Flip a bit in the genes, or make it its attribute's only one. False if that cannot be done."""
        attribute = self.owner[bit]
        genes, column = encoding.genes(rule, attribute), encoding.grid.column(attribute)
        admitted, missing = self.admitted[: (column.cells + 64) >> 6], self.rows[self.last_bit[attribute]]
        # If only the wildcard admits missing values, no edit may lead to it or from it while such rows wait.
        most = column.cells - int(not encoding.missing_matches and self.window.meet(missing, missing))
        cells = self.start[bit], self.stop[bit]
        return _rewritten(encoding.representation, genes, column, admitted, cells, is_alone, most)


@compiled
@outlined
def _rewritten(
    representation: Representation,
    genes: Floats,
    column: Column,
    admitted: Words,
    cells: tuple[int, int],
    is_alone: bool,
    most: int,
) -> bool:
    """The condition may admit no more than `most` cells, before and after."""
    fill(admitted, 0)
    representation.express(genes, column, admitted)
    before = bits.count(admitted)
    if is_alone:
        fill(admitted, 0)
    for cell in range(cells[0], cells[1]):
        admitted[cell >> 6] ^= bits.bit(cell)
    return max(before, bits.count(admitted)) <= most and rewrite(representation, genes, column, admitted)


@local_searches.register("rule-editing")
@part
class RuleEditing(NamedTuple):
    """Clean, split and generalise each rule of a list, on the rows that reach it (MPLCS)."""

    editing_rate: Probability = 0.05  #: The chance that a child is edited.
    split_trials: Count = 32  #: The most values that are tried for one split.
    #: The rows that an edit must gain. "auto" is 1, but at least 3 if there is a numeric attribute.
    least_gain: LeastGain = "auto"
    editor: Editor = PREPARED

    def prepare(self, data: Training) -> Self:
        editor = Editor.of(data, self.split_trials, self.least_gain)
        return self._replace(editor=editor, least_gain=editor.least_gain)

    def apply_to_list(self, child: Genome, evaluator: ListEvaluator, meter: Meter, rng: Rng) -> None:
        if rng.chance(self.editing_rate):
            self.editor.edit(child, evaluator, (CLEAN, SPLIT, GENERALISE), meter, rng)


@part
class GreedyList(NamedTuple):
    """A decision list that is built by inserting candidate rules where they do most good."""

    window: Window
    covered: Words  #: By candidate, as are the next four: the rows that it matches.
    labels: Ints
    parent: Ints  #: The position of its list in the pool.
    offset: Ints  #: Where it starts in that list.
    order: Ints
    chosen: Ints  #: The candidates in the list.
    reaching: Words  #: By place in the list, up to that of the default class.
    right: Words  #: The rows that the list classifies correctly.
    gained: Words
    lost: Words

    @staticmethod
    def of(candidates: int, rules: int, words: int) -> "GreedyList":
        return GreedyList(
            Window(np.zeros(2, np.int64)),
            covered=lanes.zeros(candidates, words),
            chosen=np.zeros(rules, np.int64),
            reaching=lanes.zeros(rules + 1, words),
            **{name: np.zeros(candidates, np.int64) for name in ("labels", "parent", "offset", "order")},
            **{name: lanes.zeros(words) for name in ("right", "gained", "lost")},
        )

    def offer(self, pool: Pool, parent: int, candidates: int, evaluator: ListEvaluator) -> int:
        """Add a list's rules to so many candidates. Returns how many there then are."""
        evaluator.match_each(pool.genome(parent), self.covered[candidates:])
        for offset in range(0, len(pool.genome(parent)), pool.record):
            self.parent[candidates], self.offset[candidates] = parent, offset
            self.labels[candidates] = int(pool.genome(parent)[offset + pool.record - 1])
            self.order[candidates], candidates = candidates, candidates + 1
        return candidates

    def build(self, order: Ints, index: RowIndex, default: int) -> int:
        """Take the candidates in this order, and choose each that raises the accuracy. Returns how many."""
        window, size = self.window, 0
        window.both(index.active, index.active, self.reaching[0])
        window.without(index.active, index.active, self.right)
        if default >= 0:
            window.both(index.active, index.of_class[default], self.right)
        for candidate in order:
            positives = index.of_class[self.labels[candidate]]
            place = self.best_place(self.covered[candidate], positives, size)
            if place >= 0 and size < len(self.chosen):
                self.insert(candidate, positives, place, size)
                size += 1
        return size

    def best_place(self, covered: Words, positives: Words, size: int) -> int:
        """The first of the places at which a rule raises the accuracy most, or -1."""
        for i in self.window.steps():
            matched, own, right = lanes.load(covered, i), lanes.load(positives, i), lanes.load(self.right, i)
            lanes.store(self.gained, i, matched & own & ~right)
            lanes.store(self.lost, i, matched & ~own & right)
        if not self.window.meet(self.gained, self.gained):
            return -1
        # Fewer rows reach each later place. So no place in a stretch gains more than its first, or loses less
        # than its last, and most stretches can be passed over.
        best, most, place, stride = -1, 0, 0, size + 1
        gained = self.window.common(self.reaching[0], self.gained)
        while place <= size and gained > most:
            last = min(size, place + stride - 1)
            bound = gained - self.window.common(self.reaching[last], self.lost)
            if bound > most and last > place:
                stride = (last - place + 1) // 2
                continue
            if bound > most:
                best, most = place, bound
            else:
                stride *= 2
            place = last + 1
            gained = self.window.common(self.reaching[min(place, size)], self.gained)
        return best

    def insert(self, candidate: int, positives: Words, place: int, size: int) -> None:
        covered = self.covered[candidate]
        for i in self.window.steps():
            taken = lanes.load(self.reaching[place], i) & lanes.load(covered, i)
            lanes.store(self.right, i, lanes.load(self.right, i) & ~taken | taken & lanes.load(positives, i))
        for later in range(size, place - 1, -1):
            self.window.without(self.reaching[later], covered, self.reaching[later + 1])
        for later in range(size, place, -1):
            self.chosen[later] = self.chosen[later - 1]
        self.chosen[place] = candidate

    def adopt(self, rules: Floats, evaluator: ListEvaluator) -> int:
        """Choose a whole list, whose rules become the last candidates. Returns how many it has."""
        length, first = evaluator.encoding.rule_length(), len(self.labels) - len(self.chosen)
        evaluator.match_each(rules, self.covered[first:])
        for number in range(len(rules) // length):
            self.chosen[number], self.parent[first + number] = first + number, NO_PARENT
            self.offset[first + number] = number * length
            self.labels[first + number] = int(rules[(number + 1) * length - 1])
        return len(rules) // length

    def prune(self, size: int, index: RowIndex, default: int, least_share: float) -> tuple[int, int]:
        """Drop the chosen rules that get too few rows right. Returns the rules left, and the rows right."""
        window, reaching, kept, total = self.window, self.reaching[0], 0, 0
        window.both(index.active, index.active, reaching)
        for candidate in self.chosen[:size]:
            positives = index.of_class[self.labels[candidate]]
            window.both(reaching, self.covered[candidate], self.gained)
            right = window.common(self.gained, positives)
            if right >= max(1.0, least_support(window.common(index.active, positives), least_share)):
                window.without(reaching, self.covered[candidate], reaching)
                self.chosen[kept], kept, total = candidate, kept + 1, total + right
        return kept, total + (window.common(reaching, index.of_class[default]) if default >= 0 else 0)

    def write(self, size: int, pool: Pool, adopted: Floats, out: Genome) -> None:
        out.keep(0)
        for candidate in self.chosen[:size]:
            rules = adopted if self.parent[candidate] == NO_PARENT else pool.genome(self.parent[candidate])
            out.append(rules[self.offset[candidate] :][: pool.record])


@compiled
def least_support(class_size: int, share: float) -> float:
    """That share of a class, or five rows if that is more, but no more than a fifth of the class."""
    return min(max(share * class_size, 5.0), 0.2 * class_size)


@crossovers.register("rule-set-wise")
@part
class RuleSetWise(NamedTuple):
    """Build some children from the rules of many parents, by greedy insertion (MPLCS)."""

    rule_set_share: Probability = 0.1  #: The share of crossed children that are built so.
    pooled_parents: Parents = 10  #: For each of them.
    attempts: Count = 5  #: Each takes the rules in another order. The best is the child.
    least_class_share: Probability = 0.05  #: A rule must get this share of its class right.
    split_trials: Count = 32  #: The most values that are tried for one split.
    #: The rows that an edit must gain. "auto" is 1, but at least 3 if there is a numeric attribute.
    least_gain: LeastGain = "auto"
    edit_every_attempt: bool = False  #: As in KEEL, and slower. Otherwise only the best is edited.
    otherwise: Crossover = OnePoint()  #: For the other children.
    editor: Editor = PREPARED
    greedy: GreedyList = PREPARED
    attempt: Genome = PREPARED

    def prepare(self, data: Training) -> Self:
        rules = data.genome_length // data.encoding.rule_length()
        editor = Editor.of(data, self.split_trials, self.least_gain)
        return self._replace(
            editor=editor,
            least_gain=editor.least_gain,
            greedy=GreedyList.of((self.pooled_parents + 1) * rules, rules, data.row_words),
            attempt=Genome(np.zeros(data.genome_length), np.zeros(1, np.int64)),
        )

    def cross_lists(
        self, mother: Floats, father: Floats, first: Genome, second: Genome, loci: Ints, rng: Rng
    ) -> None:
        cross_lists(self.otherwise, mother, father, first, second, loci, rng)

    def cross_many(
        self, child: Genome, pool: Pool, selected: Ints, evaluator: ListEvaluator, meter: Meter, rng: Rng
    ) -> None:
        if not rng.chance(self.rule_set_share):
            return
        greedy, attempt, index, default = self.greedy, self.attempt, evaluator.rows, evaluator.default[0]
        order, best = greedy.order[: self.pool_rules(pool, selected, evaluator, meter, rng)], (-1, 0)
        size = 0
        # If the attempts are not edited, their best is, as one more.
        for number in range(self.attempts + int(not self.edit_every_attempt)):
            if number < self.attempts:
                rng.shuffle(order)
                size = greedy.build(order, index, default)
            if self.edit_every_attempt:
                greedy.write(size, pool, attempt.room, attempt)
            elif number == self.attempts:
                attempt.keep(0)
                attempt.append(child.genes()[: -best[1] * pool.record])
            if self.edit_every_attempt or number == self.attempts:
                self.editor.edit(attempt, evaluator, (CLEAN, GENERALISE, SPLIT), meter, rng)
                if not meter.spend(evaluator.cost(attempt.genes())):
                    return
                size = greedy.adopt(attempt.genes(), evaluator)
            size, right = greedy.prune(size, index, default, self.least_class_share)
            if size and (right, -size) > best:
                best = right, -size
                greedy.write(size, pool, attempt.room, child)

    def pool_rules(self, pool: Pool, selected: Ints, evaluator: ListEvaluator, meter: Meter, rng: Rng) -> int:
        """Draw the parents. Returns how many rules they have, or 0 if the budget is spent."""
        self.greedy.window.fit(evaluator.rows)
        candidates = 0
        for _ in range(self.pooled_parents):
            # A steady-state step selects too few parents, so it draws on the whole population.
            has_enough = len(selected) >= self.pooled_parents
            parent = selected[rng.below(len(selected))] if has_enough else rng.below(pool.size())
            if not meter.spend(evaluator.cost(pool.genome(parent))):
                return 0
            candidates = self.greedy.offer(pool, parent, candidates, evaluator)
        return candidates


@algorithms.register("mplcs")
class MPLCS(GAssist):
    """GAssist with two local searches, which edit rules and choose among those of many parents."""

    citation = (
        "Bacardit and Krasnogor (2009). Performance and efficiency of memetic Pittsburgh learning "
        "classifier systems. Evolutionary Computation 17(3), 307-342."
    )

    crossover = "rule-set-wise"
    local_search = "rule-editing"

    generations = 750
    editing_rate: Probability = 0.05  #: The chance that a child's rules are cleaned, split and generalised.
    rule_set_share: Probability = 0.1  #: The share of crossed children that come from many parents.
    pooled_parents: Parents = 10  #: For each of those.
    attempts: Count = 5  #: Each takes their rules in another order. The best is the child.
    least_class_share: Probability = 0.05  #: There, a rule must get this share of its class right.
    split_trials: Count = 32  #: The most values that are tried for one split.
    #: The rows that an edit must gain. "auto" is 1, but at least 3 if there is a numeric attribute.
    least_gain: LeastGain = "auto"
    edit_every_attempt: bool = False  #: As in KEEL, and slower. Otherwise only the best is edited.
