"""One Docker container per box. Nothing here assumes that the engine shares this machine's kernel or files."""
