"""How a frame's spectra become a verdict: one module for each front end."""
