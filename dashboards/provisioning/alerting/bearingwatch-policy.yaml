# Made by `python -m dashboards` from dashboards/source.
apiVersion: 1
policies:
- receiver: bearingwatch
  group_by:
  - grafana_folder
  - alertname
  - sensor
  group_wait: 10s
  group_interval: 1m
  repeat_interval: 120h
