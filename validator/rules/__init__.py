"""One module for each category. Its `objection` gives the reason to refuse a call, or None."""
