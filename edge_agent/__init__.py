"""The agent beside the machine: sources, spool and publishing."""
