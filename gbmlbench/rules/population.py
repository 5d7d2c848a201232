"""The rules of a Michigan system, as a structure of arrays indexed by slot."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Cells, Floats, Ints, Words, bits, part
from gbmlbench.compiled.arrays import bucket, copy, equal, natural
from gbmlbench.rules.encoding import Encoding
from gbmlbench.rules.matching.rule_index import RuleIndex

NO_SLOT = -1
_AT_ONCE, _DIGESTS = 4, 1 << 30
_COPIES, _DISTINCT, _WORDS_USED = range(3)
MATCH_SET, NICHE, PREVIOUS_NICHE = range(3)  #: The rows of `Population.sets`.


@part
class Clock(NamedTuple):
    """Where a Michigan system is in its training. A part that needs it keeps `data.clock` in `prepare`."""

    counts: Ints

    @staticmethod
    def of() -> "Clock":
        return Clock(np.array([0, -1, 0]))

    def time(self) -> int:
        """How many explore trials have begun."""
        return int(self.counts[0])

    def row(self) -> int:
        """The number of the training row of this trial, or -1 in a sequential task."""
        return int(self.counts[1])

    def tick(self) -> None:
        self.counts[0] += 1

    def presented(self) -> int:
        """How many rows training has presented for exploring.

        A trial that a changed loop adds does not count.
        """
        return int(self.counts[2])

    def present(self) -> None:
        self.counts[2] += 1

    def show(self, row: int) -> None:
        """Say which row the next trial is on."""
        self.counts[1] = row


@part
class Members(NamedTuple):
    """Some rules of a population, such as a match set or a niche."""

    bitset: Words  #: Of slots.
    listed: Ints
    scratch: Floats  #: One number for each listed slot, for any step to use.
    size: Ints

    @staticmethod
    def of(population: "Population", bitset: Words) -> "Members":
        slots = np.zeros(len(population.fitness) + _AT_ONCE, np.int64)
        return Members(bitset, slots, np.zeros(len(slots)), np.zeros(1, np.int64))

    def refresh(self) -> int:
        """Bring `slots` up to date with `bitset`, and return how many there are."""
        size = 0
        for i in range(len(self.bitset)):
            # A few at a time, past the word's last if need be, since a branch for each is mispredicted.
            word = self.bitset[i]
            position, size = size, size + bits.popcount(word)
            while True:
                for step in range(_AT_ONCE):
                    self.listed[np.uint64(position + step)] = 64 * i + bits.lowest_bit(word)
                    word = bits.without_lowest(word)
                position += _AT_ONCE
                if position >= size:
                    break
        self.size[0] = size
        return size

    def slots(self) -> Ints:
        """The slots, as of the last `refresh`."""
        return self.listed[: self.size[0]]


@part
class Population(NamedTuple):
    """Identical rules share a slot, counted by `numerosity`. A free slot has no numerosity or fitness."""

    rules: Floats  #: The genes of each rule.
    matcher: RuleIndex
    alive: Words
    of_action: Words
    #: Bitsets of slots for a loop's use. A rule leaves all as it dies, so that its successor gets none of its
    #: pay.
    sets: Words
    numerosity: Floats  #: How many copies of the rule there are.
    experience: Floats  #: How often its credit has been updated.
    time_stamp: Floats  #: When the GA last ran in a niche of this rule.
    niche_size: Floats  #: Its estimate of the copies in its niches, which deletion reads.
    fitness: Floats  #: Of all copies together.
    prediction: Floats  #: The payoff it expects, or the share of its examples that it got right.
    error: Floats  #: Of its prediction.
    #: A hash table of the rules: the first slot in each bucket, the next after each slot, and each slot's
    #: hash.
    chains: Ints
    counts: Ints
    clock: Clock  #: The time, and the current row.

    @staticmethod
    def of(encoding: Encoding, capacity: int, clock: Clock, rows: Cells | None = None) -> "Population":
        words = bits.words_for(capacity)
        slots = 64 * words
        return Population(
            rules=np.zeros((slots, encoding.rule_length())),
            matcher=RuleIndex.of(encoding, slots, rows),
            alive=np.zeros(words, np.int64),
            of_action=np.zeros((encoding.classes, words), np.int64),
            sets=np.zeros((3, words), np.int64),
            numerosity=np.zeros(slots),
            experience=np.zeros(slots),
            time_stamp=np.zeros(slots),
            niche_size=np.zeros(slots),
            fitness=np.zeros(slots),
            prediction=np.zeros(slots),
            error=np.zeros(slots),
            chains=np.full((3, slots), NO_SLOT),
            counts=np.zeros(3, np.int64),
            clock=clock,
        )

    def copies(self) -> int:
        """How many rules there are, counting every copy."""
        return int(self.counts[_COPIES])

    def distinct(self) -> int:
        """How many slots hold a rule."""
        return int(self.counts[_DISTINCT])

    def words_used(self) -> int:
        """No rule lives beyond this many words of slots."""
        return int(self.counts[_WORDS_USED])

    def time(self) -> int:
        """How many explore trials have begun."""
        return self.clock.time()

    def row(self) -> int:
        """The number of the training row of this trial, or -1 in a sequential task."""
        return self.clock.row()

    def action(self, slot: int) -> int:
        """The rule's action or class."""
        return int(self.rules[slot, -1])

    def copy_fitness(self, slot: int) -> float:
        """The fitness of one copy."""
        return float(self.fitness[slot] / self.numerosity[slot])

    def copies_among(self, slots: Ints) -> float:
        """The copies of the rules in these slots."""
        copies = 0.0
        for slot in slots:
            copies += self.numerosity[natural(slot)]
        return copies

    def total_fitness(self) -> float:
        """Of all rules together."""
        total = 0.0
        for slot in range(64 * self.words_used()):
            total += self.fitness[slot]
        return total

    def match(self, example: Cells, matched: Words) -> None:
        copy(self.alive, matched)
        self.matcher.narrow(example, self.row(), matched[: self.words_used()])

    def home(self, digest: int) -> int:
        return digest * len(self.rules) // _DIGESTS

    def find(self, rule: Floats) -> int:
        """The slot of an identical rule, or NO_SLOT."""
        digest = bucket(rule, _DIGESTS)
        slot = self.chains[0, self.home(digest)]
        while slot != NO_SLOT and not (self.chains[2, slot] == digest and equal(rule, self.rules[slot])):
            slot = self.chains[1, slot]
        return int(slot)

    def add(self, rule: Floats, mask: Words) -> int:
        """Give a new rule the lowest free slot. Its credit assignment must then set its estimates."""
        slot = bits.next_with(self.alive, 0, len(self.rules), False)
        copy(rule, self.rules[slot])
        self.matcher.put(slot, mask)
        bits.add(self.alive, slot)
        bits.add(self.of_action[self.action(slot)], slot)
        self.chains[2, slot] = bucket(rule, _DIGESTS)
        home = self.home(self.chains[2, slot])
        self.chains[1, slot], self.chains[0, home] = self.chains[0, home], slot
        self.experience[slot], self.time_stamp[slot], self.niche_size[slot] = 0.0, self.time(), 1.0
        self.counts[_DISTINCT] += 1
        self.counts[_WORDS_USED] = max(self.words_used(), (slot >> 6) + 1)
        self.add_copies(slot, 1)
        return slot

    def add_copies(self, slot: int, copies: int) -> None:
        """Raise a rule's numerosity."""
        self.numerosity[slot] += copies
        self.counts[_COPIES] += copies

    def remove_copies(self, slot: int, copies: int) -> bool:
        """Return whether they were the last, so that the slot is now free."""
        self.add_copies(slot, -copies)
        if self.numerosity[slot] > 0:
            return False
        bits.discard(self.alive, slot)
        bits.discard(self.of_action[self.action(slot)], slot)
        for number in range(len(self.sets)):
            bits.discard(self.sets[number], slot)
        self.fitness[slot] = self.experience[slot] = 0.0
        table, link = 0, self.home(self.chains[2, slot])
        while self.chains[table, link] != slot:
            table, link = 1, self.chains[table, link]
        self.chains[table, link] = self.chains[1, slot]
        self.counts[_DISTINCT] -= 1
        while self.words_used() > 0 and self.alive[self.words_used() - 1] == 0:
            self.counts[_WORDS_USED] -= 1
        return True

    def is_more_general(self, slot: int, mask: Words) -> bool:
        """Whether the slot's rule matches all that `mask` does, and more."""
        own = self.matcher.masks[slot]
        return bits.is_subset(mask, own) and not equal(mask, own)
