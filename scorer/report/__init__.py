"""Plots of a frame and of trends, for the console and for `diagnose --report`."""
