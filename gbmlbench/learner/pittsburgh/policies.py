"""A decision list as a policy: its fitness comes from one episode for each start cell of a maze."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, compiled, part
from gbmlbench.compiled.arrays import fill
from gbmlbench.credit import RuleSetCredit, RuleSetTally
from gbmlbench.credit.list_judge import ListJudge
from gbmlbench.ga import Pool
from gbmlbench.learner.world import EARNED, EPISODES, FOOD_REWARD, STEPS, MazeWorld
from gbmlbench.rules import Encoding
from gbmlbench.rules.row_index import RowIndex

_UNKNOWN, _LOST = 0, 1 << 40


@part
class PolicyJudge(NamedTuple):
    """A `ListJudge` whose rows are a maze's states. Its accuracy is the share of the step limit left over."""

    lists: ListJudge
    encoding: Encoding
    rows: RowIndex
    credit: RuleSetCredit
    default: Ints
    fewest_kept: Ints
    moves: Ints
    step_limit: int
    actions: Ints  #: By state, of the last list.
    steps: Ints  #: From each state to food.
    path: Ints
    played: Floats  #: The world's tally.

    @staticmethod
    def of(lists: ListJudge, world: MazeWorld) -> "PolicyJudge":
        shared = lists.encoding, lists.rows, lists.credit, lists.default, lists.fewest_kept
        actions, steps, path = np.zeros((3, len(world.maze.moves)), np.int64)
        return PolicyJudge(
            lists, *shared, world.maze.moves, world.step_limit, actions, steps, path, world.tally
        )

    def look_at(self, rows: Words) -> None:
        """An episode may lead anywhere, so there are no windows."""

    def cost(self, genome: Floats) -> int:
        return self.lists.cost(genome)

    def trim(self, genome: Floats, rng: Rng) -> int:
        return self.lists.trim(genome, rng)

    def tally(self, genome: Floats) -> RuleSetTally:
        counts = self.lists.tally(genome)
        self.tabulate(genome)
        self.walk()
        accuracy = 1.0 - (self.total_steps() / len(self.steps) - 1.0) / self.step_limit
        return RuleSetTally(accuracy, counts.rules, counts.live_rules, counts.theory_length, counts.classes)

    def fitness(self, genome: Floats) -> float:
        fitness = self.credit.score_rule_set(self.tally(genome))
        self.played[EPISODES] += len(self.steps)
        self.played[STEPS] += self.total_steps()
        for steps in self.steps:
            self.played[EARNED] += FOOD_REWARD if steps <= self.step_limit else 0.0
        return fitness

    def tabulate(self, genome: Floats) -> None:
        """Write the action of each state."""
        lists, length = self.lists, self.encoding.rule_length()
        genome = lists.simplify(genome)
        fill(self.actions, max(0, self.default[0]))
        for number in range(len(genome) // length - 1, -1, -1):
            if bits.has(lists.fired, number):
                rule = genome[number * length : (number + 1) * length]
                for state in self.path[: bits.members(lists.rows_of(rule, lists.entries[number]), self.path)]:
                    self.actions[state] = int(rule[-1])

    def walk(self) -> None:
        """Count each state's steps to food. Episodes that meet go on alike, so no move is made twice."""
        steps, food = self.steps, len(self.steps)
        fill(steps, _UNKNOWN)
        for start in range(food):
            state, walked = start, 0
            while state != food and steps[state] == _UNKNOWN:
                steps[state], self.path[walked] = _LOST, state
                state, walked = self.moves[state, self.actions[state]], walked + 1
            rest = 0 if state == food else steps[state]
            for i in range(walked):
                steps[self.path[i]] = rest + walked - i

    def total_steps(self) -> int:
        total = 0
        for steps in self.steps:
            total += min(steps, self.step_limit)
        return total


@compiled
def draw_actions(pool: Pool, encoding: Encoding, rng: Rng) -> None:
    """Give every rule in the pool a random action: no example shows the right one."""
    for position in range(len(pool.slots)):
        genome = pool.genome(position)
        for gene in range(encoding.rule_length() - 1, len(genome), encoding.rule_length()):
            genome[gene] = rng.below(encoding.classes)
