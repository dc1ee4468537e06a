"""The scorer as a service: frames in from the broker, rows out to InfluxDB, then acks."""
