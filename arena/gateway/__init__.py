"""One episode, offered to an agent outside the arena as an MCP server and as a shell command."""
