# Made by `python -m dashboards` from dashboards/source.
apiVersion: 1
contactPoints:
- name: bearingwatch
  receivers:
  - uid: bearingwatch
    type: $BW_ALERT_TYPE
    settings:
      addresses: $BW_ALERT_EMAIL
      url: $BW_ALERT_URL
