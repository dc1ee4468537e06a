# Made by `python -m dashboards` from dashboards/source.
apiVersion: 1
providers:
- name: bearingwatch
  type: file
  folder: bearingwatch
  options:
    path: $GF_PATHS_PROVISIONING/dashboards/bearingwatch
