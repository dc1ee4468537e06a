"""Fault injection on real processes. `docs/delivery.md` has the method and the figures."""
