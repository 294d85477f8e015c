# `townsfolk serve` on the CPU. docs/server.md says how to run it.
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin townsfolk

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --home-dir /data --create-home townsfolk
COPY --from=build /src/target/release/townsfolk /usr/local/bin/
USER townsfolk
WORKDIR /data
ENV TOWNSFOLK_DATA=/data TOWNSFOLK_CACHE=/data/cache HF_HOME=/data/huggingface
VOLUME /data
EXPOSE 7878
# This address needs TOWNSFOLK_TOKEN.
ENTRYPOINT ["townsfolk", "serve", "--host", "0.0.0.0"]
