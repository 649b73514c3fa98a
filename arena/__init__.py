"""Boxes, episodes, agents, runs, the server and the command line."""
