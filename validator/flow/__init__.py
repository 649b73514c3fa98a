"""A syntax tree to the calls that it would make, with what is known of their arguments and input."""
