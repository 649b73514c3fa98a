"""The generators: a task and a seed give a case, as plain data."""
