"""Results folders: one SQLite file that only grows, and what can be read from it."""

from gbmlbench.store.outcome import Outcome
from gbmlbench.store.reader import StoredRun, read_results, read_run
from gbmlbench.store.results import AlgorithmInfo, Results

__all__ = ["AlgorithmInfo", "Outcome", "Results", "StoredRun", "read_results", "read_run"]
