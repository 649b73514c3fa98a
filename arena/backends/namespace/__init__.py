"""Boxes made of Linux namespaces and bubblewrap. The launcher imports this package, so keep it empty."""
