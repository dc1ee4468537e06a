"""Scoring: signal processing, models, training, the worker and `diagnose`."""
