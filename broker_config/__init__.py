"""The one copy of the Mosquitto configuration and ACL."""
