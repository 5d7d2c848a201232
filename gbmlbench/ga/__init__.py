"""The genetic algorithm. It sees genomes and fitness, never rules."""

from gbmlbench.ga.crossover import Crossover
from gbmlbench.ga.feedback import listener
from gbmlbench.ga.meter import Meter
from gbmlbench.ga.mutation import Alphabet, Mutation
from gbmlbench.ga.pool import Pool
from gbmlbench.ga.replacement import Replacement
from gbmlbench.ga.selection import Selection

__all__ = ["Alphabet", "Crossover", "Meter", "Mutation", "Pool", "Replacement", "Selection", "listener"]
