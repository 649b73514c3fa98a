"""Namespace boxes inside a QEMU guest. The guest imports this package, so keep it empty."""
