# Made by `python -m dashboards` from dashboards/source.
apiVersion: 1
groups:
- name: bearingwatch
  folder: bearingwatch
  interval: 20s
  rules:
  - uid: bearingwatch-inner-race
    title: Inner race fault
    labels:
      service: bearingwatch
      severity: '{{ if ge $$values.B.Value 2.0 }}critical{{ else }}warning{{ end }}'
    annotations:
      summary: '{{ if ge $values.B.Value 2.0 }}Alarm{{ else }}Warning{{ end }}: {{ $labels.fault }} at
        {{ $labels.place }}'
      bearing_url: '{{ externalURL }}d/bearingwatch-bearing?var-sensor={{ urlquery $labels.sensor }}'
      description: Impacts at the inner race's rate have persisted, and this bearing is their source.
        Read the evidence on the bearing's page, and acknowledge it in the console.
      runbook_url: '{{ externalURL }}d/bearingwatch-runbook?viewPanel=1'
    condition: C
    data:
    - refId: A
      datasourceUid: bearingwatch
      relativeTimeRange:
        from: 60
        to: 0
      model:
        refId: A
        datasource:
          type: influxdb
          uid: bearingwatch
        query: SELECT last(value) FROM page WHERE rule = 'inner_race' AND $timeFilter GROUP BY sensor,
          place, fault
        rawQuery: true
        resultFormat: time_series
        alias: $col
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        expression: A
        reducer: last
        type: reduce
        refId: B
    - refId: C
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        conditions:
        - evaluator:
            params:
            - 0.5
            type: gt
        expression: B
        type: threshold
        refId: C
    for: 20s
    noDataState: KeepLast
    execErrState: KeepLast
  - uid: bearingwatch-other-fault
    title: Other bearing fault
    labels:
      service: bearingwatch
      severity: '{{ if ge $$values.B.Value 2.0 }}critical{{ else }}warning{{ end }}'
    annotations:
      summary: '{{ if ge $values.B.Value 2.0 }}Alarm{{ else }}Warning{{ end }}: {{ $labels.fault }} at
        {{ $labels.place }}'
      bearing_url: '{{ externalURL }}d/bearingwatch-bearing?var-sensor={{ urlquery $labels.sensor }}'
      description: Signs of another fault have persisted, and this bearing is their source. The bearing's
        page names the fault as it is now known. Acknowledge it in the console.
      runbook_url: '{{ externalURL }}d/bearingwatch-runbook?viewPanel=2'
    condition: C
    data:
    - refId: A
      datasourceUid: bearingwatch
      relativeTimeRange:
        from: 60
        to: 0
      model:
        refId: A
        datasource:
          type: influxdb
          uid: bearingwatch
        query: SELECT last(value) FROM page WHERE rule = 'other_fault' AND $timeFilter GROUP BY sensor,
          place, fault
        rawQuery: true
        resultFormat: time_series
        alias: $col
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        expression: A
        reducer: last
        type: reduce
        refId: B
    - refId: C
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        conditions:
        - evaluator:
            params:
            - 0.5
            type: gt
        expression: B
        type: threshold
        refId: C
    for: 20s
    noDataState: KeepLast
    execErrState: KeepLast
  - uid: bearingwatch-iso-zone
    title: High vibration
    labels:
      service: bearingwatch
      severity: '{{ if ge $$values.B.Value 2.0 }}critical{{ else }}warning{{ end }}'
    annotations:
      summary: '{{ if ge $values.B.Value 2.0 }}Alarm{{ else }}Warning{{ end }}: {{ $labels.fault }} at
        {{ $labels.place }}'
      bearing_url: '{{ externalURL }}d/bearingwatch-bearing?var-sensor={{ urlquery $labels.sensor }}'
      description: Velocity has stayed in zone C (warning) or D (alarm) of ISO 10816-3, and no bearing
        fault explains it.
      runbook_url: '{{ externalURL }}d/bearingwatch-runbook?viewPanel=3'
    condition: C
    data:
    - refId: A
      datasourceUid: bearingwatch
      relativeTimeRange:
        from: 60
        to: 0
      model:
        refId: A
        datasource:
          type: influxdb
          uid: bearingwatch
        query: SELECT last(value) FROM page WHERE rule = 'iso_zone' AND $timeFilter GROUP BY sensor, place,
          fault
        rawQuery: true
        resultFormat: time_series
        alias: $col
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        expression: A
        reducer: last
        type: reduce
        refId: B
    - refId: C
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        conditions:
        - evaluator:
            params:
            - 0.5
            type: gt
        expression: B
        type: threshold
        refId: C
    for: 20s
    noDataState: KeepLast
    execErrState: KeepLast
  - uid: bearingwatch-sensor
    title: Silent or bad sensor
    labels:
      service: bearingwatch
      severity: warning
    annotations:
      summary: '{{ if gt $values.B.Value 1.0 }}{{ printf "%.0f" $values.B.Value }} sensors of one site
        are silent, among them {{ else }}Silent or bad sensor: {{ end }}{{ $labels.place }}'
      bearing_url: '{{ externalURL }}d/bearingwatch-bearing?var-sensor={{ urlquery $labels.sensor }}'
      description: A registered sensor that once worked gives nothing that can be judged. The sensors
        of a site that fall silent together make one alert, under the name of one of them. The Fleet dashboard
        lists them all, and Pipeline shows their agents.
      runbook_url: '{{ externalURL }}d/bearingwatch-runbook?viewPanel=4'
    condition: C
    data:
    - refId: A
      datasourceUid: bearingwatch
      relativeTimeRange:
        from: 60
        to: 0
      model:
        refId: A
        datasource:
          type: influxdb
          uid: bearingwatch
        query: SELECT last(value) FROM page WHERE rule = 'sensor' AND $timeFilter GROUP BY sensor, place,
          fault
        rawQuery: true
        resultFormat: time_series
        alias: $col
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        expression: A
        reducer: last
        type: reduce
        refId: B
    - refId: C
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        conditions:
        - evaluator:
            params:
            - 0.5
            type: gt
        expression: B
        type: threshold
        refId: C
    for: 2m
    noDataState: KeepLast
    execErrState: KeepLast
  - uid: bearingwatch-heartbeat
    title: Monitor is not judging
    labels:
      service: bearingwatch
      severity: critical
    annotations:
      summary: Monitor is not judging
      description: The monitor has stopped, or it or Grafana cannot read InfluxDB. No new fault is told
        until this is mended. Alerts that stand are kept as they are.
      runbook_url: '{{ externalURL }}d/bearingwatch-runbook?viewPanel=5'
    condition: C
    data:
    - refId: A
      datasourceUid: bearingwatch
      relativeTimeRange:
        from: 60
        to: 0
      model:
        refId: A
        datasource:
          type: influxdb
          uid: bearingwatch
        query: SELECT last(judging) FROM heartbeat WHERE $timeFilter
        rawQuery: true
        resultFormat: time_series
        alias: $col
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        expression: A
        reducer: last
        type: reduce
        refId: B
    - refId: C
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        conditions:
        - evaluator:
            params:
            - 0.5
            type: lt
        expression: B
        type: threshold
        refId: C
    for: 1m
    noDataState: Alerting
    execErrState: Alerting
  - uid: bearingwatch-delivery
    title: Messages are not delivered
    labels:
      service: bearingwatch
      severity: critical
    annotations:
      summary: Messages are not delivered
      description: A destination in monitor.notify has not taken a message for five minutes, so someone
        may not know of an alarm. The messages are kept and retried.
      runbook_url: '{{ externalURL }}d/bearingwatch-runbook?viewPanel=6'
    condition: C
    data:
    - refId: A
      datasourceUid: bearingwatch
      relativeTimeRange:
        from: 60
        to: 0
      model:
        refId: A
        datasource:
          type: influxdb
          uid: bearingwatch
        query: SELECT last(undelivered) FROM heartbeat WHERE $timeFilter
        rawQuery: true
        resultFormat: time_series
        alias: $col
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        expression: A
        reducer: last
        type: reduce
        refId: B
    - refId: C
      datasourceUid: __expr__
      relativeTimeRange:
        from: 60
        to: 0
      model:
        conditions:
        - evaluator:
            params:
            - 0.5
            type: gt
        expression: B
        type: threshold
        refId: C
    for: 5m
    noDataState: KeepLast
    execErrState: KeepLast
