"""Turns a syntax tree into the calls that it would make, with what is known of their arguments and input."""
