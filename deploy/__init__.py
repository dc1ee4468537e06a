"""Deployment: a Compose site and its command, the image, a systemd unit and Kubernetes."""
