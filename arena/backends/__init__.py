"""The ways to run a box. The launcher of boxes imports this package, so keep it empty."""
