"""The checks that make a score worth trusting."""
