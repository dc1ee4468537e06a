"""Reproduces the two papers behind the ensemble. docs/papers.md has the results."""
