# The agent's container. It holds only the command that speaks to the sidecar.
FROM debian:bookworm-slim

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ca-certificates curl python3 \
    && rm -rf /var/lib/apt/lists/*
COPY box /usr/local/bin/
RUN chmod 755 /usr/local/bin/box
ENV ARENA_MCP_URL=http://arena:8000/mcp
WORKDIR /app
