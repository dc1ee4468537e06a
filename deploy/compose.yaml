# `bearingwatch deploy` copies this into the data folder, and writes its variables into .env there.
# Put changes of your own into compose.override.yaml, which it leaves alone.
name: bearingwatch

x-service: &service
  user: ${BW_USER:?run bearingwatch deploy}  # the data folder's owner, so that its files stay private
  init: true
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-health: &health
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 5m

x-worker: &worker
  <<: *service
  image: ${BW_IMAGE:?}
  tmpfs: [/tmp]
  depends_on:
    mosquitto: {condition: service_healthy}
    influxdb: {condition: service_healthy}
    register: {condition: service_healthy}
  healthcheck:
    <<: *health
    test:
      - CMD
      - python
      - -Sc
      - >-
        import http.client; probe = http.client.HTTPConnection("127.0.0.1", 9750);
        probe.request("GET", "/ready"); raise SystemExit(probe.getresponse().status != 200)

# The settings files give the addresses as the host sees them.
x-addresses: &addresses
  BEARINGWATCH_REGISTER: /register/plant.csv
  BEARINGWATCH_BROKER__HOST: mosquitto
  BEARINGWATCH_INFLUX__URL: http://influxdb:8086
  BEARINGWATCH_INFLUX__ALLOW_PLAIN_TEXT: "true"

services:
  mosquitto:
    <<: *service
    image: eclipse-mosquitto:2.0.22
    entrypoint: [sh, /follow-logins.sh]
    working_dir: /mosquitto/config
    ports: ["${BW_LISTEN:?}:${BW_BROKER_PORT:?}:${BW_BROKER_PORT}"]
    volumes:
      - ./compose/follow-logins.sh:/follow-logins.sh:ro
      - ./mosquitto:/mosquitto/config:ro
    tmpfs: [/mosquitto/data, /mosquitto/log]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "netstat -ltn | grep -q ':${BW_BROKER_PORT} '"]

  influxdb:
    <<: *service
    image: influxdb:2.9.1
    # The image's own set-up would put the administrator's token on a command line.
    entrypoint: [influxd]
    environment:
      HOME: /tmp
      INFLUXD_BOLT_PATH: /var/lib/influxdb2/influxd.bolt
      INFLUXD_ENGINE_PATH: /var/lib/influxdb2/engine
      INFLUXD_HARDENING_ENABLED: "true"
      INFLUXD_METRICS_DISABLED: "true"
      INFLUXD_PPROF_DISABLED: "true"
      INFLUXD_REPORTING_DISABLED: "true"
    ports: ["127.0.0.1:${BW_INFLUX_PORT:?}:8086"]
    volumes: ["./influxdb2:/var/lib/influxdb2"]
    tmpfs: [/tmp, /etc/influxdb2]
    stop_grace_period: 1m
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8086/ping"]

  register:
    <<: *service
    image: ${BW_IMAGE:?}
    entrypoint: [sh, /site/compose/follow-register.sh, /site/plant.csv, /register/plant.csv]
    network_mode: none  # it alone sees the whole folder
    volumes:
      - .:/site:ro
      - ./compose/register:/register
    healthcheck:
      <<: *health
      test: [CMD, cmp, /site/plant.csv, /register/plant.csv]

  scorer:
    <<: *worker
    command: [scorer, --config, /site/scorer.toml]
    deploy:
      replicas: ${BW_SCORERS:?}
    environment:
      <<: *addresses
      BEARINGWATCH_SCORER__METRICS_PORT: "9750"
    volumes:
      - ./scorer.toml:/site/scorer.toml:ro
      - ./mosquitto/ca.pem:/site/mosquitto/ca.pem:ro
      - ./compose/scorer:/site/compose/scorer:ro
      - ./compose/register:/register:ro

  monitor:
    <<: *worker
    command: [monitor, --config, /site/monitor.toml]
    environment:
      <<: *addresses
      BEARINGWATCH_MONITOR__METRICS_PORT: "9750"
      # A published port reaches only this address. So the console always has TLS and a password.
      BEARINGWATCH_MONITOR__CONSOLE_HOST: 0.0.0.0
      TZ: ":/site/compose/monitor/localtime"
    ports: ["${BW_LISTEN:?}:${BW_CONSOLE_PORT:?}:${BW_CONSOLE_PORT}"]
    volumes:
      - ./monitor.toml:/site/monitor.toml:ro
      - ./mosquitto/ca.pem:/site/mosquitto/ca.pem:ro
      - ./compose/monitor:/site/compose/monitor:ro
      - ./compose/register:/register:ro
      - ./monitor:/site/monitor
    stop_grace_period: 1m

  grafana:
    <<: *service
    image: grafana/grafana:13.2.3
    read_only: false  # it keeps bundled plugins outside its data folder
    depends_on:
      influxdb: {condition: service_healthy}
    env_file: [grafana.env, alerts.env]
    environment:
      BW_INFLUX_URL: http://influxdb:8086
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_AUTH_ANONYMOUS_ENABLED: "false"
      GF_PATHS_PROVISIONING: /site/provisioning
      GF_SECURITY_COOKIE_SECURE: "true"
      GF_SERVER_CERT_FILE: /site/server.pem
      GF_SERVER_CERT_KEY: /site/server.key
      GF_SERVER_PROTOCOL: https
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
      GF_USERS_ALLOW_SIGN_UP: "false"
    ports: ["${BW_LISTEN:?}:${BW_GRAFANA_PORT:?}:3000"]
    volumes:
      - ./compose/grafana:/site:ro
      - ./grafana:/var/lib/grafana
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsSk, --noproxy, "*", "https://127.0.0.1:3000/api/health"]
