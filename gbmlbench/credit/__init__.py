"""Credit assignment: online, for rules that just acted, and batch, from the rows that rules cover."""

from gbmlbench.credit.batch import RuleCredit, RuleSetCredit, RuleSetTally, RuleTally
from gbmlbench.credit.online import OnlineCredit, Voting

__all__ = ["OnlineCredit", "RuleCredit", "RuleSetCredit", "RuleSetTally", "RuleTally", "Voting"]
