"""Cooperative-competitive learning: the settings, and the loops in which rules compete for rows."""
