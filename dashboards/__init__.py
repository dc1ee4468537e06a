"""Grafana: `source/` makes the files in `provisioning/`, and `command.py` hands them out."""
