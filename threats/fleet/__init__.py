"""A small company on several hosts, and the intruders who are still in it."""
