"""What the monitor writes to InfluxDB, for Grafana and `status`."""

from monitor.series.writer import writing_series

__all__ = ["writing_series"]
