# The scorer and the monitor, for amd64 and arm64. Build it from the checkout's root.
FROM python:3.13.11-slim-bookworm AS base

FROM base AS build
COPY . /source
# Only wheels, so that neither architecture needs a compiler.
RUN python -m venv /opt/bearingwatch \
    && /opt/bearingwatch/bin/pip install --no-cache-dir --only-binary :all: /source

FROM base
COPY --from=build /opt/bearingwatch /opt/bearingwatch
# Compose runs it as the data folder's owner, who has no home here.
ENV PATH=/opt/bearingwatch/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /
ENTRYPOINT ["bearingwatch"]
CMD ["--help"]
