"""Holland's classifier system: a message list, an auction, the bucket brigade and a steady-state GA."""

from gbmlbench.learner.messages.learner import MessagePassing
from gbmlbench.registry import algorithms


@algorithms.register("holland")
class Holland(MessagePassing):
    """The original classifier system, whose rules can keep a memory in messages to each other."""

    citation = "Holland (1986). Escaping brittleness."
