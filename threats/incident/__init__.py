"""An incident that a user wrote whole: its host's files and packages, its threats, its checks and its solution."""
