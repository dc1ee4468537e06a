# Made by `python -m dashboards` from dashboards/source.
apiVersion: 1
datasources:
- name: bearingwatch
  uid: bearingwatch
  type: influxdb
  access: proxy
  url: $BW_INFLUX_URL
  basicAuth: true
  basicAuthUser: $BW_INFLUX_USERNAME
  jsonData:
    version: InfluxQL
    dbName: $BW_INFLUX_DATABASE
    httpMode: GET
  secureJsonData:
    basicAuthPassword: $BW_INFLUX_PASSWORD
