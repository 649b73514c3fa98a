"""Boxes made of Linux namespaces. The launcher imports this package, so keep it empty."""
