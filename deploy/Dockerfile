# From the repository's root: docker build --file deploy/Dockerfile --tag bdx .
FROM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN --mount=type=cache,target=/root/.cache/go-build \
    go build -ldflags="-s -w -X main.release=$VERSION" -o /bdx ./cmd/bdx

# It has no bd and no agent. For local agents, build on it and add them.
FROM debian:12.12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home bdx \
    && install -d -o bdx -g bdx -m 700 /var/lib/bdx/data /var/lib/bdx/shared
COPY --from=build /bdx /usr/local/bin/bdx
USER 10001
WORKDIR /home/bdx
ENV BDX_DATA_DIR=/var/lib/bdx/data BDX_LISTEN=0.0.0.0:8420
VOLUME /var/lib/bdx/data
EXPOSE 8420
ENTRYPOINT ["bdx"]
CMD ["serve"]
