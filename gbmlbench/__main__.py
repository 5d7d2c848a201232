"""`python -m gbmlbench`, for debuggers and profilers."""

from gbmlbench.cli import main

main()
