# A container of its own, which the agent never touches.
FROM debian:bookworm-slim
COPY test.sh /tests/
