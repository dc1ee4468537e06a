"""The one place that remembers and decides: baselines, alarms, notifications and the console."""
