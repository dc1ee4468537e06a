"""The local stack: Mosquitto, InfluxDB and a scorer as child processes on loopback."""
