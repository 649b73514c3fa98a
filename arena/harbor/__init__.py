"""Cases as Harbor tasks, and the sidecar that plays and grades each one beside the agent's container."""
