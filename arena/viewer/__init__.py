"""Many saved runs at once: what `/benchmarks`, `arena report --html` and `--plots` show."""
