"""Iterative rule learning: the loop, and the searches for one rule."""
